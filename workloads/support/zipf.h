/* Ranks with a Zipfian distribution: rank r, from 0, is drawn in proportion to 1 / (r + 1)^skew.
 *
 * The method is the one that YCSB uses, from Gray and others, "Quickly Generating Billion-Record
 * Synthetic Databases": exact for the first two ranks, and a close approximation for the rest. */
#ifndef WORKLOADS_SUPPORT_ZIPF_H
#define WORKLOADS_SUPPORT_ZIPF_H

#include "workloads/support/random.h"

struct zipf {
    uint64_t ranks;
    double total_weight, first_two_weight;
    double skew, exponent, slope;
};

/* `skew` is at least 0, which is uniform, and below 1. Takes time in proportion to `ranks`. */
struct zipf zipf_prepare(uint64_t ranks, double skew);

/* At once, for one who knows the sum of all the ranks' weights. */
struct zipf zipf_of_weight(uint64_t ranks, double skew, double total_weight);

/* Adds ranks, until there are at least this many. */
void zipf_grow(struct zipf *zipf, uint64_t ranks);

uint64_t zipf_draw(const struct zipf *zipf, struct random *random);

#endif
