/* Sorts runs into cases, groups and series, and takes statistics over a case's repeats. */
#include "tools/program/results/cases.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *cases_split_workloads(const json_t *document)
{
    json_t *parts = json_array();
    json_t *workloads = json_array();
    size_t index;
    json_t *run;
    json_array_foreach (field(document, "runs"), index, run) {
        size_t part = field_intern(workloads, field(run, "workload"));
        if (part == json_array_size(parts)) {
            json_array_append_new(parts, json_copy((json_t *)document));
            json_object_set_new(json_array_get(parts, part), "runs", json_array());
        }
        json_array_append(field(json_array_get(parts, part), "runs"), run);
    }
    json_decref(workloads);
    return parts;
}

static void add_run(struct cases *cases, json_t *run)
{
    json_t *identity = identity_of(run);
    struct result_case *item = cases->items;
    while (item != END_OF(cases->items, cases->count) && !json_equal(item->identity, identity))
        item++;
    if (item == cases->items + cases->count) {
        cases->count++;
        *item = (struct result_case){.identity = json_incref(identity),
                                     .runs = json_array(),
                                     .scored = json_array(),
                                     .run = run};
    }
    json_decref(identity);
    json_array_append(item->runs, run);
    if (run_is_scored(run))
        json_array_append(item->scored, run);
}

static void add_metric(struct cases *cases, struct metric metric)
{
    FOR_EACH_METRIC (known, cases)
        if (metric_equal(known, &metric))
            return;
    cases->metrics = memory_resize(cases->metrics, cases->metric_count + 1, sizeof metric);
    cases->metrics[cases->metric_count++] = metric;
}

static void add_metrics(struct cases *cases, const json_t *run)
{
    size_t index;
    const json_t *entry;
    if (run_is_collatz(run))
        add_metric(cases, metric_starts_per_s);
    else if (!json_array_size(field(run, "metrics")))
        add_metric(cases, metric_total_s);
    else
        json_array_foreach (field(run, "metrics"), index, entry)
            add_metric(cases, metric_from_json(entry));
}

static double planned_last(const struct result_case *item)
{
    const json_t *run = json_array_get(item->runs, 0);
    return field_number(run, field(run, "requested_last") ? "requested_last" : "last");
}

/* Runs are shuffled, so the order in which they finished means nothing; that of the plan does. */
static bool precedes(const struct result_case *a, const struct result_case *b)
{
    if (!identity_agree(a->identity, b->identity, "range")) {
        if (planned_last(a) != planned_last(b))
            return planned_last(a) < planned_last(b);
        return strcmp(field_text(a->identity, "range"), field_text(b->identity, "range")) < 0;
    }
    return identity_agree(a->run, b->run, "source") &&
           field_number(a->run, "case") < field_number(b->run, "case");
}

/* An insertion sort, because cases with nothing to order them by must stay as they came. */
static void sort_cases(struct cases *cases)
{
    for (size_t i = 1; i < cases->count; i++) {
        struct result_case moved = cases->items[i];
        size_t place = i;
        for (; place > 0 && precedes(&moved, &cases->items[place - 1]); place--)
            cases->items[place] = cases->items[place - 1];
        cases->items[place] = moved;
    }
}

static void number_groups_and_series(struct cases *cases)
{
    json_t *series = json_array();
    size_t scored_in_group = 0;
    size_t most_scored = 0;
    for (size_t i = 0; i < cases->count; i++) {
        struct result_case *item = &cases->items[i];
        if (i > 0) {
            bool same = identity_agree(item[-1].identity, item->identity, "range");
            item->group = item[-1].group + !same;
            scored_in_group = same ? scored_in_group : 0;
        }
        scored_in_group += json_array_size(item->scored) > 0;
        if (scored_in_group >= most_scored) {
            most_scored = scored_in_group;
            cases->headline = item->group;
        }

        json_t *rangeless = json_copy(item->identity);
        json_object_del(rangeless, "range");
        item->series = field_intern(series, rangeless);
        json_decref(rangeless);
    }
    cases->series_count = json_array_size(series);
    json_decref(series);
}

static void choose_typical_run(const struct cases *cases, struct result_case *item)
{
    const struct metric *score = &metric_total_s;
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks && score == &metric_total_s)
            score = metric;

    double median = case_median(item, score).value;
    double nearest = INFINITY;
    size_t index;
    const json_t *run;
    json_array_foreach (item->scored, index, run) {
        double distance = fabs(metric_value(score, run) - median);
        if (index == 0 || distance < nearest) {
            item->run = run;
            nearest = isnan(distance) ? INFINITY : distance;
        }
    }
}

struct cases cases_from(const json_t *document)
{
    const json_t *runs = field(document, "runs");
    struct cases cases = {.document = document};
    cases.items = memory_allocate(json_array_size(runs) + 1, sizeof *cases.items);

    size_t index;
    json_t *run;
    json_array_foreach (runs, index, run) {
        if (!field_is_true(run, "warmup") || strcmp(field_text(run, "status"), "failed") == 0)
            add_run(&cases, run);
        if (run_is_scored(run))
            add_metrics(&cases, run);
    }
    sort_cases(&cases);
    number_groups_and_series(&cases);

    bool ranges_vary = cases_vary(&cases, "range");
    for (struct result_case *item = cases.items; item != END_OF(cases.items, cases.count); item++) {
        choose_typical_run(&cases, item);
        item->series_label = cases_label(&cases, item, "range");
        item->label = text_format("%s%s%s", ranges_vary ? field_text(item->identity, "range") : "",
                                  ranges_vary ? " " : "", item->series_label);
    }
    return cases;
}

void cases_free(struct cases *cases)
{
    FOR_EACH_CASE (item, cases) {
        json_decref(item->identity);
        json_decref(item->runs);
        json_decref(item->scored);
        free(item->label);
        free(item->series_label);
    }
    free(cases->items);
    free(cases->metrics);
    *cases = (struct cases){0};
}

struct sample {
    double *values;
    size_t count;
};

static struct sample sample_of(const struct result_case *item, const struct metric *metric)
{
    struct sample sample = {memory_allocate(json_array_size(item->scored) + 1, sizeof(double)), 0};
    size_t index;
    const json_t *run;
    json_array_foreach (item->scored, index, run) {
        double value = metric_value(metric, run);
        if (!isnan(value))
            sample.values[sample.count++] = value;
    }
    return sample;
}

struct estimate case_median(const struct result_case *item, const struct metric *metric)
{
    struct sample sample = sample_of(item, metric);
    struct estimate median = stats_median(sample.values, sample.count);
    free(sample.values);
    return median;
}

struct estimate case_speedup(const struct result_case *item, const struct result_case *baseline,
                             const struct metric *metric)
{
    struct sample above = sample_of(metric->lower_is_better ? baseline : item, metric);
    struct sample below = sample_of(metric->lower_is_better ? item : baseline, metric);
    struct estimate ratio = stats_ratio(above.values, above.count, below.values, below.count);
    free(above.values);
    free(below.values);
    return ratio;
}

bool case_has(const struct result_case *item, const struct metric *metric)
{
    return !isnan(case_median(item, metric).value);
}

bool case_is_headline(const struct cases *cases, const struct result_case *item)
{
    return item->group == cases->headline && json_array_size(item->scored) > 0;
}

const struct result_case *cases_baseline(const struct cases *cases, const struct result_case *item,
                                         const struct metric *metric)
{
    FOR_EACH_CASE (other, cases)
        if (other->group == item->group && case_has(other, metric))
            return other;
    return NULL;
}

bool cases_are_repeated(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        if (json_array_size(item->scored) > 1)
            return true;
    return false;
}
