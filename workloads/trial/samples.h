/* The time series of a trial. However long the trial lasts, it stays a few hundred points: when
 * it is full, neighbours are merged and the interval doubles. */
#ifndef WORKLOADS_TRIAL_SAMPLES_H
#define WORKLOADS_TRIAL_SAMPLES_H

#include "workloads/workload.h"

enum {
    SAMPLES_MAX = 512
};

struct sample {
    double t_s;
    char phase[48];
    uint64_t counts[WORKLOAD_COUNTS_MAX]; /* totals since the start */
    uint64_t epochs, database_bytes;
    bool has_latency; /* since the previous sample */
    uint64_t p50_ns, p99_ns, max_ns;
};

/* All zeroes is an empty series. */
struct samples {
    struct sample points[SAMPLES_MAX];
    size_t count;
    unsigned doublings;
};

bool samples_are_due(const struct samples *samples, double t_s);
void samples_add(struct samples *samples, const struct sample *sample);
json_t *samples_to_json(const struct samples *samples, const struct workload *workload);

#endif
