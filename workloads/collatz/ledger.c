/* The three transactions of 3n+1: claim a block, raise the answer, add the totals. */
#include "workloads/collatz/ledger.h"

#include "workloads/workload.h"

#include <stdio.h>
#include <string.h>

#define KEY(literal) ((struct store_bytes){literal, sizeof(literal) - 1})
#define COUNTER_KEY KEY("#counter")
#define TOTALS_KEY KEY("#totals")
#define ANSWER_KEY KEY("＃answer")

enum {
    LEDGER_VERSION = 1,
    CLAIM_KEY_ROOM = 24,
};

struct counter {
    uint64_t version, claimed;
};

struct claim_request {
    struct store_bytes key;
    struct range starts;
    uint64_t wanted;
    struct claim granted;
};

static enum store_status refuse_foreign(struct store *store)
{
    snprintf(store->error, sizeof store->error,
             "the 3n+1 bookkeeping is damaged, or was written by a newer version");
    return STORE_FAILED;
}

/* Leaves `entry` as it is when the key is missing. */
static inline enum store_status load(struct store *store, struct store_bytes key, void *entry,
                                     size_t bytes)
{
    struct store_bytes value;
    enum store_status status = store_get(store, key, &value);
    if (status != STORE_OK)
        return status == STORE_MISSING ? STORE_OK : status;
    if (value.size != bytes)
        return refuse_foreign(store);
    memcpy(entry, value.data, bytes);
    return STORE_OK;
}

static enum store_status save(struct store *store, struct store_bytes key, const void *entry,
                              size_t bytes)
{
    return store_put(store, key, (struct store_bytes){entry, bytes});
}

static enum store_status load_counter(struct store *store, struct counter *counter)
{
    *counter = (struct counter){.version = LEDGER_VERSION};
    enum store_status status = load(store, COUNTER_KEY, counter, sizeof *counter);
    return counter->version == LEDGER_VERSION ? status : refuse_foreign(store);
}

static struct store_bytes claim_key(uint32_t worker, char room[CLAIM_KEY_ROOM])
{
    return (struct store_bytes){room, (size_t)snprintf(room, CLAIM_KEY_ROOM, "#claim %u", worker)};
}

static enum store_status claim_block(struct store *store, void *context)
{
    struct claim_request *request = context;
    struct counter counter;
    enum store_status status = load_counter(store, &counter);
    if (status != STORE_OK)
        return status;
    uint64_t left = request->starts.last - request->starts.first + 1 - counter.claimed;
    request->granted = (struct claim){request->starts.first + counter.claimed,
                                      left < request->wanted ? left : request->wanted};
    if (request->granted.count == 0)
        return store_delete(store, request->key);
    counter.claimed += request->granted.count;
    status = save(store, COUNTER_KEY, &counter, sizeof counter);
    if (status != STORE_OK)
        return status;
    return save(store, request->key, &request->granted, sizeof request->granted);
}

bool ledger_claim(struct store *store, uint32_t worker, struct range starts, uint64_t wanted,
                  struct claim *claim, struct failure *why)
{
    char room[CLAIM_KEY_ROOM];
    struct claim_request request = {claim_key(worker, room), starts, wanted, {0, 0}};
    enum store_status status = store_transact(store, STORE_AS_CONFIGURED, claim_block, &request);
    *claim = request.granted;
    return store_succeeded(store, status, why);
}

bool ledger_open_claim(struct store *store, uint32_t worker, struct claim *claim,
                       struct failure *why)
{
    char room[CLAIM_KEY_ROOM];
    *claim = (struct claim){0, 0};
    return store_succeeded(store, load(store, claim_key(worker, room), claim, sizeof *claim), why);
}

static enum store_status raise_answer(struct store *store, void *candidate)
{
    struct answer best = {0};
    enum store_status status = load(store, ANSWER_KEY, &best, sizeof best);
    if (status != STORE_OK || !answer_improve(&best, candidate))
        return status;
    return save(store, ANSWER_KEY, &best, sizeof best);
}

bool ledger_raise_answer(struct store *store, const struct answer *candidate, struct failure *why)
{
    enum store_status status =
        store_transact(store, STORE_AS_CONFIGURED, raise_answer, (void *)candidate);
    return status == STORE_OK || store_succeeded(store, status, why);
}

static enum store_status add_totals(struct store *store, void *context)
{
    const struct tally *tally = context;
    struct tally totals = {0};
    enum store_status status = load(store, TOTALS_KEY, &totals, sizeof totals);
    if (status != STORE_OK)
        return status;
    totals.starts += tally->starts;
    totals.reads += tally->reads;
    totals.updates += tally->updates;
    totals.key_bytes += tally->key_bytes;
    totals.value_bytes += tally->value_bytes;
    return save(store, TOTALS_KEY, &totals, sizeof totals);
}

bool ledger_add_totals(struct store *store, const struct tally *tally, struct failure *why)
{
    return store_succeeded(store, store_transact(store, STORE_DURABLE, add_totals, (void *)tally),
                           why);
}

bool ledger_read(struct store *store, struct ledger *ledger, struct failure *why)
{
    struct counter counter;
    *ledger = (struct ledger){0};
    enum store_status status = load_counter(store, &counter);
    ledger->claimed = counter.claimed;
    if (status == STORE_OK)
        status = load(store, ANSWER_KEY, &ledger->answer, sizeof ledger->answer);
    if (status == STORE_OK)
        status = load(store, TOTALS_KEY, &ledger->totals, sizeof ledger->totals);
    return store_succeeded(store, status, why);
}
