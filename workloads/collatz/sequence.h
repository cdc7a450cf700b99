/* The 3n+1 sequence, and its answer worked out with no database: the self-check's reference. */
#ifndef WORKLOADS_COLLATZ_SEQUENCE_H
#define WORKLOADS_COLLATZ_SEQUENCE_H

#include "workloads/support/number.h"

struct answer {
    uint128 highest; /* reached after at least one step; 0 if there was none */
    uint64_t longest;
    uint64_t longest_start; /* the smallest of those that tie */
};

/* False if the next number would not fit in 128 bits. */
static inline bool sequence_step(uint128 *number)
{
    uint128 n = *number;
    *number = n & 1 ? 3 * n + 1 : n / 2;
    return n <= (~(uint128)0 - 1) / 3 || !(n & 1);
}

/* Takes into `best` whatever `candidate` does better, and says whether there was anything. */
static inline bool answer_improve(struct answer *best, const struct answer *candidate)
{
    bool higher = candidate->highest > best->highest;
    bool longer =
        candidate->longest > best->longest ||
        (candidate->longest == best->longest && candidate->longest_start < best->longest_start);
    if (higher)
        best->highest = candidate->highest;
    if (longer) {
        best->longest = candidate->longest;
        best->longest_start = candidate->longest_start;
    }
    return higher || longer;
}

bool sequence_answer(struct range starts, struct answer *answer, struct failure *why);

#endif
