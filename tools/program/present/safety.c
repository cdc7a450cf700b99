/* Tells what power cuts did to each case, and what the speed of an unsafe one would cost. */
#include "tools/program/present/findings.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"

#include <math.h>

#define NAMES_MAX 3

static const char *const headings[] = {[SAFETY_AT_RISK] = "At risk",
                                       [SAFETY_LOSES_COMMITS] = "Loses commits",
                                       [SAFETY_CORRUPTS] = "Corrupts"};

/* 0 if no case was cut. */
static uint64_t fewest_cuts(const struct cases *cases)
{
    uint64_t fewest = 0;
    FOR_EACH_CASE (item, cases)
        if (item->safety.cuts > 0 && (fewest == 0 || item->safety.cuts < fewest))
            fewest = item->safety.cuts;
    return fewest;
}

void section_safety(struct page page, const struct cases *cases)
{
    if (fewest_cuts(cases) == 0)
        return;
    struct table *table = table_new("Power cuts");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "safety", TABLE_LEFT);
    table_column(table, "cuts", TABLE_RIGHT);
    table_column(table, "failed", TABLE_RIGHT);
    table_column(table, "the worst cut lost", TABLE_LEFT);
    for (int acceptable = 1; acceptable >= 0; acceptable--)
        FOR_EACH_CASE (item, cases) {
            if (case_is_acceptable(item) != acceptable)
                continue;
            table_cell(table, "%s", item->label);
            table_cell(table, "%s", safety_name(item->safety.verdict));
            table_cell(table, "%s", format_count(item->safety.cuts).text);
            table_cell(table, "%s", format_count(item->safety.failed_cuts).text);
            table_cell(table, "%s", format_loss(item->safety).text);
        }
    table_print(table, page.out, page.style);
}

/* The best safe case that commits in the same way, or else the best. There must be one. */
static const struct result_case *safe_alternative(const struct ranking *ranking,
                                                  const struct result_case *item)
{
    for (size_t i = 0; i < ranking->safe; i++)
        if (identity_agree(ranking->places[i].item->identity, item->identity, "commit"))
            return ranking->places[i].item;
    return ranking->places->item;
}

/* What the fastest of the cases that share a fault would gain, and what it would cost. */
static json_t *price_of(const struct ranking *ranking, const struct result_case *item)
{
    const struct result_case *safe = safe_alternative(ranking, item);
    struct estimate gain = case_verdict(item, safe, ranking->metric).ratio;
    g_autofree char *ratio = finding_ratio(gain, ranking->metric, safe->series_label);
    return json_sprintf(" %s was %s, %s a power cut can lose %s.", item->series_label, ratio,
                        gain.value > 1 ? "but" : "and", item->crash_loses);
}

/* `faults` has an entry for each verdict and reason. `listed` keeps a series from being told of
 * again for each range. */
static void note_fault(json_t *faults, json_t *listed, const struct ranking *ranking,
                       const struct result_case *item)
{
    json_auto_t *identity = json_pack("[si]", item->series_label, (int)item->safety.verdict);
    if (case_is_acceptable(item) || !field_is_new(listed, identity))
        return;
    json_t *fault = json_child_object(json_child_object(faults, headings[item->safety.verdict]),
                                      item->safety.reason);
    json_array_append_new(json_child_array(fault, "cases"), json_text(item->series_label));
    if (ranking && ranking->safe > 0 && !field(fault, "price"))
        json_object_set_new(fault, "price", price_of(ranking, item));
}

static json_t *collect_faults(const struct cases *cases)
{
    json_t *faults = json_object();
    for (int verdict = SAFETY_CORRUPTS; verdict >= SAFETY_AT_RISK; verdict--)
        json_child_object(faults, headings[verdict]);
    json_auto_t *listed = json_object();
    g_autofree struct ranking *ranking =
        ranking_new(cases, cases->headline, cases_main_metric(cases));
    for (size_t i = ranking->safe; i < ranking->count; i++)
        note_fault(faults, listed, ranking, ranking->places[i].item);
    FOR_EACH_CASE (item, cases)
        note_fault(faults, listed, NULL, item);
    return faults;
}

/* A fault that strikes each cut with the chance p escapes n cuts with the chance (1 - p)^n. */
char *finding_on_cuts(const struct cases *cases)
{
    uint64_t cuts = fewest_cuts(cases);
    if (cuts == 0)
        return g_strdup("");
    bool any_loss = false;
    FOR_EACH_CASE (item, cases)
        any_loss |= case_is_acceptable(item) && item->safety.most_commits_lost > 0;
    double one_in = floor(1 / -expm1(log(0.05) / (double)cuts));
    g_autofree char *missed = one_in < 2
                                  ? g_strdup("even a common fault")
                                  : g_strdup_printf("a fault that strikes less than one cut in %s",
                                                    format_count((uint64_t)one_in).text);
    return g_strdup_printf(
        "%s power cut%s evidence, not proof: %s can escape%s. Cuts test the engine and the "
        "filesystem on a simulated disk, not your drive; `collatzbench plug` tests that.",
        format_count(cuts).text, cuts == 1 ? " is" : "s are", missed,
        any_loss ? ", and a real cut may lose more than the worst of these" : "");
}

json_t *findings_on_safety(const struct cases *cases)
{
    json_t *sentences = json_array();
    json_auto_t *faults = collect_faults(cases);
    const char *heading, *reason;
    json_t *reasons, *fault;
    json_object_foreach (faults, heading, reasons)
        json_object_foreach (reasons, reason, fault) {
            g_autofree char *names = format_names(field(fault, "cases"), NAMES_MAX);
            json_array_append_new(sentences, json_sprintf("%s (%s): %s%s", heading, names, reason,
                                                          field_text(fault, "price")));
        }
    return sentences;
}
