/* What a workload is, and what the runner does for it.
 *
 * A *case* is one combination of settings and a target; a *trial* is one run of a case. Each
 * trial has a fresh process, the coordinator, and fresh directories. The coordinator
 *
 *     starts the workers, creates the store, and has every worker attach to it;
 *     calls run(), which calls trial_run_phase() once or several times;
 *     ends the workers, and times the store's final flush as close_s;
 *     reopens the store and calls verify(), outside all timing.
 *
 * Workers are forked before run() is called (or are threads, for an engine that needs them), so
 * whatever they and run() must share goes into trial->shared. */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include "workloads/display.h"
#include "workloads/setting.h"
#include "workloads/store.h"
#include "workloads/support/histogram.h"

#include <stdatomic.h>

enum {
    WORKLOAD_COUNTS_MAX = 8,
    WORKLOAD_LATENCIES_MAX = 8,
    WORKLOAD_WORKERS_MAX = 1000,
};

struct trial_target {
    const char *directory; /* fresh and ours; while planning, the --fs directory itself */
    const char *label;     /* what to call it in results */
};

struct trial {
    const struct workload *workload;
    const void *settings; /* the structure that workload->settings describes */
    uint32_t workers;     /* --workers */
    uint64_t seed;        /* --seed, varied by the repeat */
    double time_limit_s;  /* --time-limit; 0 is none */
    const struct trial_target *targets;
    size_t target_count;                     /* 1, unless the case spans targets */
    const struct store_config *store_config; /* NULL unless the workload uses a store */
    const char *journal_directory;           /* as a target's; NULL without --journal-fs */

    /* The rest is not there while planning. */
    bool keep;                       /* --keep: the directories stay, even after a kill */
    bool resumed;                    /* the store holds what a killed trial left */
    void *shared;                    /* zeroed memory that every worker sees */
    size_t shared_bytes;             /* as the plan asked */
    struct store *store;             /* the coordinator's handle; not for workers */
    struct coordinator *coordinator; /* the runner's own */
};

/* What plan() fills in. It starts as zeroes. */
struct trial_needs {
    uint32_t extra_workers; /* beyond --workers, with the highest indexes: a lone writer, say */
    size_t shared_bytes;
    uint64_t data_bytes;      /* keys plus values; without a store, the most on any one target */
    uint64_t commits;         /* with a store: updates outside transactions, and transactions */
    uint64_t rewritten_bytes; /* with a store: keys plus values that replace earlier ones */
    uint64_t largest_value_bytes; /* with a store, if that is more than STORE_VALUE_MAX */
    uint64_t journal_bytes;       /* with a server: the most on disk at one time */
    bool speed_guessed;    /* those three depend on its speed, and so err far on the high side */
    uint64_t memory_bytes; /* of the workload's own */
    double timed_s;        /* the length of the timed phases, if the settings fix it */
    uint64_t moved_bytes;  /* without a store: all that it reads and writes, if known */
    uint64_t syncs;        /* without a store: the writes that each wait for the device */
    bool can_take_turns;   /* it has one timed phase, unpaced, which calls worker_await_turn() */
    bool direct_io;        /* opens its own files with O_DIRECT */
    bool skipped;          /* with a refusal: it is the combination that makes no sense */
};

struct worker {
    const struct trial *trial;
    uint32_t index;      /* from 0 */
    struct store *store; /* attached; NULL unless the workload uses a store */
    void *state;         /* the workload's, kept from phase to phase; starts as NULL */

    /* These start afresh with each phase. */
    uint64_t phase_start_ns;
    uint64_t phase_end_ns;       /* when its time is up; 0 is never */
    _Atomic uint64_t *counts;    /* indexed like workload->counts */
    struct histogram *latencies; /* indexed like workload->latencies */
    const atomic_bool *stop, *abandon, *turn_is_over;
    uint64_t rested_ns; /* between turns; the two moments above have moved on by as much */
    struct crew *crew;  /* the runner's own */
};

/* Only this worker writes its counts, so no atomic addition is needed. */
static inline void worker_count(struct worker *worker, int which, uint64_t amount)
{
    uint64_t count = atomic_load_explicit(&worker->counts[which], memory_order_relaxed);
    atomic_store_explicit(&worker->counts[which], count + amount, memory_order_relaxed);
}

/* The phase's time is up, another worker failed, or the user pressed Ctrl-C. Ask often. */
static inline bool worker_should_stop(const struct worker *worker)
{
    return atomic_load_explicit(worker->stop, memory_order_relaxed);
}

/* The same, but not when only time is up: the trial is lost, so leave even a unit half done. */
static inline bool worker_should_abandon(const struct worker *worker)
{
    return atomic_load_explicit(worker->abandon, memory_order_relaxed);
}

/* Sleeps until the trial's next turn. */
void worker_rest(struct worker *worker);

/* Cases may take short turns at the machine. Call this between two units of work, holding no lock
 * and timing no request. */
static inline void worker_await_turn(struct worker *worker)
{
    if (atomic_load_explicit(worker->turn_is_over, memory_order_relaxed))
        worker_rest(worker);
}

/* True for STORE_OK. Otherwise false, with the store's error in `why`. */
bool store_succeeded(const struct store *store, enum store_status status, struct failure *why);

struct phase {
    const char *name;
    /* Every worker calls it at the same moment. Its store batch is published afterwards. */
    bool (*work)(struct worker *worker, struct failure *why);
    bool untimed;      /* preparation: no part of elapsed_s, samples, latency_us or time_split_s */
    double duration_s; /* when the workers are told to stop; 0 is never. --time-limit lowers it. */
    uint64_t goal;     /* what the first count should reach, for the progress bar; 0 if unknown */
    /* Optional: called in the coordinator about twenty times a second. False fails the phase. */
    bool (*tick)(struct trial *trial, void *context, struct failure *why);
    void *context;
};

struct phase_outcome {
    uint64_t start_ns;
    double elapsed_s; /* until the last worker returned */
    double cpu_s;     /* of all workers */
    bool time_limited;
    uint64_t counts[WORKLOAD_COUNTS_MAX]; /* summed over workers */
    const struct histogram *latencies;    /* merged; valid until the next phase */
};

/* False if a worker failed or died, or on Ctrl-C: run() then returns false too. `outcome` may be
 * NULL. The timed phases together give the result's elapsed_s, samples (each with its "phase"),
 * latency_us and, with a store, time_split_s. */
bool trial_run_phase(struct trial *trial, const struct phase *phase, struct phase_outcome *outcome,
                     struct failure *why);

/* A database server that a workload runs by itself, in place of a store. Its clients are programs
 * too, so the trial has no workers, and run() goes by steps (trial/step.h) in place of phases.
 * It takes --journal-fs, and its "buffers" setting is fitted to --memory as a store's is. */
struct workload_server {
    const char *name;             /* the results' "engine" */
    const char *(*version)(void); /* called only after plan() has succeeded */
    struct store_guarantee (*guarantee)(const void *settings);
};

struct workload {
    const char *name;
    const char *summary;
    const struct setting *settings; /* each takes a list; two workloads may use the same name */
    size_t settings_bytes;
    const char *preset_workers;                          /* NULL: twice the CPUs */
    uint32_t (*workers_asked_for)(const void *settings); /* optional: overrides that */
    bool uses_store;
    bool resumable;
    const struct workload_server *server;   /* optional */
    const struct workload_display *display; /* optional */

    /* The names under which they appear in samples and in latency_us. The first count drives the
     * progress bar. With `latency_over_time`, samples carry percentiles of the first latency. */
    const char *counts[WORKLOAD_COUNTS_MAX];
    const char *latencies[WORKLOAD_LATENCIES_MAX];
    bool latency_over_time;

    /* Optional: true if these settings make one case of all targets, not one case for each. */
    bool (*spans_targets)(const void *settings);

    /* Called for every case before any work; touches nothing. False refuses the whole command,
     * or with needs->skipped just this case. */
    bool (*plan)(const struct trial *trial, struct trial_needs *needs, struct failure *why);

    /* Adds the workload's own fields (docs/results.md) to `result`. The runner then adds those of
     * the common ones that are still missing: elapsed_s, close_s, samples, counters, sizes... */
    bool (*run)(struct trial *trial, json_t *result, struct failure *why);

    /* Checks what run() left; may add to `result`. A trial that fails here gets no score.
     * Optional only where run() checks all its data as it goes. */
    bool (*verify)(struct trial *trial, json_t *result, struct failure *why);
};

static inline bool workload_has_journal(const struct workload *workload)
{
    return workload->uses_store || workload->server;
}

size_t workload_latency_count(const struct workload *workload);

/* Both end with NULL, and are in the same order, the default first. The build lists every
 * NAME_workload that is defined below workloads/. */
extern const struct workload *const workloads[];
extern const char *const workload_names[];

#endif
