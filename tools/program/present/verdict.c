/* Says in a sentence which case won, claiming no more than the repeats show. */
#include "tools/program/present/findings.h"

#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

#define CONTESTS_SPELLED_OUT 3 /* with more phases, the verdict only counts wins */
#define NAMES_MAX 3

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

/* No ratio can be taken with a score of zero. */
char *finding_ratio(struct estimate ratio, const struct metric *metric, const char *other)
{
    if (!isfinite(ratio.value) || ratio.value <= 0)
        return g_strdup_printf("not comparable with %s, since a score is zero", other);
    return g_strdup_printf("%s as %s as %s", format_estimate(ratio, "x").text,
                           metric_is_speed(metric) ? "fast" : "good", other);
}

static void describe_lead(GString *text, const struct ranking *ranking, size_t place)
{
    g_autofree char *lead =
        finding_ratio(ranking_lead(ranking, place), ranking->metric, name_in(ranking, place));
    g_string_append(text, lead);
}

static bool rests_on_single_runs(const struct ranking *ranking)
{
    size_t rival = ranking_first_unbeaten(ranking);
    return rival && isnan(ranking->places[rival].against_best.low) &&
           (json_array_size(ranking->places[0].item->scored) < 2 ||
            json_array_size(ranking->places[rival].item->scored) < 2);
}

static char *names_of(const struct ranking *ranking, enum verdict_kind kind)
{
    json_auto_t *names = json_array();
    for (size_t place = 1; place < ranking_contenders(ranking); place++)
        if (ranking->places[place].verdict.kind == kind)
            json_array_append_new(names, json_text(name_in(ranking, place)));
    return format_names(names, NAMES_MAX);
}

static void describe_remedy(GString *text, const struct cases *cases, struct verdict verdict)
{
    double rounds = cases_rounds_to_settle(cases, verdict);
    if (isnan(rounds))
        g_string_append(text, "only repeats can tell");
    else if (isinf(rounds))
        g_string_append(text, "the runs are too noisy for more of them to settle it");
    else
        g_string_append_printf(text, "about %.0f more repeat%s (%s) should settle it", rounds,
                               rounds == 1 ? "" : "s",
                               format_roughly(cases_seconds_to_settle(cases, verdict)).text);
}

static void describe_contest(GString *text, const struct ranking *ranking)
{
    const struct cases *cases = ranking->places->item->cases;
    size_t unsettled = ranking_first_unsettled(ranking), unbeaten = ranking_first_unbeaten(ranking);
    size_t rival = unsettled ? unsettled : unbeaten ? unbeaten : 1;
    size_t last = ranking_contenders(ranking) - 1;
    struct verdict verdict = ranking->places[rival].verdict;
    struct formatted lead = format_estimate(ranking_lead(ranking, rival), "x");
    bool speed = metric_is_speed(ranking->metric);
    const char *winner = name_in(ranking, 0);

    if (isnan(verdict.ratio.low)) {
        g_string_append_printf(text, "%s was ", winner);
        describe_lead(text, ranking, rival);
        if (last > rival)
            describe_lead(g_string_append(text, " and "), ranking, last);
        return;
    }
    if (unsettled) {
        g_string_append_printf(text, "it is unsettled between %s and %s: %s, and ", winner,
                               name_in(ranking, rival), lead.text);
        describe_remedy(text, cases, verdict);
    } else if (unbeaten) {
        g_autofree char *equals = names_of(ranking, VERDICT_EQUAL);
        g_string_append_printf(text, "%s and %s are %s", winner, equals,
                               format_verdict(cases, verdict, ranking->metric).text);
    } else {
        g_string_append_printf(text, "%s is %s: ", winner,
                               last > 1 ? (speed ? "the fastest" : "the best")
                                        : (speed ? "faster" : "better"));
        describe_lead(text, ranking, rival);
    }
    if (last > rival && ranking->places[last].verdict.kind == VERDICT_SLOWER) {
        g_string_append_printf(text, "; %s is ", unbeaten ? winner : "it");
        describe_lead(text, ranking, last);
    }
}

static void count_wins(GString *text, const GPtrArray *contests)
{
    json_auto_t *wins = json_object();
    size_t unsettled = 0, equal = 0;
    for (size_t i = 0; i < contests->len; i++) {
        const struct ranking *ranking = contests->pdata[i];
        if (ranking_first_unsettled(ranking) && !rests_on_single_runs(ranking))
            unsettled++;
        else if (ranking_first_unbeaten(ranking) && !rests_on_single_runs(ranking))
            equal++;
        else
            json_set_count(wins, name_in(ranking, 0),
                           json_get_count(wins, name_in(ranking, 0)) + 1);
    }
    g_string_append_printf(text, "of %u phases", contests->len);
    const char *name;
    const json_t *count;
    json_object_foreach (wins, name, count)
        g_string_append_printf(text, ", %s leads in %d", name, (int)json_integer_value(count));
    if (equal)
        g_string_append_printf(text, ", the best are equal in %zu", equal);
    if (unsettled)
        g_string_append_printf(text, ", %zu %s unsettled", unsettled,
                               unsettled == 1 ? "is" : "are");
}

static void describe_contests(GString *text, const struct cases *cases, const GPtrArray *contests)
{
    size_t scores = 0;
    FOR_EACH_METRIC (metric, cases)
        scores += metric->ranks;
    bool single_runs = false;
    if (contests->len > CONTESTS_SPELLED_OUT)
        count_wins(text, contests);
    for (size_t i = 0; i < contests->len; i++) {
        const struct ranking *ranking = contests->pdata[i];
        single_runs |= rests_on_single_runs(ranking);
        if (contests->len > CONTESTS_SPELLED_OUT)
            continue;
        g_autofree char *name = format_metric(ranking->metric);
        if (scores > 1 || !metric_is_speed(ranking->metric))
            g_string_append_printf(text, "%s %s, ", i ? ". For" : "for", name);
        describe_contest(text, ranking);
    }
    if (single_runs)
        g_string_append_printf(
            text, "%s on single runs; --repeat 5 tells a real difference from noise, in about %s",
            contests->len > 1 ? ". These results rest" : ", but that rests",
            format_roughly(5 * cases->round_s).text);
    g_string_append_c(text, '.');
}

/* Speed bought with a weaker promise is no like-for-like win. */
static void describe_promises(GString *text, const struct group *group)
{
    json_auto_t *by_loss = json_object();
    FOR_EACH_CASE (item, group)
        if (case_is_scored(item) && case_is_acceptable(item))
            json_array_append_new(json_child_array(by_loss, item->crash_loses),
                                  json_text(item->series_label));
    if (json_object_size(by_loss) < 2)
        return;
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

/* The rankings of the headline's group in which safe cases contend; or those in which none is safe.
 */
static GPtrArray *contests_of(const struct cases *cases, bool safe)
{
    GPtrArray *contests = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_METRIC (metric, cases) {
        g_autofree struct ranking *ranking =
            metric->ranks ? ranking_new(cases, cases->headline, metric) : NULL;
        if (ranking && ranking_contenders(ranking) > 1 && (ranking->safe > 0) == safe)
            g_ptr_array_add(contests, g_steal_pointer(&ranking));
    }
    return contests;
}

char *finding_choice(const struct cases *cases)
{
    const struct result_case *example = NULL;
    size_t scored = 0, safe = 0;
    json_auto_t *unscored = json_array();
    FOR_EACH_CASE (item, cases->headline) {
        if (!case_is_scored(item)) {
            json_array_append_new(unscored, json_text(item->series_label));
            continue;
        }
        if (!example || (safe == 0 && case_is_acceptable(item)))
            example = item;
        scored++;
        safe += case_is_acceptable(item);
    }
    if (!example)
        return g_strdup("No run has a score.");

    g_autoptr(GPtrArray) contests = contests_of(cases, true);
    const char *range = field_text(example->identity, "range");
    GString *text = g_string_new("");
    g_string_printf(text, *range ? "At %s, " : "In %s, ", *range ? range : cases->workload);
    if (safe == 0 && scored > 1)
        g_string_append(text, "no case can be recommended: each is unsafe or at risk.");
    else if (contests->len == 0)
        describe_only_case(text, cases, example);
    else
        describe_contests(text, cases, contests);
    describe_promises(text, cases->headline);
    if (safe == 0 && scored == 1)
        g_string_append(text, " It cannot be trusted with a power cut.");
    else if (safe > 0 && safe < scored)
        g_string_append_printf(text, " This leaves out %zu case%s unsafe or at risk.",
                               scored - safe, scored - safe == 1 ? " that is" : "s that are");

    g_autofree char *names = format_names(unscored, NAMES_MAX);
    if (*names)
        g_string_append_printf(text, " Left out, for want of a score: %s.", names);
    g_autofree char *caveats = caveats_brief(cases->document);
    g_string_append_printf(text, "%s%s", *caveats ? " " : "", caveats);
    return g_string_free(text, false);
}

json_t *findings_unsettled(const struct cases *cases)
{
    json_t *sentences = json_array();
    g_autoptr(GPtrArray) contests = contests_of(cases, true);
    for (size_t i = 0; i < contests->len; i++) {
        const struct ranking *ranking = contests->pdata[i];
        struct verdict hardest = {.more = -1};
        for (size_t place = 1; place < ranking->safe; place++)
            if (!isnan(hardest.more) && !(ranking->places[place].verdict.more <= hardest.more))
                hardest = ranking->places[place].verdict;
        if (!ranking_first_unsettled(ranking))
            continue;
        g_autofree char *score = format_metric(ranking->metric);
        g_autofree char *rivals = names_of(ranking, VERDICT_UNSETTLED);
        g_autoptr(GString) remedy = g_string_new("");
        describe_remedy(remedy, cases, hardest);
        json_array_append_new(sentences,
                              json_sprintf("In %s, %s is not yet told from %s: %s.", score,
                                           name_in(ranking, 0), rivals, remedy->str));
    }
    return sentences;
}

void section_verdict(struct page page, const struct cases *cases, size_t most)
{
    g_autofree char *choice = finding_choice(cases);
    page_say(page, "%s", choice);
    json_auto_t *faults = findings_on_safety(cases);
    page_say_list(page, faults, most);
    g_autofree char *limits = finding_on_cuts(cases);
    if (*limits)
        page_say(page, "%s", limits);

    g_autoptr(GPtrArray) unsafe = contests_of(cases, false);
    g_autoptr(GString) text = g_string_new("Safety aside, ");
    describe_contests(text, cases, unsafe);
    if (unsafe->len > 0)
        page_say(page, "%s", text->str);
}

void section_verdicts(struct page page, const GPtrArray *workloads)
{
    if (workloads->len == 0)
        page_say(page, "No run has finished.");
    for (size_t i = 0; i < workloads->len; i++)
        section_verdict(page, workloads->pdata[i], SIZE_MAX);
}
