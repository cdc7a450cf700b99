/* Ranks with a Zipfian distribution: rank r, from 0, is drawn in proportion to 1 / (r + 1)^skew.
 *
 * The method is the one that YCSB uses, from Gray and others, "Quickly Generating Billion-Record
 * Synthetic Databases": exact for the first two ranks, and a close approximation for the rest. */
#ifndef WORKLOADS_KV_ZIPF_H
#define WORKLOADS_KV_ZIPF_H

#include "workloads/support/random.h"

struct zipf {
    uint64_t ranks;
    double total_weight, first_two_weight;
    double exponent, slope;
};

/* `skew` is at least 0, which is uniform, and below 1. Takes time in proportion to `ranks`. */
struct zipf zipf_prepare(uint64_t ranks, double skew);

uint64_t zipf_draw(const struct zipf *zipf, struct random *random);

#endif
