/* The rankings as tables: whole, and cut down for a screen. */
#include "tools/program/present/findings.h"

#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"

#include <math.h>

/* Of each group by each metric that ranks. */
static GPtrArray *all_rankings(const struct cases *cases)
{
    GPtrArray *rankings = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_GROUP (group, cases)
        FOR_EACH_METRIC (metric, cases)
            if (metric->ranks && group_contenders(group, metric) > 0)
                g_ptr_array_add(rankings, ranking_new(cases, group, metric));
    return rankings;
}

static bool has_intervals(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking->count; place++)
        if (!isnan(ranking->places[place].against_best.low))
            return true;
    return false;
}

static char *score_heading(const struct cases *cases)
{
    const struct metric *common = common_metric(cases);
    return common ? format_heading(common->name, common->unit) : g_strdup("score");
}

/* What the heading of the scores leaves unsaid of a metric. */
static char *contest_name(const struct cases *cases, const struct metric *metric)
{
    g_autofree char *name = format_metric(metric);
    return common_metric(cases) ? g_strdup(metric->phase) : format_heading(name, metric->unit);
}

static struct table *ranking_table(const struct cases *cases)
{
    g_autofree char *heading = score_heading(cases);
    struct table *table = table_new(NULL);
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "place", TABLE_RIGHT);
    table_column(table, "runs", TABLE_RIGHT);
    table_column(table, heading, TABLE_RIGHT);
    table_column(table, "against the best", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);
    table_column(table, "safety", TABLE_LEFT);
    table_column(table, "a power cut loses", TABLE_LEFT);
    return table;
}

/* The first `most` contenders, and below them a third as many of the cases that are not safe. */
static size_t ranking_rows(struct table *table, const struct cases *cases,
                           const struct ranking *ranking, size_t most)
{
    const struct metric *metric = ranking->metric;
    g_autofree char *name = contest_name(cases, metric);
    bool any_tested = false, losses_differ = false;
    for (const struct place *place = ranking->places; place < ranking->places + ranking->count;
         place++) {
        any_tested |= place->item->safety.verdict != SAFETY_UNTESTED;
        losses_differ |= !g_str_equal(place->item->crash_loses, ranking->places->item->crash_loses);
    }
    size_t contenders = ranking_contenders(ranking), shown = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct place *place = &ranking->places[i];
        if (i < contenders ? i >= most : i - contenders >= most / 3)
            continue;
        shown++;
        table_cell(table, "%s%s%s", name, *name ? ": " : "", place->item->label);
        table_cell(table, "%s", i < ranking->safe ? format_count(i + 1).text : "–");
        table_cell(table, "%zu", json_array_size(place->item->scored));
        table_cell(table, "%s", format_estimate(place->score, metric->unit).text);
        table_cell(table, "%s", format_estimate(place->against_best, "x").text);
        table_cell(table, "%s", format_verdict(cases, place->verdict, metric).text);
        table_cell(table, "%s", any_tested ? safety_name(place->item->safety.verdict) : "");
        table_cell(table, "%s", losses_differ && most == SIZE_MAX ? place->item->crash_loses : "");
    }
    return shown;
}

void section_ranking(struct page page, const struct cases *cases)
{
    struct table *table = ranking_table(cases);
    table_title(table, "Ranking, with 95%% intervals%s",
                cases->standard.comparisons > 1 ? "; those of the ratios hold all at once" : "");
    g_autoptr(GPtrArray) rankings = all_rankings(cases);
    for (size_t i = 0; i < rankings->len; i++)
        if (has_intervals(rankings->pdata[i]))
            ranking_rows(table, cases, rankings->pdata[i], SIZE_MAX);
    table_print(table, page.out, page.style);
}

static void leader_row(struct table *table, const struct cases *cases,
                       const struct ranking *ranking)
{
    const struct place *first = ranking->places;
    size_t unsettled = ranking_first_unsettled(ranking), unbeaten = ranking_first_unbeaten(ranking);
    size_t rival = unsettled ? unsettled : unbeaten ? unbeaten : ranking_contenders(ranking) > 1;
    const char *range = cases->group_count > 1 ? field_text(first->item->identity, "range") : "";
    g_autofree char *name = contest_name(cases, ranking->metric);
    struct verdict verdict = ranking->places[rival].verdict;
    verdict.kind = verdict.kind == VERDICT_SLOWER ? VERDICT_FASTER : verdict.kind;

    table_cell(table, "%s%s%s", range, *range && *name ? " " : "", name);
    table_cell(table, "%s%s", cases->count > cases->group_count ? first->item->series_label : "",
               ranking->safe ? "" : " (not safe)");
    table_cell(table, "%s", format_quantity(first->score.value, ranking->metric->unit).text);
    table_cell(table, "%s", rival ? ranking->places[rival].item->series_label : "");
    table_cell(table, "%s", rival ? format_estimate(ranking_lead(ranking, rival), "x").text : "");
    table_cell(table, "%s", format_verdict(cases, verdict, ranking->metric).text);
}

static struct table *leaders_table(const struct cases *cases, const GPtrArray *rankings,
                                   size_t most)
{
    g_autofree char *heading = score_heading(cases);
    struct table *table = table_new(NULL);
    table_column(table, cases->group_count > 1 ? "range" : "phase", TABLE_LEFT);
    table_column(table, "first", TABLE_LEFT);
    table_column(table, heading, TABLE_RIGHT);
    table_column(table, "against", TABLE_LEFT);
    table_column(table, "times as good", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);
    size_t shown = MIN(most, rankings->len);
    for (size_t i = rankings->len - shown; i < rankings->len; i++)
        leader_row(table, cases, rankings->pdata[i]);
    if (shown < rankings->len)
        table_title(table, "%s: the last %zu of %u rankings", cases->workload, shown,
                    rankings->len);
    else
        table_title(table, "%s", cases->workload);
    return table;
}

void section_standings(struct page page, const struct cases *cases, size_t most)
{
    g_autoptr(GPtrArray) rankings = all_rankings(cases);
    if (rankings->len != 1) {
        table_print(leaders_table(cases, rankings, most), page.out, page.style);
        return;
    }
    const struct ranking *ranking = rankings->pdata[0];
    struct table *table = ranking_table(cases);
    size_t shown = ranking_rows(table, cases, ranking, most);
    const char *intervals = has_intervals(ranking) ? ", with 95% intervals" : "";
    if (shown < ranking->count)
        table_title(table, "Ranking%s: %zu of %zu cases", intervals, shown, ranking->count);
    else
        table_title(table, "Ranking%s", intervals);
    table_print(table, page.out, page.style);
}
