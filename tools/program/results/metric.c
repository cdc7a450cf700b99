/* The numbers that a run yields. */
#include "tools/program/results/metric.h"

#include "tools/program/results/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double total_s(const json_t *run)
{
    double close_s = field_number(run, "close_s");
    return field_number(run, "elapsed_s") + (isnan(close_s) ? 0 : close_s);
}

/* A double would round the ends of a range near 2^64 to the same number. */
static unsigned __int128 range_end(const json_t *run, const char *name)
{
    const json_t *end = field(run, name);
    if (json_is_integer(end))
        return (unsigned __int128)json_integer_value(end);
    unsigned __int128 value = 0;
    for (const char *digit = field_text(run, name); *digit; digit++)
        value = value * 10 + (unsigned)(*digit - '0');
    return value;
}

double run_starts(const json_t *run)
{
    unsigned __int128 first = range_end(run, "first");
    unsigned __int128 last = range_end(run, "last");
    return last < first ? 0 : (double)(last - first + 1);
}

static double starts_per_s(const json_t *run)
{
    return run_starts(run) / total_s(run);
}

const struct metric metric_starts_per_s = {
    .phase = "", .name = "starts/s", .unit = "", .ranks = true, .derive = starts_per_s};

const struct metric metric_total_s = {.phase = "",
                                      .name = "elapsed + close",
                                      .ranks = true,
                                      .unit = "s",
                                      .lower_is_better = true,
                                      .derive = total_s};

struct metric metric_from_json(const json_t *entry)
{
    return (struct metric){
        .phase = field_text(entry, "phase"),
        .name = field_text(entry, "name"),
        .unit = field_text(entry, "unit"),
        .lower_is_better = strcmp(field_text(entry, "better"), "lower") == 0,
        .ranks = field_is_true(entry, "rank"),
    };
}

bool metric_equal(const struct metric *a, const struct metric *b)
{
    return strcmp(a->phase, b->phase) == 0 && strcmp(a->name, b->name) == 0;
}

static double named_value(const struct metric *metric, const json_t *run)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (field(run, "metrics"), index, entry) {
        struct metric candidate = metric_from_json(entry);
        if (metric_equal(metric, &candidate))
            return field_number(entry, "value");
    }
    return NAN;
}

double metric_value(const struct metric *metric, const json_t *run)
{
    double value = metric->derive  ? metric->derive(run)
                   : metric->field ? field_number(run, metric->field)
                                   : named_value(metric, run);
    return isfinite(value) ? value : NAN;
}

bool run_is_collatz(const json_t *run)
{
    return strcmp(field_text(run, "workload"), "collatz") == 0;
}

bool run_is_scored(const json_t *run)
{
    const json_t *verified = field(run, "verified");
    return strcmp(field_text(run, "status"), "ok") == 0 && !json_is_false(verified) &&
           !field_is_true(run, "warmup") && !field_is_true(run, "resumed");
}
