/* The turns of a trial that shares its time with others, and the rate in each. However long the
 * trial lasts, the list stays short: when it is full, neighbours are merged. */
#ifndef WORKLOADS_TRIAL_TURNS_H
#define WORKLOADS_TRIAL_TURNS_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TURNS_MAX = 512
};

/* What a phase had done by some moment: its first count, and its time without the rests. */
struct turn_mark {
    uint64_t done;
    double t_s;
};

/* All zeroes is an empty list. */
struct turns {
    struct turn_mark ends[TURNS_MAX];
    size_t listed;
    unsigned doublings;
    uint64_t count;
    struct turn_mark latest;
};

void turns_add(struct turns *turns, struct turn_mark end);

/* An array of the first count per second, in each turn. */
json_t *turns_to_json(const struct turns *turns);

#endif
