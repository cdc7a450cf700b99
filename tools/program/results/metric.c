/* The numbers that a run yields. */
#include "tools/program/results/metric.h"

#include "tools/program/results/field.h"
#include "tools/program/results/outcome.h"

#include <math.h>
#include <string.h>

static double total_s(const json_t *run)
{
    double close_s = field_number(run, "close_s");
    return field_number(run, "elapsed_s") + (isnan(close_s) ? 0 : close_s);
}

static double range_per_s(const json_t *run)
{
    return run_range_done(run) / total_s(run);
}

struct metric metric_range_per_s(const char *name)
{
    return (struct metric){
        .phase = "", .name = name, .unit = "", .ranks = true, .derive = range_per_s};
}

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

bool metric_is_speed(const struct metric *metric)
{
    return !metric->lower_is_better || strcmp(metric->unit, "s") == 0;
}
