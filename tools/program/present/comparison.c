/* Compares two results case by case. */
#include "tools/program/present/comparison.h"

#include "tools/program/present/findings.h"
#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"
#include "tools/program/results/pairing.h"
#include "tools/program/results/results.h"
#include "workloads/support/json.h"

#include <math.h>

struct comparison {
    json_t *result;
    json_t *differences; /* by a key of their own, so that each is listed once */
    double least_speed;  /* of B against A, below which it has regressed; NaN without a threshold */
};

static bool has_failed_run(const struct result_case *item)
{
    size_t index;
    const json_t *run;
    json_array_foreach (item->runs, index, run)
        if (field_is(run, "status", "failed"))
            return true;
    return false;
}

/* A single run cannot show noise, so it is taken at its word. So is a case that no longer runs. */
static void judge(json_t *row, struct estimate speedup, const struct result_case *b,
                  const struct metric *metric, double least_speed)
{
    enum difference difference = stats_difference(speedup);
    bool judged = !isnan(least_speed);
    bool regression =
        judged && (!case_has(b, metric) ||
                   (speedup.value < least_speed &&
                    (difference == DIFFERENCE_LOWER || difference == DIFFERENCE_UNKNOWN)));
    bool inconclusive = judged ? !regression && (!(speedup.low >= least_speed) || has_failed_run(b))
                               : difference == DIFFERENCE_INCONCLUSIVE;

    const char *verdict = format_difference(speedup, metric_is_speed(metric));
    if (difference == DIFFERENCE_UNKNOWN)
        verdict = case_has(b, metric) ? "too few repeats to tell" : "no score in B";
    json_set_text(row, "verdict", verdict);
    json_set_bool(row, "regression", regression);
    json_set_bool(row, "inconclusive", inconclusive);
}

/* A gain that B owes to a risk is none. */
static void add_outcome(json_t *row, struct verdict verdict, const struct result_case *a,
                        const struct result_case *b)
{
    json_set_text(row, "outcome", case_is_acceptable(b) ? verdict_name(verdict.kind) : "unsafe");
    if (verdict.kind == VERDICT_UNSETTLED)
        json_set_real(row, "more_repeats", cases_rounds_to_settle(b->cases, verdict));
    json_object_set_new(row, "safety",
                        json_pack("{ssss}", "a", safety_name(a->safety.verdict), "b",
                                  safety_name(b->safety.verdict)));
    if (*a->crash_loses && *b->crash_loses && !g_str_equal(a->crash_loses, b->crash_loses))
        json_object_set_new(row, "crash_loses",
                            json_pack("{ssss}", "a", a->crash_loses, "b", b->crash_loses));
}

static void add_row(const struct comparison *comparison, const struct result_case *a,
                    const struct result_case *b, const struct metric *metric)
{
    struct standard standard = {.comparisons = 1, .margin = VERDICT_MARGIN, .apart = true};
    struct verdict verdict = case_verdict_by(b, a, metric, standard);
    struct estimate speedup = verdict.ratio;
    json_t *row = json_object();
    json_set_text(row, "workload", field_text(a->run, "workload"));
    json_set_text(row, "case", a->label);
    json_set_text(row, "phase", metric->phase);
    json_set_text(row, "metric", metric->name);
    json_set_text(row, "unit", metric->unit);
    json_object_set_new(row, "a", estimate_to_json(case_median(a, metric)));
    json_object_set_new(row, "b", estimate_to_json(case_median(b, metric)));
    json_object_set_new(row, "ratio", estimate_to_json(speedup));
    judge(row, speedup, b, metric, comparison->least_speed);
    add_outcome(row, verdict, a, b);
    json_array_append_new(field(comparison->result, "cases"), row);
}

static void list(const struct comparison *comparison, const char *name,
                 const struct result_case *item)
{
    json_array_append_new(field(comparison->result, name), json_text(item->label));
}

static const struct cases *same_workload(const GPtrArray *workloads, const struct cases *cases)
{
    for (size_t i = 0; i < workloads->len; i++)
        if (g_str_equal(((const struct cases *)workloads->pdata[i])->workload, cases->workload))
            return workloads->pdata[i];
    return NULL;
}

static void compare_workload(const struct comparison *comparison, const struct cases *a,
                             const struct cases *b)
{
    g_autofree const struct result_case **partners = pairing_partners(a, b);
    FOR_EACH_CASE (item, a) {
        const struct result_case *partner = partners[item - a->items];
        if (!partner) {
            list(comparison, "only_in_a", item);
            continue;
        }
        if (!case_is_scored(item))
            list(comparison, "no_score_in_a", item);
        FOR_EACH_METRIC (metric, a)
            if (metric->ranks && case_has(item, metric))
                add_row(comparison, item, partner, metric);
        pairing_add_differences(comparison->differences, a, item, b, partner);
    }
}

static void list_new_cases(const struct comparison *comparison, const struct cases *b,
                           const struct cases *a)
{
    g_autofree const struct result_case **partners = pairing_partners(b, a);
    FOR_EACH_CASE (item, b)
        if (!partners[item - b->items])
            list(comparison, "only_in_b", item);
}

/* What `report` would say of that side alone. `side` is "a" or "b". */
static void add_side(json_t *result, const char *side, const struct compared *compared)
{
    json_t *notes = notes_on_document(compared->document);
    for (size_t i = 0; i < compared->workloads->len; i++) {
        json_auto_t *more = notes_on_cases(compared->workloads->pdata[i]);
        json_auto_t *faults = findings_on_safety(compared->workloads->pdata[i]);
        json_array_extend(notes, more);
        json_array_extend(notes, faults);
    }
    json_object_set_new(json_child_object(result, "notes"), side, notes);

    json_t *not_run = json_child_array(json_child_object(result, "not_run"), side);
    json_auto_t *unfinished = caveats_unfinished(compared->document);
    for (size_t i = 0; i < json_array_size(unfinished); i++)
        json_array_extend(not_run, field(json_array_get(unfinished, i), "not_run"));
}

json_t *comparison_new(const struct compared *a, const struct compared *b, double threshold_percent)
{
    json_t *result = json_pack("{s:i, s:o, s:o, s:[], s:[], s:[], s:[], s:[]}", "schema",
                               RESULTS_SCHEMA, "a", json_text(a->path), "b", json_text(b->path),
                               "cases", "differences", "only_in_a", "only_in_b", "no_score_in_a");
    json_auto_t *differences = json_object();
    struct comparison comparison = {result, differences, 1 - threshold_percent / 100};
    for (size_t i = 0; i < a->workloads->len; i++)
        compare_workload(&comparison, a->workloads->pdata[i],
                         same_workload(b->workloads, a->workloads->pdata[i]));
    for (size_t i = 0; i < b->workloads->len; i++)
        list_new_cases(&comparison, b->workloads->pdata[i],
                       same_workload(a->workloads, b->workloads->pdata[i]));

    const char *key;
    json_t *difference;
    json_object_foreach (differences, key, difference)
        json_array_append(field(result, "differences"), difference);
    add_side(result, "a", a);
    add_side(result, "b", b);
    return result;
}
