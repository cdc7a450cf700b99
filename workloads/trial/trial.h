/* Carries out one trial in the calling process, which becomes its coordinator. */
#ifndef WORKLOADS_TRIAL_TRIAL_H
#define WORKLOADS_TRIAL_TRIAL_H

#include "workloads/workload.h"

/* In shared memory, so that another process can draw a progress bar and interrupt the trial. */
struct trial_status {
    atomic_bool interrupted;
    _Atomic uint64_t since_ns; /* when the activity began; 0 while it changes */
    char activity[48];         /* a phase's name, "flushing", "checking" */
    _Atomic uint64_t done, goal, deadline_ns;
};

/* How the program takes part in a trial. Every function is optional. */
struct trial_host {
    struct trial_status *status;
    void *context;
    uint64_t origin_ns;                    /* from which the result's "spans" count */
    const struct store_observer *observer; /* for every handle but the self-check's */
    /* Once, just before the first timed phase. */
    bool (*ready)(void *context, struct failure *why);
    /* About twenty times a second in a phase and, from another thread, in the flush; and last after
     * it. `stats` is NULL without a store, and during the flush. */
    void (*tick)(void *context, const struct store_stats *stats);
    /* Makes the timed phase take turns with other trials. It is called before each turn, and with
     * `for_good` after the last, and returns when this trial has the machine to itself again. */
    void (*rest)(void *context, bool for_good);
    /* Once the workers have ended and the store is flushed, before the self-check. */
    void (*finished)(void *context, json_t *result);
};

/* Fills `result` with what was measured. True if the trial ran to its end and passed its check. */
bool trial_execute(struct trial *trial, const struct trial_needs *needs,
                   const struct trial_host *host, json_t *result, struct failure *why);

/* Whether an unfinished trial left a store in `directory` that can be reopened. */
bool trial_can_resume(const char *directory);

#endif
