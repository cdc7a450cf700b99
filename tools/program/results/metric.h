/*
 * A metric is a number that each run yields, with what a table or plot needs to show it. The
 * fields that a workload's display names and the "metrics" of a run look the same from here on.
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

#define METRIC_COLUMN(column) METRIC_FIELD((column)->heading, (column)->unit, (column)->field)

/* The score of a workload that goes through a range: see workloads/display.h. */
struct metric metric_range_per_s(const char *name);

/* elapsed_s + close_s */
extern const struct metric metric_total_s;

/* Describes an entry of a run's "metrics", whose strings it borrows. */
struct metric metric_from_json(const json_t *entry);

bool metric_equal(const struct metric *a, const struct metric *b);

/* NaN if the run lacks it. */
double metric_value(const struct metric *metric, const json_t *run);

/* Whether "faster" describes a better value of the metric, as it does not for a latency. */
bool metric_is_speed(const struct metric *metric);

#endif
