/* How the raw I/O workloads deal their processes over several targets at once. */
#ifndef WORKLOADS_RAW_SPREAD_H
#define WORKLOADS_RAW_SPREAD_H

#include "workloads/workload.h"

enum spread {
    SPREAD_ALONE,   /* a case for each target */
    SPREAD_EVEN,    /* one case, in which all targets work at once */
    SPREAD_DYNAMIC, /* likewise, but a faster target takes more of the data */
};

/* Processes are dealt like cards: the first to the first target, and so on round. */
static inline size_t spread_target_index(const struct trial *trial, uint32_t process)
{
    return process % trial->target_count;
}

static inline const struct trial_target *spread_target(const struct trial *trial, uint32_t process)
{
    return &trial->targets[spread_target_index(trial, process)];
}

/* The first target has the most. */
static inline uint64_t spread_processes_on(const struct trial *trial, size_t target)
{
    return (trial->workers + trial->target_count - 1 - target) / trial->target_count;
}

/* For a workload's plan(): skips a case that cannot keep several targets busy. */
static inline bool spread_plan(const struct trial *trial, enum spread spread,
                               struct trial_needs *needs, struct failure *why)
{
    needs->skipped =
        spread != SPREAD_ALONE && (trial->target_count < 2 || trial->workers < trial->target_count);
    return !needs->skipped ||
           failed(why, "spreading needs at least two targets, and a process for each");
}

#endif
