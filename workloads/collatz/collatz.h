/* The 3n+1 workload: find the longest sequence in a range of starts, with the database as the
 * memo that all workers share. This header is what its own files have in common. */
#ifndef WORKLOADS_COLLATZ_COLLATZ_H
#define WORKLOADS_COLLATZ_COLLATZ_H

#include "workloads/collatz/ledger.h"
#include "workloads/workload.h"

struct collatz_settings {
    struct range range;
    uint64_t block;
};

enum collatz_count {
    COLLATZ_STARTS,
    COLLATZ_READS,
    COLLATZ_UPDATES,
};

enum collatz_latency {
    COLLATZ_READ_LATENCY,
    COLLATZ_UPDATE_LATENCY,
    COLLATZ_TRANSACTION_LATENCY,
};

enum {
    COLLATZ_MILESTONES = 3 * 17 /* 100, 200, 500, 1000... up to 5 x 10^18 */
};

struct milestone {
    uint64_t at_ns, reads, updates; /* at_ns is 0 until it is passed */
};

/* trial->shared. It is only for the plots: the work itself shares nothing but the database. */
struct collatz_progress {
    _Atomic uint64_t starts, reads, updates;
    struct milestone milestones[COLLATZ_MILESTONES];
};

static inline uint64_t milestone_starts(size_t index)
{
    uint64_t starts = index % 3 == 0 ? 100 : index % 3 == 1 ? 200 : 500;
    for (; index >= 3; index -= 3)
        starts *= 10;
    return starts;
}

/* All that one worker does. */
bool collatz_work(struct worker *worker, struct failure *why);

/* Compares the ledger, and a sample of the stored values, with plain arithmetic. */
bool collatz_check(struct store *store, struct range completed, const struct ledger *ledger,
                   bool resumed, uint64_t seed, struct failure *why);

extern const struct workload_display collatz_display;

#endif
