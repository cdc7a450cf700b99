/* Ranks the cases and says in a sentence which one won, claiming no more than the repeats show. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

#define CONTESTS_SPELLED_OUT 3 /* with more phases, the verdict only counts wins */
#define NAMES_MAX 3

static bool has_intervals(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking->count; place++)
        if (!isnan(ranking->places[place].against_best.low))
            return true;
    return false;
}

static void ranking_rows(struct table *table, const struct ranking *ranking, bool one_metric,
                         bool with_safety)
{
    const struct metric *metric = ranking->metric;
    g_autofree char *name = one_metric ? g_strdup(metric->phase) : format_metric(metric);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct place *place = &ranking->places[i];
        table_cell(table, "%s%s%s", name, *name ? ": " : "", place->item->label);
        table_cell(table, "%zu", i + 1);
        table_cell(table, "%zu", json_array_size(place->item->scored));
        table_cell(table, "%s", format_estimate(place->score, metric->unit).text);
        table_cell(table, "%s", format_estimate(place->against_best, "x").text);
        table_cell(table, "%s", format_difference(place->against_best, metric_is_speed(metric)));
        table_cell(table, "%s", with_safety ? run_crash_loses(place->item->run) : "");
    }
}

void section_ranking(struct page page, const struct cases *cases)
{
    const struct metric *common = common_metric(cases);
    g_autofree char *heading =
        common ? format_heading(common->name, common->unit) : g_strdup("score");
    struct table *table = table_new(
        cases->comparisons > 1 ? "Ranking, with 95% intervals; those of the ratios hold all at once"
                               : "Ranking, with 95% intervals");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "place", TABLE_RIGHT);
    table_column(table, "runs", TABLE_RIGHT);
    table_column(table, heading, TABLE_RIGHT);
    table_column(table, "against the best", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);
    table_column(table, "a power cut loses", TABLE_LEFT);
    FOR_EACH_GROUP (group, cases)
        FOR_EACH_METRIC (metric, cases) {
            g_autofree struct ranking *ranking =
                metric->ranks ? ranking_new(cases, group, metric) : NULL;
            if (ranking && has_intervals(ranking))
                ranking_rows(table, ranking, common != NULL, group_differs_in_safety(group));
        }
    table_print(table, page.out, page.style);
}

static void describe_only_case(GString *text, const struct cases *cases,
                               const struct result_case *item)
{
    if (cases->display->range_score) {
        if (field_is_true(item->run, "time_limited"))
            g_string_append_printf(text, "which the time limit cut to %s, ",
                                   format_brief(field_number(item->run, "last")).text);
        g_string_append_printf(text, "%s took %s", item->series_label,
                               format_estimate(case_median(item, &metric_total_s), "s").text);
        const char *joint = ", at";
        FOR_EACH_COLUMN (column, cases->display->columns) {
            double rate = case_median(item, &METRIC_COLUMN(column)).value;
            if (column->is_rate && !isnan(rate)) {
                g_string_append_printf(text, "%s %s %s", joint, format_brief(rate).text,
                                       column->heading);
                joint = " and";
            }
        }
        g_string_append_c(text, '.');
        return;
    }
    const struct metric *metric = &metric_total_s;
    FOR_EACH_METRIC (each, cases)
        if (metric == &metric_total_s && each->ranks && case_has(item, each))
            metric = each;
    g_autofree char *name = format_metric(metric);
    bool unit_shown = format_shows_unit(metric->unit);
    g_string_append_printf(text, "the %s of %s was %s%s%s.", name, item->series_label,
                           format_estimate(case_median(item, metric), metric->unit).text,
                           unit_shown ? "" : " ", unit_shown ? "" : metric->unit);
}

static const char *name_in(const struct ranking *ranking, size_t place)
{
    return ranking->places[place].item->series_label;
}

/* As "2.00× as fast as ext4". No ratio can be taken with a score of zero. */
static void describe_lead(GString *text, const struct ranking *ranking, size_t place)
{
    struct estimate lead = ranking_lead(ranking, place);
    if (isfinite(lead.value) && lead.value > 0)
        g_string_append_printf(text, "%s as %s as %s", format_estimate(lead, "x").text,
                               metric_is_speed(ranking->metric) ? "fast" : "good",
                               name_in(ranking, place));
    else
        g_string_append_printf(text, "not comparable with %s, since a score is zero",
                               name_in(ranking, place));
}

static bool rests_on_single_runs(const struct ranking *ranking)
{
    size_t rival = ranking_first_unbeaten(ranking);
    return rival && (json_array_size(ranking->places[0].item->scored) < 2 ||
                     json_array_size(ranking->places[rival].item->scored) < 2);
}

static void describe_contest(GString *text, const struct ranking *ranking)
{
    size_t unbeaten = ranking_first_unbeaten(ranking);
    size_t rival = unbeaten ? unbeaten : 1;
    size_t last = ranking->count - 1;
    struct estimate lead = ranking_lead(ranking, rival);
    enum difference difference = stats_difference(ranking->places[rival].against_best);
    bool speed = metric_is_speed(ranking->metric);
    const char *winner = name_in(ranking, 0);

    if (difference == DIFFERENCE_UNKNOWN) {
        g_string_append_printf(text, "%s was ", winner);
        describe_lead(text, ranking, rival);
        if (last > rival)
            describe_lead(g_string_append(text, " and "), ranking, last);
        return;
    }
    if (unbeaten) {
        g_string_append_printf(text, "%s between %s and %s: %s",
                               difference == DIFFERENCE_UNCLEAR ? "there is no clear difference"
                                                                : "the runs are inconclusive",
                               winner, name_in(ranking, rival), format_estimate(lead, "x").text);
    } else {
        g_string_append_printf(text, "%s is %s: ", winner,
                               last > 1 ? (speed ? "the fastest" : "the best")
                                        : (speed ? "faster" : "better"));
        describe_lead(text, ranking, rival);
    }
    if (last > rival && stats_difference(ranking->places[last].against_best) == DIFFERENCE_LOWER) {
        g_string_append_printf(text, "; %s is ", unbeaten ? winner : "it");
        describe_lead(text, ranking, last);
    }
}

static void count_wins(GString *text, const GPtrArray *contests)
{
    json_auto_t *wins = json_object();
    size_t unclear = 0;
    for (size_t i = 0; i < contests->len; i++) {
        const struct ranking *ranking = contests->pdata[i];
        if (ranking_first_unbeaten(ranking) && !rests_on_single_runs(ranking))
            unclear++;
        else
            json_set_count(wins, name_in(ranking, 0),
                           json_get_count(wins, name_in(ranking, 0)) + 1);
    }
    g_string_append_printf(text, "of %u phases", contests->len);
    const char *name;
    const json_t *count;
    json_object_foreach (wins, name, count)
        g_string_append_printf(text, ", %s leads in %d", name, (int)json_integer_value(count));
    if (unclear)
        g_string_append_printf(text, ", %zu %s no clear winner", unclear,
                               unclear == 1 ? "has" : "have");
}

static void describe_contests(GString *text, const GPtrArray *contests, bool name_metrics)
{
    bool single_runs = false;
    if (contests->len > CONTESTS_SPELLED_OUT)
        count_wins(text, contests);
    for (size_t i = 0; i < contests->len; i++) {
        const struct ranking *ranking = contests->pdata[i];
        single_runs |= rests_on_single_runs(ranking);
        if (contests->len > CONTESTS_SPELLED_OUT)
            continue;
        g_autofree char *name = format_metric(ranking->metric);
        if (name_metrics || !metric_is_speed(ranking->metric))
            g_string_append_printf(text, "%s %s, ", i ? ". For" : "for", name);
        describe_contest(text, ranking);
    }
    if (single_runs)
        g_string_append_printf(text,
                               "%s on single runs; --repeat 5 tells a real difference from noise",
                               contests->len > 1 ? ". These results rest" : ", but that rests");
    g_string_append_c(text, '.');
}

/* Speed bought with safety is no like-for-like win. */
static void describe_safety(GString *text, const struct group *group)
{
    json_auto_t *by_loss = json_object();
    FOR_EACH_CASE (item, group)
        if (case_is_scored(item))
            json_array_append_new(json_child_array(by_loss, run_crash_loses(item->run)),
                                  json_text(item->series_label));
    const char *joint = " They are not equally safe: a power cut loses";
    const char *loss;
    const json_t *labels;
    json_object_foreach (by_loss, loss, labels) {
        g_autofree char *names = format_names(labels, NAMES_MAX);
        g_string_append_printf(text, "%s %s with %s", joint, *loss ? loss : "an unknown amount",
                               names);
        joint = ", but";
    }
    g_string_append_c(text, '.');
}

static char *verdict_of(const struct cases *cases)
{
    const struct result_case *example = NULL;
    json_auto_t *unscored = json_array();
    FOR_EACH_CASE (item, cases->headline)
        if (!case_is_scored(item))
            json_array_append_new(unscored, json_text(item->series_label));
        else if (!example)
            example = item;
    if (!example)
        return g_strdup("No run has a score.");

    g_autoptr(GPtrArray) contests = g_ptr_array_new_with_free_func(g_free);
    size_t scores = 0;
    FOR_EACH_METRIC (metric, cases) {
        scores += metric->ranks;
        if (metric->ranks && group_contenders(cases->headline, metric) > 1)
            g_ptr_array_add(contests, ranking_new(cases, cases->headline, metric));
    }
    const char *range = field_text(example->identity, "range");
    GString *text = g_string_new("");
    g_string_printf(text, *range ? "At %s, " : "In %s, ", *range ? range : cases->workload);
    if (contests->len == 0)
        describe_only_case(text, cases, example);
    else
        describe_contests(text, contests, scores > 1);
    if (group_differs_in_safety(cases->headline))
        describe_safety(text, cases->headline);

    g_autofree char *names = format_names(unscored, NAMES_MAX);
    if (*names)
        g_string_append_printf(text, " Left out, for want of a score: %s.", names);
    g_autofree char *caveats = caveats_brief(cases->document);
    g_string_append_printf(text, "%s%s", *caveats ? " " : "", caveats);
    return g_string_free(text, false);
}

void section_verdicts(struct page page, const GPtrArray *workloads)
{
    if (workloads->len == 0)
        page_say(page, "No run has finished.");
    for (size_t i = 0; i < workloads->len; i++) {
        g_autofree char *verdict = verdict_of(workloads->pdata[i]);
        page_say(page, "%s", verdict);
    }
}
