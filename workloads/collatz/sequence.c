/* Works out an answer with no database, by another route than the workers take: it follows each
 * start down to a table of small numbers, and takes each run of halvings in one shift. */
#include "workloads/collatz/sequence.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TABLE_MAX = 1 << 19
};

/* For every number below `size`. */
struct table {
    uint64_t size;
    uint16_t *steps;
    uint64_t *highest;
};

/* The answer for one start above 1. False on overflow. */
static bool follow(const struct table *table, uint64_t start, struct answer *answer)
{
    uint128 number = start, highest = start / 2;
    uint64_t steps = 0;
    do {
        if (number & 1) {
            if (number > (~(uint128)0 - 1) / 3)
                return false;
            number = 3 * number + 1;
            highest = number > highest ? number : highest;
            steps++;
        }
        unsigned halvings = (uint64_t)number ? (unsigned)__builtin_ctzll((uint64_t)number) : 64;
        number >>= halvings;
        steps += halvings;
    } while (number >= table->size);

    size_t known = (size_t)number;
    *answer = (struct answer){
        .highest = table->highest[known] > highest ? table->highest[known] : highest,
        .longest = steps + table->steps[known],
        .longest_start = start,
    };
    return true;
}

static struct table table_build(uint64_t size)
{
    struct table table = {.steps = g_malloc0_n(size, sizeof *table.steps),
                          .highest = g_malloc0_n(size, sizeof *table.highest)};
    struct answer one;
    for (table.size = 2; table.size < size && follow(&table, table.size, &one); table.size++) {
        table.steps[table.size] = (uint16_t)one.longest;
        table.highest[table.size] = (uint64_t)one.highest;
    }
    return table;
}

bool sequence_answer(struct range starts, struct answer *answer, struct failure *why)
{
    uint64_t span = starts.last - starts.first;
    struct table table = table_build(span < TABLE_MAX ? span + 2 : TABLE_MAX);
    *answer = (struct answer){.longest_start = starts.first};
    bool fits = true;
    for (uint64_t start = starts.last; fits && start >= starts.first && start > 1; start--) {
        struct answer one;
        fits = follow(&table, start, &one) ||
               failed(why, "the sequence from %" PRIu64 " passes 2^128", start);
        if (fits)
            answer_improve(answer, &one);
    }
    free(table.steps);
    free(table.highest);
    return fits;
}
