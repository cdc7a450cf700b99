/* What trial.c and phase.c share: the coordinator's own state. */
#ifndef WORKLOADS_TRIAL_COORDINATOR_H
#define WORKLOADS_TRIAL_COORDINATOR_H

#include "workloads/support/process_use.h"
#include "workloads/trial/crew.h"
#include "workloads/trial/samples.h"
#include "workloads/trial/trial.h"
#include "workloads/trial/turns.h"

/* What the timed phases add up to. */
struct timed_totals {
    unsigned phases;
    double elapsed_s;
    uint64_t counts[WORKLOAD_COUNTS_MAX];
    struct histogram latencies[WORKLOAD_LATENCIES_MAX];
    double busy_s, cpu_s, read_s, write_s, sync_s, lock_s;
    struct process_use server;
    struct samples samples;
    json_t *epochs;
    struct turns turns;
    bool wrote_at_rest;
};

struct coordinator {
    const struct trial_host *host;
    struct crew *crew;
    crew_task *_Atomic *work; /* shared: the current phase's */
    struct store store;
    struct store_stats stats; /* the latest */
    struct histogram phase_latencies[WORKLOAD_LATENCIES_MAX];
    struct timed_totals timed;
    json_t *spans;
    uint64_t rested_ns; /* while other trials had their turns; no clock of the result counts it */
};

/* Tells the watching process what goes on now. */
void coordinator_announce(struct coordinator *coordinator, const char *activity, uint64_t goal,
                          uint64_t deadline_ns);

/* Notes a stretch of the trial on the host's clock, so that plots can mark it. */
void coordinator_add_span(struct coordinator *coordinator, const char *name, bool timed,
                          uint64_t start_ns, uint64_t end_ns);

/* Adds elapsed_s, latency_us, time_split_s, server, samples, epochs and turns. */
void timed_totals_to_json(const struct trial *trial, json_t *result);

#endif
