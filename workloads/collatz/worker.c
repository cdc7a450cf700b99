/* What a 3n+1 worker does. It claims a block of starts, and for each start it
 *
 *     walks the sequence until the database knows a number (one read for each probe),
 *     raises the stored answer, in a transaction,
 *     and stores each number of the walk with its remaining steps (one update each).
 *
 * The answer goes in before the numbers do. Otherwise a kill between the two could leave numbers
 * that make a resumed run skip the very walk whose result was lost. */
#include "workloads/collatz/collatz.h"

#include "workloads/support/clock.h"
#include "workloads/support/spelling.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WALK_MAX = 4096, /* no known start below 2^64 takes even 3000 steps */
    TIMED_ONE_IN =
        61, /* a prime, so that it favours no residue; the clock costs as much as a read */
    REPORT_EVERY = 100,
};

struct walker {
    struct worker *worker;
    struct store *store;
    struct tally tally, reported;
    size_t milestone; /* the first that it has not seen passed */
    bool timing;

    /* The current walk: each key is spelled once, for its probe, and kept for its update. */
    size_t steps;
    uint32_t key_offsets[WALK_MAX + 1];
    char keys[WALK_MAX * STORE_KEY_MAX + SPELLING_ROOM];
};

static uint64_t start_timing(const struct walker *walker)
{
    return walker->timing ? clock_now_ns() : 0;
}

static void stop_timing(struct walker *walker, enum collatz_latency which, uint64_t since_ns)
{
    if (walker->timing)
        histogram_record(&walker->worker->latencies[which], clock_now_ns() - since_ns);
}

static bool read_steps(struct store_bytes value, uint128 number, uint64_t *steps,
                       struct failure *why)
{
    uint128 stored;
    if (!unspell_number(value.data, value.size, &stored))
        return failed(why, "the value stored for %s is damaged", format_uint128(number).text);
    *steps = (uint64_t)stored;
    return true;
}

static bool walk(struct walker *walker, uint64_t start, struct answer *found, struct failure *why)
{
    uint128 number = start, highest = 0;
    uint64_t known_steps = 0;
    size_t steps = 0;
    for (uint32_t offset = 0;;) {
        char *spelled = walker->keys + offset;
        struct store_bytes value, key = {spelled, spell_number(number, spelled)};
        if (key.size > STORE_KEY_MAX || steps == WALK_MAX)
            return failed(why, "the sequence from %" PRIu64 " is too long to store", start);

        uint64_t since_ns = start_timing(walker);
        enum store_status status = store_get(walker->store, key, &value);
        stop_timing(walker, COLLATZ_READ_LATENCY, since_ns);
        walker->tally.reads++;
        if (status != STORE_MISSING) {
            if (!store_succeeded(walker->store, status, why) ||
                !read_steps(value, number, &known_steps, why))
                return false;
            break;
        }
        if (number == 1)
            break;

        offset += (uint32_t)key.size;
        walker->key_offsets[++steps] = offset;
        if (!sequence_step(&number))
            return failed(why, "the sequence from %" PRIu64 " passes 2^128", start);
        highest = number > highest ? number : highest;
    }
    walker->steps = steps;
    *found = (struct answer){highest, steps + known_steps, start};
    return true;
}

static bool store_walk(struct walker *walker, uint64_t total_steps, struct failure *why)
{
    char spelled[SPELLING_ROOM];
    for (size_t i = 0; i < walker->steps; i++) {
        struct store_bytes key = {walker->keys + walker->key_offsets[i],
                                  walker->key_offsets[i + 1] - walker->key_offsets[i]};
        struct store_bytes value = {spelled, spell_number(total_steps - i, spelled)};

        uint64_t since_ns = start_timing(walker);
        enum store_status status = store_put(walker->store, key, value);
        stop_timing(walker, COLLATZ_UPDATE_LATENCY, since_ns);
        if (status != STORE_OK)
            return store_succeeded(walker->store, status, why);
        walker->tally.updates++;
        walker->tally.key_bytes += key.size;
        walker->tally.value_bytes += value.size;
    }
    return true;
}

static bool solve(struct walker *walker, uint64_t start, struct failure *why)
{
    struct answer found;
    walker->timing = walker->tally.starts++ % TIMED_ONE_IN == 0;
    if (!walk(walker, start, &found, why))
        return false;
    if (walker->steps) {
        uint64_t since_ns = start_timing(walker);
        if (!ledger_raise_answer(walker->store, &found, why))
            return false;
        stop_timing(walker, COLLATZ_TRANSACTION_LATENCY, since_ns);
        if (!store_walk(walker, found.longest, why))
            return false;
    }
    worker_count(walker->worker, COLLATZ_STARTS, 1);
    worker_count(walker->worker, COLLATZ_READS, walker->steps + 1);
    worker_count(walker->worker, COLLATZ_UPDATES, walker->steps);
    enum store_status status = store_boundary(walker->store);
    return status == STORE_OK || store_succeeded(walker->store, status, why);
}

/* Whoever takes the shared count past a milestone notes the moment. */
static void report_progress(struct walker *walker)
{
    struct collatz_progress *progress = walker->worker->trial->shared;
    uint64_t added = walker->tally.starts - walker->reported.starts;
    progress->reads += walker->tally.reads - walker->reported.reads;
    progress->updates += walker->tally.updates - walker->reported.updates;
    uint64_t starts = atomic_fetch_add(&progress->starts, added) + added;
    walker->reported = walker->tally;
    for (; walker->milestone < COLLATZ_MILESTONES; walker->milestone++) {
        uint64_t milestone = milestone_starts(walker->milestone);
        if (milestone > starts)
            break;
        if (milestone > starts - added)
            progress->milestones[walker->milestone] = (struct milestone){
                clock_now_ns() - walker->worker->rested_ns, progress->reads, progress->updates};
    }
}

/* A block is finished even when time is up, so that the completed starts form one range. */
static bool solve_block(struct walker *walker, struct claim block, struct failure *why)
{
    for (uint64_t i = 0; i < block.count; i++) {
        worker_await_turn(walker->worker);
        if (worker_should_abandon(walker->worker))
            return failed(why, "abandoned");
        if (!solve(walker, block.first + i, why))
            return false;
        if (walker->tally.starts % REPORT_EVERY == 0)
            report_progress(walker);
    }
    return true;
}

static bool redo_open_claim(struct walker *walker, struct failure *why)
{
    struct claim open;
    return ledger_open_claim(walker->store, walker->worker->index, &open, why) &&
           solve_block(walker, open, why);
}

/* Under a time limit, blocks start small and grow only while they stay brief, so that finishing
 * them does not overrun the limit on a slow engine. */
static uint64_t paced(uint64_t last_count, uint64_t last_took_ns, uint64_t most)
{
    if (last_took_ns > 200 * NS_PER_MS)
        return last_count / 2 + 1;
    uint64_t count = last_took_ns < 50 * NS_PER_MS ? 2 * last_count : last_count;
    return count < most ? count : most;
}

static bool solve_claims(struct walker *walker, struct failure *why)
{
    const struct worker *worker = walker->worker;
    const struct collatz_settings *settings = worker->trial->settings;
    uint64_t share = (settings->range.last - settings->range.first) / worker->trial->workers + 1;
    uint64_t most = settings->block ? settings->block : share;
    bool limited = worker->trial->time_limit_s > 0;
    uint64_t wanted = limited ? 1 : most;
    for (;;) {
        struct claim block;
        uint64_t since_ns = clock_now_ns() - worker->rested_ns;
        if (!ledger_claim(walker->store, worker->index, settings->range, wanted, &block, why) ||
            !solve_block(walker, block, why))
            return false;
        if (block.count == 0)
            return true;
        if (worker_should_stop(worker))
            wanted = 0;
        else if (limited)
            wanted = paced(block.count, clock_now_ns() - worker->rested_ns - since_ns, most);
    }
}

bool collatz_work(struct worker *worker, struct failure *why)
{
    struct walker *walker = g_malloc0(sizeof *walker);
    walker->worker = worker;
    walker->store = worker->store;
    bool done = (!worker->trial->resumed || redo_open_claim(walker, why)) &&
                solve_claims(walker, why) && ledger_add_totals(walker->store, &walker->tally, why);
    report_progress(walker);
    free(walker);
    return done;
}
