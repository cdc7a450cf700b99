/* Sorts runs into cases, groups and series, and takes statistics over a case's repeats. */
#include "tools/program/results/cases.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "tools/program/results/results.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

static bool agree_in_all_of(json_t *identity, const json_t *other)
{
    const char *key;
    const json_t *unused;
    json_object_foreach (identity, key, unused)
        if (!identity_agree(identity, other, key))
            return false;
    return true;
}

/* A sweep that a later release resumed has runs with more settings than its earlier ones. They are
 * repeats of the same planned case all the same. */
static json_t *planned_identity(json_t *planned, const json_t *run)
{
    json_t *identity = identity_of(run);
    if (!field(run, "case"))
        return identity;
    g_autofree char *key =
        g_strdup_printf("%.0f %s", field_number(run, "case"), field_text(run, "source"));
    json_t *first = json_object_get(planned, key);
    if (!first) {
        json_object_set_new(planned, key, json_copy(identity));
    } else if (agree_in_all_of(first, identity) || agree_in_all_of(identity, first)) {
        json_decref(identity);
        identity = json_copy(first);
    }
    return identity;
}

/* The plan's cases are never pooled, even where their results record no difference. */
static json_t *distinct_identity(json_t *first_cases, json_t *planned, const json_t *run)
{
    json_t *identity = planned_identity(planned, run);
    json_t *number = field(run, "case");
    json_t *firsts = json_child_object(first_cases, field_text(run, "source"));
    g_autofree char *key = field_key(identity);
    if (!json_object_get(firsts, key))
        json_object_set(firsts, key, number);
    else if (!json_equal(json_object_get(firsts, key), number))
        json_object_set(identity, "_case", number);
    return identity;
}

static double planned_last(const struct result_case *item)
{
    return field_number(item->run, field(item->run, "requested_last") ? "requested_last" : "last");
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* Runs are shuffled, so the order in which they finished means nothing; that of the plan does. */
static int by_range_and_plan(const void *left, const void *right)
{
    const struct result_case *a = left, *b = right;
    int order = compare_numbers(planned_last(a), planned_last(b));
    if (!order)
        order = strcmp(field_text(a->identity, "range"), field_text(b->identity, "range"));
    if (!order)
        order = compare_numbers((double)a->source, (double)b->source);
    return order ? order
                 : compare_numbers(field_number(a->run, "case"), field_number(b->run, "case"));
}

static void add_scored_run(const struct result_case *item, json_t *run)
{
    json_array_append(item->scored, run);
    /* An earlier merge keeps its runs' sources, and one path may have held several sweeps. */
    g_autofree char *round = g_strdup_printf("%.0f %s %s", field_number(run, "repeat"),
                                             field_text(run, "started"), field_text(run, "source"));
    if (field(run, "repeat"))
        json_object_set(item->rounds, round, run);
}

static void collect_cases(struct cases *cases, const json_t *runs)
{
    GArray *items = g_array_new(false, false, sizeof(struct result_case));
    json_auto_t *places = json_object();
    json_auto_t *sources = json_object();
    json_auto_t *first_cases = json_object();
    json_auto_t *planned = json_object();
    size_t index;
    json_t *run;
    json_array_foreach (runs, index, run) {
        json_auto_t *identity = distinct_identity(first_cases, planned, run);
        g_autofree char *key = field_key(identity);
        size_t place = field_number_key(places, key);
        if (place == items->len) {
            struct result_case fresh = {.cases = cases,
                                        .rounds = json_object(),
                                        .identity = json_incref(identity),
                                        .runs = json_array(),
                                        .scored = json_array(),
                                        .run = run,
                                        .source =
                                            field_number_key(sources, field_text(run, "source"))};
            g_array_append_val(items, fresh);
        }
        const struct result_case *item = &g_array_index(items, struct result_case, place);
        json_array_append(item->runs, run);
        if (run_is_scored(run))
            add_scored_run(item, run);
        cases->rounds = MAX(cases->rounds, json_array_size(item->scored));
    }
    cases->repeated = cases->rounds > 1;
    g_array_sort(items, by_range_and_plan); /* stable, for cases with nothing to order them by */
    cases->count = items->len;
    cases->items = (void *)g_array_free(items, false);
}

static void add_metric(GArray *metrics, struct metric metric)
{
    for (size_t i = 0; i < metrics->len; i++)
        if (metric_equal(&g_array_index(metrics, struct metric, i), &metric))
            return;
    g_array_append_val(metrics, metric);
}

/* Older results may rank by the worst latency, which is one operation and mostly chance. */
static void rank_latency_by_p99(struct metric *metrics, size_t count)
{
    for (struct metric *worst = metrics; worst < metrics + count; worst++)
        for (struct metric *p99 = metrics; worst->ranks && p99 < metrics + count; p99++)
            if (strcmp(worst->name, "worst") == 0 && strcmp(p99->name, "p99") == 0 &&
                strcmp(worst->phase, p99->phase) == 0) {
                worst->ranks = false;
                p99->ranks = true;
            }
}

static void collect_metrics(struct cases *cases, const json_t *runs)
{
    GArray *metrics = g_array_sized_new(false, false, sizeof(struct metric), 1);
    if (cases->display->range_score)
        add_metric(metrics, metric_range_per_s(cases->display->range_score));
    size_t index;
    const json_t *run;
    json_array_foreach (runs, index, run) {
        const json_t *entries = run_is_scored(run) ? field(run, "metrics") : NULL;
        for (size_t i = 0; i < json_array_size(entries); i++)
            add_metric(metrics, metric_from_json(json_array_get(entries, i)));
    }
    if (metrics->len == 0)
        add_metric(metrics, metric_total_s);
    cases->metric_count = metrics->len;
    cases->metrics = (void *)g_array_free(metrics, false);
    rank_latency_by_p99(cases->metrics, cases->metric_count);
}

static void collect_groups(struct cases *cases)
{
    struct group *group = cases->groups = g_new0(struct group, cases->count);
    size_t scored = 0;
    size_t most_scored = 0;
    FOR_EACH_CASE (item, cases) {
        if (group->count && !identity_agree(group->items->identity, item->identity, "range")) {
            group++;
            scored = 0;
        }
        if (group->count++ == 0)
            group->items = item;
        scored += case_is_scored(item);
        if (scored >= most_scored) {
            most_scored = scored;
            cases->headline = group;
        }
    }
    cases->group_count = (size_t)(group - cases->groups) + 1;
}

static size_t count_comparisons(const struct cases *cases)
{
    size_t pairs = 0;
    FOR_EACH_GROUP (group, cases)
        FOR_EACH_METRIC (metric, cases) {
            size_t rivals = metric->ranks ? group_contenders(group, metric) : 0;
            pairs += rivals * (rivals - 1) / 2;
        }
    return MAX(pairs, 1);
}

static struct standard standard_of(const struct cases *cases)
{
    const json_t *document = cases->document;
    double margin_percent = field_number(document, "plan.margin_percent");
    return (struct standard){.comparisons = count_comparisons(cases),
                             .margin = margin_percent > 0 ? margin_percent / 100 : VERDICT_MARGIN,
                             .sequential = results_are_sequential(document)};
}

/* A run that took turns lasted through those of the others too. */
static double seconds_per_round(const struct cases *cases)
{
    double seconds = 0;
    FOR_EACH_CASE (item, cases) {
        double whole_s =
            field(item->run, "turn_count") ? 0 : field_number(item->run, "system.duration_s");
        if (case_is_scored(item))
            seconds += fmax(fmax(whole_s, metric_value(&metric_total_s, item->run)), 0);
    }
    return seconds;
}

static json_t *varying_keys(const struct cases *cases)
{
    json_t *varying = json_object();
    json_auto_t *first_values = json_object();
    FOR_EACH_CASE (item, cases) {
        json_object_update_missing(first_values, item->identity);
        const char *key;
        const json_t *value;
        json_object_foreach (item->identity, key, value)
            if (!json_equal(value, json_object_get(first_values, key)))
                json_object_set_new(varying, key, json_true());
    }
    return varying;
}

static void choose_typical_run(struct result_case *item, const struct metric *score)
{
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

static void judge_safety(struct result_case *item)
{
    const json_t *worst = item->run;
    item->safety = safety_of(worst);
    size_t index;
    const json_t *run;
    json_array_foreach (item->runs, index, run) {
        struct safety safety = safety_of(run);
        if (safety.verdict > item->safety.verdict) {
            item->safety = safety;
            worst = run;
        }
    }
    item->crash_loses = run_crash_loses(worst);
}

static void name_cases(struct cases *cases)
{
    g_auto(GStrv) labels = cases_labels(cases, "range");
    for (size_t i = 0; i < cases->count; i++) {
        struct result_case *item = &cases->items[i];
        item->series_label = g_strdup(labels[i]);
        item->label = cases_vary(cases, "range")
                          ? g_strjoin(" ", field_text(item->identity, "range"), labels[i], NULL)
                          : g_strdup(labels[i]);
    }
}

static struct cases *cases_new(const json_t *document, const json_t *runs)
{
    struct cases *cases = g_new0(struct cases, 1);
    cases->document = document;
    cases->workload = field_text(json_array_get(runs, 0), "workload");
    cases->display = run_display(json_array_get(runs, 0));
    collect_cases(cases, runs);
    collect_metrics(cases, runs);
    collect_groups(cases);
    cases->standard = standard_of(cases);
    cases->varying = varying_keys(cases);
    for (size_t i = 0; i < cases->count; i++) {
        choose_typical_run(&cases->items[i], cases_main_metric(cases));
        judge_safety(&cases->items[i]);
    }
    cases->round_s = seconds_per_round(cases);
    name_cases(cases);
    return cases;
}

static void cases_free(void *data)
{
    struct cases *cases = data;
    FOR_EACH_CASE (item, cases) {
        json_decref(item->identity);
        json_decref(item->runs);
        json_decref(item->scored);
        json_decref(item->rounds);
        g_free(item->label);
        g_free(item->series_label);
    }
    json_decref(cases->varying);
    g_free(cases->items);
    g_free(cases->groups);
    g_free(cases->metrics);
    g_free(cases);
}

GPtrArray *cases_by_workload(const json_t *document)
{
    json_auto_t *by_workload = json_object();
    size_t index;
    json_t *run;
    json_array_foreach (field(document, "runs"), index, run)
        if (!field_is_true(run, "warmup") || field_is(run, "status", "failed"))
            json_array_append(json_child_array(by_workload, field_text(run, "workload")), run);

    GPtrArray *all = g_ptr_array_new_with_free_func(cases_free);
    const char *workload;
    const json_t *runs;
    json_object_foreach (by_workload, workload, runs)
        g_ptr_array_add(all, cases_new(document, runs));
    return all;
}

GArray *case_sample(const struct result_case *item, const struct metric *metric)
{
    GArray *sample = g_array_new(false, false, sizeof(double));
    size_t index;
    const json_t *run;
    json_array_foreach (item->scored, index, run) {
        double value = metric_value(metric, run);
        if (!isnan(value))
            g_array_append_val(sample, value);
    }
    return sample;
}

bool case_is_scored(const struct result_case *item)
{
    return json_array_size(item->scored) > 0;
}

bool case_is_acceptable(const struct result_case *item)
{
    return safety_is_acceptable(item->safety.verdict);
}

bool case_has(const struct result_case *item, const struct metric *metric)
{
    g_autoptr(GArray) sample = case_sample(item, metric);
    return sample->len > 0;
}

struct estimate case_median(const struct result_case *item, const struct metric *metric)
{
    g_autoptr(GArray) sample = case_sample(item, metric);
    return stats_median((void *)sample->data, sample->len);
}

size_t group_contenders(const struct group *group, const struct metric *metric)
{
    size_t count = 0;
    FOR_EACH_CASE (item, group)
        count += case_has(item, metric);
    return count;
}

const struct result_case *group_baseline(const struct group *group, const struct metric *metric)
{
    FOR_EACH_CASE (item, group)
        if (case_has(item, metric))
            return item;
    return NULL;
}

bool group_differs_in_safety(const struct group *group)
{
    json_auto_t *losses = json_object();
    FOR_EACH_CASE (item, group)
        if (case_is_scored(item))
            field_number_key(losses, item->crash_loses);
    return json_object_size(losses) > 1;
}

const struct metric *cases_main_metric(const struct cases *cases)
{
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks)
            return metric;
    return &metric_total_s;
}

bool cases_vary(const struct cases *cases, const char *key)
{
    return json_object_get(cases->varying, key) != NULL;
}
