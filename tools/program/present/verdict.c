/* Ranks the cases and says in a sentence which one won, claiming no more than the repeats show. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONTESTS_SPELLED_OUT 3 /* with more phases, the verdict only counts wins */

/* The cases of one group that have a metric, the best first. */
struct ranking {
    const struct metric *metric;
    const struct result_case **places;
    size_t count;
};

bool metric_is_speed(const struct metric *metric)
{
    return !metric->lower_is_better || strcmp(metric->unit, "s") == 0;
}

static double merit(const struct result_case *item, const struct metric *metric)
{
    double median = case_median(item, metric).value;
    return metric->lower_is_better ? -median : median;
}

static struct ranking rank_group(const struct cases *cases, size_t group,
                                 const struct metric *metric)
{
    struct ranking ranking = {
        metric, memory_allocate(cases->count + 1, sizeof(const struct result_case *)), 0};
    FOR_EACH_CASE (item, cases) {
        if (item->group != group || !case_has(item, metric))
            continue;
        size_t place = ranking.count++;
        for (; place > 0 && merit(item, metric) > merit(ranking.places[place - 1], metric); place--)
            ranking.places[place] = ranking.places[place - 1];
        ranking.places[place] = item;
    }
    return ranking;
}

static struct estimate lead_over(const struct ranking *ranking, size_t place)
{
    return case_speedup(ranking->places[0], ranking->places[place], ranking->metric);
}

/* The best case that the winner does not clearly beat, or 0 if it beats them all. */
static size_t first_unbeaten(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking->count; place++)
        if (stats_difference(lead_over(ranking, place)) != DIFFERENCE_HIGHER)
            return place;
    return 0;
}

static void ranking_rows(struct table *table, const struct ranking *ranking)
{
    const struct metric *metric = ranking->metric;
    for (size_t place = 0; place < ranking->count; place++) {
        const struct result_case *item = ranking->places[place];
        struct estimate ratio = place == 0 ? (struct estimate){1, NAN, NAN}
                                           : case_speedup(item, ranking->places[0], metric);
        table_cell(table, "%s%s%s", metric->phase, *metric->phase ? ": " : "", item->label);
        table_cell(table, "%zu", place + 1);
        table_cell(table, "%zu", json_array_size(item->scored));
        table_cell(table, "%s", format_estimate(case_median(item, metric), metric->unit).text);
        table_cell(table, "%s", format_estimate(ratio, "x").text);
        table_cell(table, "%s", format_difference(ratio, metric_is_speed(metric)));
    }
}

void section_ranking(struct page page, const struct cases *cases)
{
    const char *heading = NULL;
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks)
            heading = !heading || strcmp(heading, metric->name) == 0 ? metric->name : "score";

    struct table *table = table_new("Ranking, with 95% intervals");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "place", TABLE_RIGHT);
    table_column(table, "runs", TABLE_RIGHT);
    table_column(table, heading ? heading : "score", TABLE_RIGHT);
    table_column(table, "against the best", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);

    size_t groups = cases->count ? cases->items[cases->count - 1].group + 1 : 0;
    for (size_t group = 0; group < groups; group++)
        FOR_EACH_METRIC (metric, cases) {
            struct ranking ranking = rank_group(cases, group, metric);
            bool has_intervals = false;
            for (size_t place = 1; place < ranking.count; place++)
                has_intervals = has_intervals || !isnan(lead_over(&ranking, place).low);
            if (metric->ranks && has_intervals)
                ranking_rows(table, &ranking);
            free((void *)ranking.places);
        }
    table_print(table, page.out, page.style);
}

static void describe_only_case(char **text, const struct ranking *ranking)
{
    const struct result_case *item = ranking->places[0];
    const struct metric *metric = ranking->metric;
    if (run_is_collatz(item->run))
        text_append(text, "%s took %s, at %s reads/s and %s updates/s.", item->series_label,
                    format_estimate(case_median(item, &metric_total_s), "s").text,
                    format_brief(field_number(item->run, "reads_per_s")).text,
                    format_brief(field_number(item->run, "updates_per_s")).text);
    else
        text_append(text, "the %s%s%s of %s was %s%s%s.", metric->phase, *metric->phase ? " " : "",
                    metric->name, item->series_label,
                    format_estimate(case_median(item, metric), metric->unit).text,
                    format_shows_unit(metric->unit) ? "" : " ",
                    format_shows_unit(metric->unit) ? "" : metric->unit);
}

/* Returns whether it rests on a single run. */
static bool describe_contest(char **text, const struct ranking *ranking)
{
    size_t unbeaten = first_unbeaten(ranking);
    size_t rival = unbeaten ? unbeaten : 1;
    size_t last = ranking->count - 1;
    struct estimate lead = lead_over(ranking, rival);
    const char *winner_name = ranking->places[0]->series_label;
    const char *rival_name = ranking->places[rival]->series_label;
    bool speed = metric_is_speed(ranking->metric);
    const char *as_good = speed ? "as fast as" : "as good as";

    if (stats_difference(lead) == DIFFERENCE_UNKNOWN) {
        text_append(text, "%s was %s %s %s", winner_name, format_estimate(lead, "x").text, as_good,
                    rival_name);
        if (last > rival)
            text_append(text, " and %s %s %s", format_estimate(lead_over(ranking, last), "x").text,
                        as_good, ranking->places[last]->series_label);
        return true;
    }
    if (unbeaten)
        text_append(text, "there is no clear difference between %s and %s: %s", winner_name,
                    rival_name, format_estimate(lead, "x").text);
    else
        text_append(text, "%s is %s: %s %s %s", winner_name,
                    last > 1 ? (speed ? "the fastest" : "the best") : (speed ? "faster" : "better"),
                    format_estimate(lead, "x").text, as_good, rival_name);

    struct estimate widest = lead_over(ranking, last);
    if (last > rival && stats_difference(widest) == DIFFERENCE_HIGHER)
        text_append(text, "; %s is %s %s %s", unbeaten ? winner_name : "it",
                    format_estimate(widest, "x").text, as_good,
                    ranking->places[last]->series_label);
    return false;
}

/* With several phases, counts who won how many. Returns as describe_contest does. */
static bool count_wins(char **text, const struct cases *cases, size_t phases)
{
    size_t *wins = memory_allocate(cases->count, sizeof *wins);
    size_t unclear = 0;
    bool single_runs = false;
    FOR_EACH_METRIC (metric, cases) {
        struct ranking ranking = rank_group(cases, cases->headline, metric);
        if (metric->ranks && ranking.count > 1) {
            size_t unbeaten = first_unbeaten(&ranking);
            bool unknown = unbeaten && isnan(lead_over(&ranking, unbeaten).low);
            single_runs = single_runs || unknown;
            if (unbeaten && !unknown)
                unclear++;
            else
                wins[ranking.places[0] - cases->items]++;
        }
        free((void *)ranking.places);
    }

    text_append(text, "of %zu phases", phases);
    for (size_t i = 0; i < cases->count; i++)
        if (wins[i])
            text_append(text, ", %s leads in %zu", cases->items[i].series_label, wins[i]);
    if (unclear)
        text_append(text, ", %zu show%s no clear difference at the top", unclear,
                    unclear == 1 ? "s" : "");
    free(wins);
    return single_runs;
}

static void describe_contests(char **text, const struct cases *cases, size_t contests)
{
    bool single_runs = contests > CONTESTS_SPELLED_OUT && count_wins(text, cases, contests);
    size_t told = 0;
    FOR_EACH_METRIC (metric, cases) {
        struct ranking ranking = rank_group(cases, cases->headline, metric);
        if (contests <= CONTESTS_SPELLED_OUT && metric->ranks && ranking.count > 1) {
            if (contests > 1 || !metric_is_speed(metric))
                text_append(text, "%s %s%s%s, ", told++ ? ". For" : "for", metric->phase,
                            *metric->phase ? " " : "", metric->name);
            single_runs = describe_contest(text, &ranking) || single_runs;
        }
        free((void *)ranking.places);
    }
    text_append(
        text, "%s",
        single_runs
            ? ", but that rests on single runs; --repeat 5 tells a real difference from noise."
            : ".");
}

char *verdict_of(const struct cases *cases)
{
    struct ranking chosen = {0};
    size_t contests = 0;
    FOR_EACH_METRIC (metric, cases) {
        struct ranking ranking = rank_group(cases, cases->headline, metric);
        contests += metric->ranks && ranking.count > 1;
        if (metric->ranks && ranking.count > chosen.count) {
            free((void *)chosen.places);
            chosen = ranking;
        } else {
            free((void *)ranking.places);
        }
    }
    if (chosen.count == 0)
        return text_copy("No run has a score.");

    const struct result_case *winner = chosen.places[0];
    const char *range = field_text(winner->identity, "range");
    char *text = *range ? text_format("At %s, ", range)
                        : text_format("In %s, ", field_text(winner->run, "workload"));
    if (chosen.count == 1 && field_is_true(winner->run, "time_limited"))
        text_append(&text, "which the time limit cut to %s, ",
                    format_brief(field_number(winner->run, "last")).text);
    if (chosen.count == 1)
        describe_only_case(&text, &chosen);
    else
        describe_contests(&text, cases, contests);
    free((void *)chosen.places);
    return text;
}
