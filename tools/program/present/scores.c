/* The tables of scores: medians, and the speed of each case against the first of its group. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"

#include <math.h>
#include <string.h>

const char *unscored_reason(const struct result_case *item)
{
    if (case_is_scored(item))
        return "";
    if (!field_is(item->run, "status", "ok"))
        return field_text(item->run, "status");
    return field_is_true(item->run, "resumed") ? "resumed" : "not verified";
}

const struct metric *common_metric(const struct cases *cases)
{
    const struct metric *common = NULL;
    FOR_EACH_METRIC (metric, cases) {
        if (metric->ranks && common && strcmp(metric->name, common->name) != 0)
            return NULL;
        common = metric->ranks ? metric : common;
    }
    return common;
}

/* Empty unless the case has less behind it than was asked for, or is not safe. */
static void status_cell(struct table *table, const struct cases *cases,
                        const struct result_case *item)
{
    double scored = (double)json_array_size(item->scored);
    double planned =
        fmax(field_number(cases->document, "plan.repeats"), (double)json_array_size(item->runs));
    g_autoptr(GString) status = g_string_new(unscored_reason(item));
    if (scored > 0 && scored < planned)
        g_string_printf(status, "%.0f of %.0f runs", scored, planned);
    if (scored > 0 && field(item->run, "requested_last"))
        g_string_append_printf(status, "%sstopped at %s", status->len ? ", " : "",
                               format_brief(field_number(item->run, "last")).text);
    if (!case_is_acceptable(item))
        g_string_append_printf(status, "%s%s", status->len ? ", " : "",
                               safety_name(item->safety.verdict));
    table_cell(table, "%s", status->str);
}

/* What a group's cases are measured against under "speed"; NULL if there is no rivalry. */
static const struct result_case *baseline_of(const struct group *group, const struct metric *score)
{
    return score && group_contenders(group, score) > 1 ? group_baseline(group, score) : NULL;
}

static void relative_cell(struct table *table, const struct result_case *item,
                          const struct result_case *baseline, const struct metric *score)
{
    table_cell(table, "%s",
               baseline ? format_estimate(case_verdict(item, baseline, score).ratio, "x").text
                        : "");
}

static void median_cell(struct table *table, const struct result_case *item,
                        const struct metric *metric, bool with_interval)
{
    struct estimate median = case_median(item, metric);
    table_cell(table, "%s",
               (with_interval ? format_estimate(median, metric->unit)
                              : format_quantity(median.value, metric->unit))
                   .text);
}

/* The table of a workload that names its own columns. */
static void display_table(struct page page, const struct cases *cases)
{
    const struct display_column *columns = cases->display->columns;
    const struct metric *score = cases_main_metric(cases);
    struct table *table = table_new(cases->repeated ? "Results: medians, with 95% intervals"
                                                    : "Results: one run each");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);
    FOR_EACH_COLUMN (column, columns)
        table_column(table, column->heading, TABLE_RIGHT);
    table_column(table, metric_is_speed(score) ? "speed" : "times as good", TABLE_RIGHT);

    FOR_EACH_GROUP (group, cases) {
        const struct result_case *baseline = baseline_of(group, score);
        FOR_EACH_CASE (item, group) {
            table_cell(table, "%s", item->label);
            status_cell(table, cases, item);
            FOR_EACH_COLUMN (column, columns)
                median_cell(table, item, &METRIC_COLUMN(column), column == columns);
            relative_cell(table, item, baseline, score);
        }
    }
    table_print(table, page.out, page.style);
}

struct phase_scores {
    const char *name;
    const struct metric *score; /* NULL if none of its metrics ranks */
};

/* In the order in which the workload gave them. One that holds only zeros explains nothing. */
static GArray *collect_phases(const struct cases *cases)
{
    GArray *phases = g_array_new(false, false, sizeof(struct phase_scores));
    json_auto_t *seen = json_object();
    FOR_EACH_METRIC (first, cases) {
        size_t known = json_object_size(seen);
        bool displayed = cases->display->columns && first->derive; /* it has its table already */
        if (displayed || field_number_key(seen, first->phase) < known)
            continue;
        struct phase_scores phase = {first->phase, NULL};
        bool tells = false;
        FOR_EACH_METRIC (metric, cases) {
            if (strcmp(metric->phase, phase.name) != 0)
                continue;
            phase.score = metric->ranks && !phase.score ? metric : phase.score;
            FOR_EACH_CASE (item, cases)
                tells = tells || metric->ranks || case_median(item, metric).value > 0;
        }
        if (tells)
            g_array_append_val(phases, phase);
    }
    return phases;
}

static const struct metric *phase_metric(const struct cases *cases,
                                         const struct phase_scores *phase, const char *name)
{
    FOR_EACH_METRIC (metric, cases)
        if (metric_equal(metric, &(struct metric){.phase = phase->name, .name = name}))
            return metric;
    return NULL;
}

/* Phases that are scored alike share a table. */
static bool alike(const struct phase_scores *a, const struct phase_scores *b)
{
    return a == b || (a->score && b->score && strcmp(a->score->name, b->score->name) == 0);
}

/* A case without a score is listed wherever cases are ranked, to say why it has none. */
static bool belongs_in(const struct cases *cases, const struct phase_scores *phase,
                       const struct result_case *item)
{
    FOR_EACH_METRIC (metric, cases)
        if (strcmp(metric->phase, phase->name) == 0 && case_has(item, metric))
            return true;
    return phase->score && !case_is_scored(item);
}

static void phase_rows(struct table *table, const struct cases *cases, const struct group *group,
                       const struct phase_scores *phase, json_t *columns, bool name_phase)
{
    const struct result_case *baseline = baseline_of(group, phase->score);
    FOR_EACH_CASE (item, group) {
        if (!belongs_in(cases, phase, item))
            continue;
        if (!name_phase)
            table_cell(table, "%s", item->label);
        else if (cases->count == 1)
            table_cell(table, "%s", phase->name);
        else
            table_cell(table, "%s: %s", phase->name, item->label);
        status_cell(table, cases, item);
        const char *name;
        const json_t *unused;
        json_object_foreach (columns, name, unused) {
            const struct metric *metric = phase_metric(cases, phase, name);
            if (metric)
                median_cell(table, item, metric, metric->ranks);
            else
                table_cell(table, "%s", "");
        }
        relative_cell(table, item, baseline, phase->score);
    }
}

static void phase_table(struct page page, const struct cases *cases,
                        const struct phase_scores *phases, size_t count)
{
    const struct metric *score = phases->score;
    bool named = count == 1 && *phases->name;
    struct table *table = table_new(NULL);
    table_title(table, "%s%s%s%s%s", cases->workload, named ? ", " : "", named ? phases->name : "",
                cases->repeated ? ": medians" : "",
                cases->repeated && score ? ", with 95% intervals" : "");
    table_column(table, count > 1 ? "phase" : "case", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);

    json_auto_t *columns = json_object();
    for (size_t i = 0; i < count; i++)
        FOR_EACH_METRIC (metric, cases)
            if (strcmp(metric->phase, phases[i].name) == 0 &&
                !json_object_get(columns, metric->name)) {
                field_number_key(columns, metric->name);
                g_autofree char *heading = format_heading(metric->name, metric->unit);
                table_column(table, heading, TABLE_RIGHT);
            }
    g_autofree char *relative = score && !metric_is_speed(score)
                                    ? g_strdup_printf("%s: times as good", score->name)
                                    : g_strdup("speed");
    table_column(table, relative, TABLE_RIGHT);

    for (size_t i = 0; i < count; i++)
        FOR_EACH_GROUP (group, cases)
            phase_rows(table, cases, group, &phases[i], columns, count > 1);
    table_print(table, page.out, page.style);
}

void section_scores(struct page page, const struct cases *cases)
{
    if (cases->display->columns)
        display_table(page, cases);
    g_autoptr(GArray) all = collect_phases(cases);
    const struct phase_scores *phases = (void *)all->data;
    for (size_t from = 0, to = 0; from < all->len; from = to) {
        while (to < all->len && alike(&phases[from], &phases[to]))
            to++;
        phase_table(page, cases, &phases[from], to - from);
    }
}
