/* The phases of the kv workload. Each checks every value that it reads. */
#include "workloads/kv/phases.h"
#include "workloads/support/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FILL_CLAIM = 256,
    TIMED_ONE_IN = 16, /* Reading the clock costs as much as a tenth of a fast operation. */
    SCAN_COUNT_EVERY = 1024,
    READ_STREAMS = 0,
    MIX_STREAMS = WORKLOAD_WORKERS_MAX,
};

uint64_t kv_operations(const struct kv_settings *settings)
{
    return settings->operations > 0 ? settings->operations : settings->records;
}

static uint64_t share_of_operations(const struct worker *worker)
{
    uint32_t workers = worker->trial->workers;
    return (kv_operations(worker->trial->settings) + workers - 1 - worker->index) / workers;
}

static bool failed_on(uint64_t number, const char *fault, struct failure *why)
{
    return failed(why, "the record %016" PRIx64 " %s", number, fault);
}

/* ---- Single operations. ---- */

static bool read_record(struct store *store, const struct kv_values *values, uint64_t number,
                        uint64_t *version, struct failure *why)
{
    struct kv_key key = kv_key(number);
    struct store_bytes value;
    uint64_t found = 0;
    enum store_status status = store_get(store, (struct store_bytes){&key, sizeof key}, &value);
    if (status == STORE_MISSING)
        return failed_on(number, "is missing", why);
    if (!store_succeeded(store, status, why))
        return false;
    return (kv_read_value(values, value, &found, version) && found == number) ||
           failed_on(number, "has a wrong value", why);
}

static bool write_record(struct store *store, const struct kv_values *values, uint64_t number,
                         uint64_t version, struct failure *why)
{
    struct kv_key key = kv_key(number);
    unsigned char value[STORE_VALUE_MAX];
    kv_make_value(values, number, version, value);
    enum store_status status = store_put(store, (struct store_bytes){&key, sizeof key},
                                         (struct store_bytes){value, values->bytes});
    return store_succeeded(store, status, why);
}

struct operation {
    uint64_t number;
    bool updates;
    uint64_t version;
};

static bool perform(struct worker *worker, struct operation operation, struct failure *why)
{
    const struct kv_shared *shared = worker->trial->shared;
    struct store *store = worker->store;
    /* At random, so that the sample does not keep step with a batch's commits. */
    uint64_t count = atomic_load_explicit(&worker->counts[KV_OPERATIONS], memory_order_relaxed);
    bool timed = random_mix(count) % TIMED_ONE_IN == 0;
    uint64_t start_ns = timed ? clock_now_ns() : 0;
    bool done =
        operation.updates
            ? write_record(store, &shared->values, operation.number, operation.version, why)
            : read_record(store, &shared->values, operation.number, &operation.version, why);
    if (!done || !store_succeeded(store, store_boundary(store), why))
        return false;
    if (timed)
        histogram_record(
            &worker->latencies[operation.updates ? KV_UPDATE_LATENCY : KV_READ_LATENCY],
            clock_now_ns() - start_ns);
    worker_count(worker, KV_OPERATIONS, 1);
    worker_count(worker, KV_UPDATES, operation.updates);
    return true;
}

/* A phase that wrote ends with this, so that putting writes off earns nothing. */
static bool make_durable(struct worker *worker, struct failure *why)
{
    return store_succeeded(worker->store, store_sync(worker->store), why);
}

/* ---- Fills and random reads. ---- */

static bool fill(struct worker *worker, struct kv_fill *progress, bool scattered,
                 struct failure *why)
{
    const struct kv_settings *settings = worker->trial->settings;
    do {
        uint64_t first = atomic_fetch_add(&progress->claimed, FILL_CLAIM);
        if (first >= settings->records)
            break;
        uint64_t end =
            first + FILL_CLAIM < settings->records ? first + FILL_CLAIM : settings->records;
        for (uint64_t record = first; record < end; record++) {
            uint64_t number = scattered ? kv_scattered_number(record) : record;
            if (!perform(worker, (struct operation){.number = number, .updates = true}, why))
                return false;
        }
        progress->stored += end - first;
    } while (!worker_should_stop(worker));
    return make_durable(worker, why);
}

bool kv_fill_in_order(struct worker *worker, struct failure *why)
{
    struct kv_shared *shared = worker->trial->shared;
    return fill(worker, &shared->sequential, false, why);
}

bool kv_fill_at_random(struct worker *worker, struct failure *why)
{
    struct kv_shared *shared = worker->trial->shared;
    return fill(worker, &shared->scattered, true, why);
}

bool kv_read_at_random(struct worker *worker, struct failure *why)
{
    const struct kv_shared *shared = worker->trial->shared;
    uint64_t records = shared->scattered.stored;
    struct random random = random_seeded(worker->trial->seed, READ_STREAMS + worker->index);
    for (uint64_t left = share_of_operations(worker); left > 0 && !worker_should_stop(worker);
         left--) {
        uint64_t number = kv_scattered_number(random_below(&random, records));
        if (!perform(worker, (struct operation){.number = number}, why))
            return false;
    }
    return true;
}

/* ---- Scans. ---- */

struct scan {
    const struct kv_values *values;
    struct worker *worker; /* NULL while verifying. */
    uint64_t least, last;  /* What the next number may be. */
    uint64_t visited;
    const char *fault;
};

static bool visit_record(void *context, struct store_bytes key, struct store_bytes value)
{
    struct scan *scan = context;
    uint64_t number = 0;
    uint64_t version = 0;
    bool whole = kv_read_value(scan->values, value, &number, &version);
    struct kv_key expected = kv_key(number);
    if (!whole || key.size != sizeof expected || memcmp(key.data, &expected, sizeof expected) != 0)
        scan->fault = "a wrong value";
    else if (number < scan->least)
        scan->fault = "a key out of order";
    if (scan->fault || number > scan->last)
        return false;
    scan->least = number + 1;
    if (++scan->visited % SCAN_COUNT_EVERY != 0 || !scan->worker)
        return true;
    worker_count(scan->worker, KV_OPERATIONS, SCAN_COUNT_EVERY);
    return !worker_should_stop(scan->worker);
}

static bool run_scan(struct store *store, struct scan *scan, struct failure *why)
{
    struct kv_key from = kv_key(scan->least);
    enum store_status status =
        store_scan(store, (struct store_bytes){&from, sizeof from}, visit_record, scan);
    return store_succeeded(store, status, why) &&
           (!scan->fault || failed(why, "a scan found %s", scan->fault));
}

/* The workers divide the scattered records' range of keys among them. */
bool kv_scan(struct worker *worker, struct failure *why)
{
    const struct kv_shared *shared = worker->trial->shared;
    uint64_t width = KV_SCATTERED_FIRST / worker->trial->workers;
    uint64_t first = KV_SCATTERED_FIRST + worker->index * width;
    bool is_last = worker->index + 1 == worker->trial->workers;
    struct scan scan = {.values = &shared->values,
                        .worker = worker,
                        .least = first,
                        .last = is_last ? UINT64_MAX : first + width - 1};
    bool scanned = run_scan(worker->store, &scan, why);
    worker_count(worker, KV_OPERATIONS, scan.visited % SCAN_COUNT_EVERY);
    return scanned;
}

/* ---- The mix. ---- */

/* One worker's operations. They follow from the seed, so that the check can replay them. */
struct mix {
    const struct trial *trial;
    struct random random;
    uint64_t version; /* Grows in steps that keep it unique, and tell whose it is. */
    uint64_t record;
};

static struct mix mix_of(const struct trial *trial, uint32_t worker)
{
    return (struct mix){.trial = trial,
                        .random = random_seeded(trial->seed, MIX_STREAMS + worker),
                        .version = worker};
}

static struct operation next_operation(struct mix *mix)
{
    const struct kv_settings *settings = mix->trial->settings;
    const struct kv_shared *shared = mix->trial->shared;
    mix->record = zipf_draw(&shared->popularity, &mix->random);
    mix->version += mix->trial->workers;
    return (struct operation){
        .number = kv_scattered_number(mix->record),
        .updates = 100 * random_unit(&mix->random) < settings->update_percent,
        .version = mix->version,
    };
}

bool kv_mix(struct worker *worker, struct failure *why)
{
    struct kv_shared *shared = worker->trial->shared;
    struct mix mix = mix_of(worker->trial, worker->index);
    uint64_t share = share_of_operations(worker);
    uint64_t done = 0;
    for (; done < share && !worker_should_stop(worker); done++)
        if (!perform(worker, next_operation(&mix), why))
            return false;
    shared->mixed_operations[worker->index] = done;
    return make_durable(worker, why);
}

/* ---- The check. ---- */

/* A record that a worker updated must hold one of its later versions, or another worker's. */
static bool check_updates_of(struct trial *trial, uint32_t worker, uint64_t *versions,
                             struct failure *why)
{
    const struct kv_shared *shared = trial->shared;
    struct mix mix = mix_of(trial, worker);
    for (uint64_t i = 0; i < shared->mixed_operations[worker]; i++) {
        struct operation operation = next_operation(&mix);
        uint64_t *version = &versions[mix.record];
        if (!operation.updates)
            continue;
        if (*version == 0 &&
            !read_record(trial->store, &shared->values, operation.number, version, why))
            return false;
        if (*version == 0 || (*version % trial->workers == worker && *version < operation.version))
            return failed_on(operation.number, "has lost an update", why);
    }
    return true;
}

bool kv_verify(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    const struct kv_shared *shared = trial->shared;
    uint64_t stored = shared->sequential.stored + shared->scattered.stored;
    struct scan scan = {.values = &shared->values, .last = UINT64_MAX};
    if (!run_scan(trial->store, &scan, why))
        return false;
    if (scan.visited != stored)
        return failed(why, "%" PRIu64 " records were stored, but %" PRIu64 " are there", stored,
                      scan.visited);
    uint64_t *versions = g_malloc0_n(shared->scattered.stored, sizeof *versions);
    bool right = true;
    for (uint32_t worker = 0; worker < trial->workers && right; worker++)
        right = check_updates_of(trial, worker, versions, why);
    free(versions);
    return right;
}
