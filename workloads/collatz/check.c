/* The self-check of 3n+1. It runs on the reopened database, outside the timed part. */
#include "workloads/collatz/collatz.h"

#include "workloads/support/random.h"
#include "workloads/support/spelling.h"

#include <inttypes.h>

enum {
    SAMPLED_STARTS = 500
};

static bool check_answer(struct range completed, const struct answer *stored, struct failure *why)
{
    struct answer right;
    if (!sequence_answer(completed, &right, why))
        return false;
    if (stored->longest != right.longest || stored->longest_start != right.longest_start)
        return failed(why,
                      "the database has %" PRIu64 " steps from %" PRIu64
                      " as the longest, but it is %" PRIu64 " from %" PRIu64,
                      stored->longest, stored->longest_start, right.longest, right.longest_start);
    if (stored->highest != right.highest)
        return failed(why, "the database has %s as the highest number, but it is %s",
                      format_uint128(stored->highest).text, format_uint128(right.highest).text);
    return true;
}

static bool check_counts(struct range completed, const struct tally *totals, struct failure *why)
{
    uint64_t starts = completed.last - completed.first + 1;
    if (totals->starts == starts && totals->reads - totals->updates == starts)
        return true;
    return failed(why,
                  "%" PRIu64 " starts were claimed, but the totals have %" PRIu64
                  " starts, %" PRIu64 " reads and %" PRIu64 " updates",
                  starts, totals->starts, totals->reads, totals->updates);
}

static bool check_value(struct store *store, uint128 number, struct failure *why)
{
    uint64_t steps = 0;
    for (uint128 walked = number; walked > 1 && sequence_step(&walked);)
        steps++;

    char spelled[SPELLING_ROOM];
    struct store_bytes value, key = {spelled, spell_number(number, spelled)};
    enum store_status status = store_get(store, key, &value);
    if (number == 1 && status == STORE_MISSING)
        return true;
    uint128 stored;
    if (!store_succeeded(store, status, why))
        return failed_while(why, "looking up %s", format_uint128(number).text);
    if (!unspell_number(value.data, value.size, &stored) || stored != steps)
        return failed(why, "the value stored for %s is not %" PRIu64, format_uint128(number).text,
                      steps);
    return true;
}

bool collatz_check(struct store *store, struct range completed, const struct ledger *ledger,
                   bool resumed, uint64_t seed, struct failure *why)
{
    if (!check_answer(completed, &ledger->answer, why) ||
        (!resumed && !check_counts(completed, &ledger->totals, why)))
        return false;
    struct random random = random_seeded(seed, 0);
    for (int i = 0; i < SAMPLED_STARTS; i++) {
        uint128 number =
            completed.first + random_below(&random, completed.last - completed.first + 1);
        if (!check_value(store, number, why))
            return false;
        /* A kill may have cut a walk short, so a resumed run promises only the starts. */
        for (uint64_t ahead = random_below(&random, 32); ahead && number > 1; ahead--)
            sequence_step(&number);
        if (!resumed && !check_value(store, number, why))
            return false;
    }
    return true;
}
