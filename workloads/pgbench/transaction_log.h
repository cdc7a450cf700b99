/* Sums up the log that `pgbench --log` writes, a line for each transaction:
 *
 *     client  number  latency_us  script  end_s  end_us  [lag_us]
 *
 * The end is a time of day. At a fixed rate the latency counts from when the transaction was due,
 * and the lag is how late it began. Each thread has a log of its own, and buffers it, so lines
 * come late and out of order. They are sorted into intervals by their own times. */
#ifndef WORKLOADS_PGBENCH_TRANSACTION_LOG_H
#define WORKLOADS_PGBENCH_TRANSACTION_LOG_H

#include "workloads/workload.h"

enum {
    LOG_INTERVALS_MAX = 400
};

struct transaction_log {
    int64_t origin_us; /* the time of day at which the first line's transaction began */
    int64_t interval_us;
    int64_t last_end_us, last_lag_us;
    struct histogram all;
    struct histogram intervals[LOG_INTERVALS_MAX];
};

/* Release it with g_free(). */
struct transaction_log *transaction_log_new(double duration_s);

/* Takes the whole lines out of `text`, and leaves the rest there. */
bool transaction_log_take(struct transaction_log *log, GString *text, struct failure *why);

/* A result's "samples". The last one is at `elapsed_s`. */
json_t *transaction_log_samples(const struct transaction_log *log, const struct workload *workload,
                                const char *phase, double elapsed_s);

#endif
