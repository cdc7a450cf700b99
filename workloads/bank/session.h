/* What tpcb and read-under-write have in common: load the bank, let clients work on it for a
 * time, and report what the engine wrote meanwhile. */
#ifndef WORKLOADS_BANK_SESSION_H
#define WORKLOADS_BANK_SESSION_H

#include "workloads/support/score.h"
#include "workloads/workload.h"

struct session {
    const char *name;
    uint64_t scale;
    double duration_s;
    bool (*work)(struct worker *worker, struct failure *why);
};

/* For a workload's plan(). */
void session_plan(uint64_t scale, struct trial_needs *needs);

/* Loads the bank, untimed, and then has every worker work for the duration. Adds the engine's
 * counters for that time alone to `result`, as "session_counters". Uses trial->shared. */
bool session_run(struct trial *trial, const struct session *session, struct phase_outcome *outcome,
                 json_t *result, struct failure *why);

/* Scores those of the counters that tell who wrote the dirty blocks, if the engine has them. */
void session_score_writes(json_t *result);

/* Scores a latency's percentiles and maximum; the one at `ranked_percent` ranks the cases. */
void session_score_latency(json_t *result, const char *phase, const struct histogram *latency,
                           double ranked_percent);

/* Warns if the clients fell clearly behind the rate that `option` asked for. */
void session_check_backlog(json_t *result, const char *option, uint64_t served, uint64_t unserved);

#endif
