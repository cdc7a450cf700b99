#include "workloads/ycsb/client.h"

#include "workloads/support/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOAD_CLAIM = 256,
    LONGEST_SLEEP_NS = 20000000,
};

struct client {
    struct worker *worker;
    struct ycsb_shared *shared;
    const struct dataset_kind *kind;
    struct chooser chooser;
    struct dataset dataset;
    uint64_t sum_of_digests;

    /* Of the operation in hand. */
    uint64_t record;
    struct store_bytes key;
    uint64_t change_of_sum, bytes_written;
};

static uint64_t digest_of_record(struct store_bytes key, struct store_bytes value)
{
    return ycsb_digest(value, ycsb_digest(key, 0));
}

/* ---- Operations. STORE_ABORTED stands for a wrong answer. ---- */

static enum store_status write_value(struct client *client, struct store_bytes value)
{
    client->change_of_sum += digest_of_record(client->key, value);
    client->bytes_written = client->key.size + value.size;
    return store_put(client->worker->store, client->key, value);
}

static enum store_status insert(struct client *client)
{
    return write_value(client,
                       client->kind->first_value(&client->dataset, client->record, client->key));
}

static enum store_status read_value(struct client *client, struct store_bytes *value)
{
    enum store_status status = store_get(client->worker->store, client->key, value);
    if (status == STORE_OK &&
        !client->kind->check(&client->dataset, client->record, client->key, *value))
        return STORE_ABORTED;
    return status;
}

/* A key-value store can change one field only by reading the record and writing it back. */
static enum store_status rewrite(struct store *store, void *context)
{
    (void)store;
    struct client *client = context;
    struct store_bytes old;
    enum store_status status = read_value(client, &old);
    if (status != STORE_OK)
        return status;
    client->change_of_sum = -digest_of_record(client->key, old);
    return write_value(client, client->kind->updated_value(&client->dataset, client->key, old));
}

/* Beside other workers that takes a transaction, or one's field could undo another's. */
static enum store_status update(struct client *client)
{
    struct store *store = client->worker->store;
    return client->worker->trial->workers > 1
               ? store_transact(store, STORE_AS_CONFIGURED, rewrite, client)
               : rewrite(store, client);
}

struct scan {
    struct client *client;
    uint64_t visited, wanted;
    enum store_status status;
};

static bool visit_record(void *context, struct store_bytes key, struct store_bytes value)
{
    struct scan *scan = context;
    struct client *client = scan->client;
    bool is_first = scan->visited++ == 0;
    if (is_first &&
        (key.size != client->key.size || memcmp(key.data, client->key.data, key.size) != 0))
        return false;
    bool is_right = client->kind->check(&client->dataset,
                                        is_first ? client->record : YCSB_ANY_RECORD, key, value);
    scan->status = is_right ? STORE_OK : STORE_ABORTED;
    return is_right && scan->visited < scan->wanted;
}

static enum store_status scan_on(struct client *client)
{
    struct scan scan = {client, 0, choose_scan_length(client->dataset.spec, &client->chooser),
                        STORE_MISSING};
    enum store_status status = store_scan(client->worker->store, client->key, visit_record, &scan);
    return status == STORE_OK ? scan.status : status;
}

static enum store_status attempt(struct client *client, enum ycsb_operation operation)
{
    struct store_bytes value;
    enum store_status status = STORE_OK;
    switch (operation) {
    case YCSB_READ:
        return read_value(client, &value);
    case YCSB_INSERT:
        return insert(client);
    case YCSB_SCAN:
        return scan_on(client);
    case YCSB_READ_MODIFY_WRITE: /* in YCSB, a read and then an update */
        status = read_value(client, &value);
        return status == STORE_OK ? update(client) : status;
    default:
        return update(client);
    }
}

static bool perform(struct client *client, enum ycsb_operation operation, uint64_t record,
                    int latency, struct failure *why)
{
    struct worker *worker = client->worker;
    client->record = record;
    client->key = client->kind->key(&client->dataset, record);
    client->change_of_sum = client->bytes_written = 0;

    uint64_t start_ns = clock_now_ns();
    enum store_status status = attempt(client, operation);
    /* A batch reads from a snapshot, which may be older than another worker's insert. */
    if (status == STORE_MISSING && (status = store_publish(worker->store)) == STORE_OK)
        status = attempt(client, operation);
    if (status == STORE_MISSING || status == STORE_ABORTED)
        return failed(why, "record %" PRIu64 " %s", record,
                      status == STORE_MISSING ? "is missing"
                                              : "has a wrong value, or one after it has");
    if (!store_succeeded(worker->store, status == STORE_OK ? store_boundary(worker->store) : status,
                         why))
        return false;
    histogram_record(&worker->latencies[latency], clock_now_ns() - start_ns);

    client->sum_of_digests += client->change_of_sum;
    worker_count(worker, YCSB_ALL_OPERATIONS, 1);
    worker_count(worker, YCSB_BYTES_WRITTEN, client->bytes_written);
    worker_count(worker, YCSB_FIRST_KIND + (int)operation, 1);
    return true;
}

/* ---- The load. ---- */

static bool load_records(struct client *client, struct failure *why)
{
    struct ycsb_shared *shared = client->shared;
    do {
        uint64_t first = atomic_fetch_add(&shared->claimed, LOAD_CLAIM);
        if (first >= shared->size.records)
            break;
        uint64_t end = MIN(first + LOAD_CLAIM, shared->size.records);
        for (uint64_t record = first; record < end; record++)
            if (!perform(client, YCSB_INSERT, record, YCSB_LOAD_LATENCY, why))
                return false;
        shared->existing += end - first;
    } while (!worker_should_stop(client->worker));
    return true;
}

/* ---- The mix. ---- */

/* Others may choose a record only when all before it are there too. */
static bool insert_next(struct client *client, struct failure *why)
{
    struct ycsb_shared *shared = client->shared;
    struct worker *worker = client->worker;
    uint32_t workers = worker->trial->workers;
    shared->inserting[worker->index] = shared->claimed + 1;
    if (!perform(client, YCSB_INSERT, shared->claimed++, YCSB_INSERT, why) ||
        (workers > 1 && !store_succeeded(worker->store, store_publish(worker->store), why)))
        return false;
    shared->inserting[worker->index] = 0;

    uint64_t complete = shared->claimed;
    for (uint32_t other = 0; other < workers; other++) {
        uint64_t unfinished = shared->inserting[other] - 1;
        complete = MIN(complete, unfinished);
    }
    uint64_t seen = shared->existing;
    while (seen < complete && !atomic_compare_exchange_weak(&shared->existing, &seen, complete))
        continue;
    return true;
}

static bool keep_to_target(struct client *client, uint64_t done, struct failure *why)
{
    struct worker *worker = client->worker;
    double rate = client->shared->spec.operations_per_s / worker->trial->workers;
    uint64_t due_ns = worker->phase_start_ns + (uint64_t)((double)done / rate * NS_PER_S);
    for (uint64_t now_ns; (now_ns = clock_now_ns()) < due_ns && !worker_should_stop(worker);) {
        if (!store_succeeded(worker->store, store_publish(worker->store), why))
            return false;
        clock_sleep_until_ns(MIN(due_ns, now_ns + LONGEST_SLEEP_NS));
    }
    return true;
}

static bool run_mix(struct client *client, struct failure *why)
{
    struct worker *worker = client->worker;
    const struct ycsb_spec *spec = &client->shared->spec;
    uint32_t workers = worker->trial->workers;
    uint64_t share = spec->operations > 0
                         ? (spec->operations + workers - 1 - worker->index) / workers
                         : UINT64_MAX;
    client->chooser.next_in_sequence = client->chooser.loaded * worker->index / workers;
    bool fine = true;
    for (uint64_t done = 0; fine && done < share && !worker_should_stop(worker); done++) {
        enum ycsb_operation operation = choose_operation(spec, &client->chooser);
        if (operation == YCSB_INSERT)
            fine = insert_next(client, why);
        else
            fine = perform(client, operation,
                           choose_record(spec, &client->chooser, client->shared->existing),
                           (int)operation, why);
        fine = fine && (spec->operations_per_s <= 0 || keep_to_target(client, done + 1, why));
    }
    return fine;
}

/* A phase ends with a sync, so that putting writes off earns nothing. */
static bool work(struct worker *worker, bool (*phase)(struct client *client, struct failure *why),
                 uint64_t stream, struct failure *why)
{
    struct ycsb_shared *shared = worker->trial->shared;
    struct client client = {.worker = worker,
                            .shared = shared,
                            .kind = dataset_kind_of(worker->trial->settings),
                            .chooser = shared->chooser};
    unsigned char *room = g_malloc(shared->size.largest_value_bytes + 1);
    client.chooser.random = random_seeded(worker->trial->seed, stream + worker->index);
    client.dataset = (struct dataset){.spec = &shared->spec,
                                      .chooser = &client.chooser,
                                      .shared = shared->dataset,
                                      .value = room};
    bool fine =
        (!client.kind->attach || client.kind->attach(&client.dataset, worker->trial, why)) &&
        phase(&client, why) && store_succeeded(worker->store, store_sync(worker->store), why);
    shared->sum_of_digests += client.sum_of_digests;
    if (client.dataset.file)
        g_mapped_file_unref(client.dataset.file);
    g_free(room);
    return fine;
}

bool ycsb_load(struct worker *worker, struct failure *why)
{
    return work(worker, load_records, 0, why);
}

bool ycsb_mix(struct worker *worker, struct failure *why)
{
    return work(worker, run_mix, WORKLOAD_WORKERS_MAX, why);
}

/* ---- The check. ---- */

struct tally {
    uint64_t records, sum_of_digests;
};

static bool add_to_tally(void *context, struct store_bytes key, struct store_bytes value)
{
    struct tally *tally = context;
    tally->records++;
    tally->sum_of_digests += digest_of_record(key, value);
    return true;
}

bool ycsb_verify(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    const struct ycsb_shared *shared = trial->shared;
    struct tally tally = {0};
    if (!store_succeeded(
            trial->store,
            store_scan(trial->store, (struct store_bytes){"", 0}, add_to_tally, &tally), why))
        return false;
    if (tally.records != shared->claimed)
        return failed(why, "%" PRIu64 " records were stored, but %" PRIu64 " are there",
                      (uint64_t)shared->claimed, tally.records);
    return tally.sum_of_digests == shared->sum_of_digests ||
           failed(why, "a record is not as it was last written");
}
