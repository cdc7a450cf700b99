/* The workers of one trial: processes, or threads for an engine that needs them.
 *
 * They are started once, before any store is open, since no engine's handle may cross a fork.
 * They then sleep between tasks. A task is a function pointer, which a forked child understands. */
#ifndef WORKLOADS_TRIAL_CREW_H
#define WORKLOADS_TRIAL_CREW_H

#include "workloads/workload.h"

typedef bool crew_task(struct worker *worker, struct failure *why);

/* Sums over the workers, for the current task. */
struct crew_totals {
    uint64_t counts[WORKLOAD_COUNTS_MAX];
    /* These are complete only once the task has ended, or rests. */
    uint64_t last_end_ns;
    double busy_s, user_cpu_s, system_cpu_s;
};

struct crew;

/* NULL on failure. Workers see `trial` as it is now. */
struct crew *crew_start(const struct trial *trial, uint32_t size, bool threads,
                        struct failure *why);

/* Clears the counts and latencies, and wakes every worker at once. Returns that moment.
 * `allowed_ns` is only for the workers to plan by, and may be 0. */
uint64_t crew_begin(struct crew *crew, crew_task *task, uint64_t allowed_ns);

/* Waits until every worker has ended the task or rests, or `until_ns`; says whether all do. */
bool crew_wait(struct crew *crew, uint64_t until_ns);

/* Makes worker_await_turn() rest. */
void crew_end_turn(struct crew *crew);
bool crew_is_resting(const struct crew *crew);

/* Wakes the resting workers. Returns how long they all rested, by which the task's start and end
 * have moved on. */
uint64_t crew_resume(struct crew *crew);

/* Raises worker_should_stop(). */
void crew_stop(struct crew *crew);

/* Raises worker_should_abandon() too, for good. The first reason given is the one kept. Workers
 * that have not ended their task some seconds later are killed. */
void crew_abandon(struct crew *crew, const struct failure *reason);

/* False once a worker has failed or died, or the crew was abandoned. */
bool crew_is_sound(const struct crew *crew, struct failure *why);

struct crew_totals crew_totals(const struct crew *crew);
void crew_merge_latency(const struct crew *crew, size_t which, struct histogram *merged);

/* Ends the workers, waits for them, and frees the crew. */
void crew_dismiss(struct crew *crew);

#endif
