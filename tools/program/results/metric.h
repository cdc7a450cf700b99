/*
 * A metric is a number that each run yields, with what a table or plot needs to show it. The
 * figures of 3n+1 and the "metrics" of the other workloads look the same from here on.
 */
#ifndef TOOLS_RESULTS_METRIC_H
#define TOOLS_RESULTS_METRIC_H

#include <jansson.h>
#include <stdbool.h>

struct metric {
    const char *phase; /* "" if the workload has none */
    const char *name;
    const char *unit;
    bool lower_is_better;
    bool ranks;

    /* Where the value comes from; with neither, from the run's "metrics". */
    const char *field;
    double (*derive)(const json_t *run);
};

/* A metric that reads one field of a run. */
#define METRIC_FIELD(name_, unit_, field_)                                                         \
    ((struct metric){.phase = "", .name = (name_), .unit = (unit_), .field = (field_)})

/* The score of 3n+1: starts per second, the final flush included. */
extern const struct metric metric_starts_per_s;

/* elapsed_s + close_s */
extern const struct metric metric_total_s;

/* Describes an entry of a run's "metrics", whose strings it borrows. */
struct metric metric_from_json(const json_t *entry);

bool metric_equal(const struct metric *a, const struct metric *b);

/* NaN if the run lacks it. */
double metric_value(const struct metric *metric, const json_t *run);

bool run_is_collatz(const json_t *run);

/* How many starts a run of 3n+1 completed. */
double run_starts(const json_t *run);

/* Whether a run's figures may be compared: it is complete, right, and no warm-up. */
bool run_is_scored(const json_t *run);

#endif
