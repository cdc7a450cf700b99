/* One measurement for a lesson: load a fresh database, work on it for a moment, and count. */
#ifndef TOOLS_LESSON_EXPERIMENT_H
#define TOOLS_LESSON_EXPERIMENT_H

#include "hailstone.h"
#include "tools/program/lesson/lesson.h"
#include "tools/program/trace/trace.h"

enum {
    EXPERIMENT_KEY_BYTES = 16,
    EXPERIMENT_VALUE_BYTES = 100,
    EXPERIMENT_PROCESSES_MAX = 32,
};

enum activity {
    UPDATE_AT_RANDOM,
    UPDATE_IN_ORDER,
    READ_AT_RANDOM,
};

struct experiment {
    struct store_settings settings;
    uint64_t keys;
    enum activity activity;
    uint32_t processes;
    uint64_t operations; /* the most that each process does */
    double duration_s;   /* the longest that it goes on */

    bool loaded_backwards;      /* which leaves each split block half empty */
    bool warm_pool;             /* all keys are read before the clock starts */
    bool cold_page_cache;       /* and then the files are evicted from the kernel's cache */
    uint64_t epoch_every;       /* operations; 0 leaves epochs to the engine */
    bool ends_in_kill;          /* rather than in an epoch; the recovery is then timed */
    bool counts_cached_journal; /* hailstone only */

    const char *picture_name; /* optional: trace the work, and draw it as `picture` */
    enum trace_picture picture;
};

struct measurement {
    uint64_t operations;
    double elapsed_s; /* the closing epoch included, so that putting writes off earns nothing */
    double flush_s;   /* that epoch */
    struct store_stats before, after;
    uint64_t kernel_read_bytes;    /* that the first process made the kernel fetch from the disk */
    uint64_t written_bytes;        /* that it passed to write calls, whatever the engine */
    uint64_t journal_cached_bytes; /* in the page cache, after the last update's sync */
    hail_recovery_report recovery;
    double recovery_s;
};

/* One process updating hailstone at random, with the keys and the time multiplied by --scale.
 * The rounds share the time. */
struct experiment experiment_new(const struct classroom *classroom, uint64_t keys,
                                 double duration_s);

/* `label` says in the progress line what is being measured. */
bool experiment_run(struct classroom *classroom, const struct experiment *experiment,
                    const char *label, struct measurement *measurement, struct failure *why);

/* How far one of the engine's counters rose while the clock ran. */
double measured(const struct measurement *measurement, const char *counter);
double measured_per_operation(const struct measurement *measurement, const char *counter);
double measured_rate(const struct measurement *measurement);

/* 0 if there is nothing to divide by. */
static inline double quotient(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : 0;
}

#endif
