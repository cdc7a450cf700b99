/* Writes summary.csv. docs/results.md says what its columns hold. */
#include "tools/program/present/summary.h"

#include "tools/program/cli/command.h"
#include "tools/program/present/format.h"
#include "tools/program/present/output.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/csv.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

#define SUMMARY_SCHEMA 1
#define SUMMARY_SIGNATURE "schema,date,host,kernel,version,commit,workload,case,"

static const char *const columns[] = {
    "schema",
    "date",
    "host",
    "kernel",
    "version",
    "commit",
    "workload",
    "case",
    "engine",
    "filesystem",
    "runs",
    "score",
    "unit",
    "median",
    "low",
    "high",
    "against_best",
    "verdict",
    "other_scores",
    "crash_loses",
    "warnings",
    "caveats",
    "outcome",
    "margin_percent",
    "settle_s",
    "safety",
    "cuts",
    "failed_cuts",
    "most_commits_lost",
    "safety_reason",
    NULL,
};

/* `run` may be NULL. */
static json_t *add_row(json_t *rows, const json_t *document, const json_t *run, const char *label)
{
    static const char *const origins[][2] = {{"date", "started"},
                                             {"host", "machine.hostname"},
                                             {"kernel", "machine.kernel"},
                                             {"version", "version"},
                                             {"commit", "commit"}};
    json_t *row =
        json_pack("{s:i, s:o, s:i}", "schema", SUMMARY_SCHEMA, "case", json_text(label), "runs", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
        json_object_set(row, origins[i][0], field_inherited(document, run, origins[i][1]));
    json_array_append_new(rows, row);
    return row;
}

static void add_case(json_t *rows, const struct cases *cases, const struct result_case *item)
{
    json_t *row = add_row(rows, cases->document, item->run, item->label);
    json_set_text(row, "workload", cases->workload);
    json_object_set(row, "engine", field(item->run, "engine"));
    json_object_set(row, "filesystem", field(item->identity, "fs"));
    json_set_count(row, "runs", json_array_size(item->scored));
    json_set_text(row, "verdict", unscored_reason(item));
    json_set_text(row, "crash_loses", item->crash_loses);
    json_set_text(row, "safety", safety_name(item->safety.verdict));
    json_set_count(row, "cuts", item->safety.cuts);
    json_set_count(row, "failed_cuts", item->safety.failed_cuts);
    json_set_real(row, "most_commits_lost", item->safety.most_commits_lost);
    json_set_text(row, "safety_reason", item->safety.reason);

    json_auto_t *codes = json_array();
    json_auto_t *seen = json_object();
    size_t index;
    const json_t *run;
    json_array_foreach (item->runs, index, run) {
        const json_t *warnings = field(run, "warnings");
        if (!field_is(run, "status", "ok") && field_is_new(seen, field(run, "status")))
            json_array_append(codes, field(run, "status"));
        for (size_t i = 0; i < json_array_size(warnings); i++) {
            json_t *code = field(json_array_get(warnings, i), "code");
            if (code && field_is_new(seen, code))
                json_array_append(codes, code);
        }
    }
    g_autofree char *warnings = format_names(codes, SIZE_MAX);
    json_set_text(row, "warnings", warnings);
}

/* A case that is not safe is no rival for one that is. */
static bool has_rival(const struct ranking *ranking, size_t place)
{
    return place > 0 || ranking_contenders(ranking) > 1;
}

/* The first of several is judged by its closest rival, and every other by the first. */
static struct verdict verdict_at(const struct ranking *ranking, size_t place)
{
    size_t unsettled = ranking_first_unsettled(ranking);
    size_t rival = place ? place : unsettled ? unsettled : ranking_first_unbeaten(ranking);
    return rival ? ranking->places[rival].verdict
                 : (struct verdict){VERDICT_FASTER, {1, NAN, NAN}, 0};
}

static const char *verdict_on(const struct ranking *ranking, size_t place)
{
    bool speed = metric_is_speed(ranking->metric);
    struct verdict verdict = verdict_at(ranking, place);
    if (!has_rival(ranking, place))
        return "no rival";
    if (place == 0 && verdict.kind == VERDICT_FASTER && ranking->safe > 0)
        return speed ? "fastest" : "best";
    if (verdict.kind == VERDICT_FASTER)
        return speed ? "faster" : "better";
    const char *words = format_difference(verdict.ratio, speed);
    return *words ? words : "too few repeats to tell";
}

/* Six digits are more than any measurement has. */
static void set_number(json_t *row, const char *column, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", value);
    json_set_real(row, column, g_ascii_strtod(digits, NULL));
}

/* A case's first score gets the columns, and any others a cell of text. */
static void add_score(json_t *row, const struct ranking *ranking, size_t place)
{
    struct estimate score = ranking->places[place].score;
    g_autofree char *name = format_metric(ranking->metric);
    if (field(row, "score")) {
        const char *others = field_text(row, "other_scores");
        g_autofree char *heading = format_heading(name, ranking->metric->unit);
        json_object_set_new(row, "other_scores",
                            json_sprintf("%s%s%s %s: %s", others, *others ? "; " : "", heading,
                                         format_estimate(score, ranking->metric->unit).text,
                                         verdict_on(ranking, place)));
        return;
    }
    json_set_text(row, "score", name);
    json_set_text(row, "unit", ranking->metric->unit);
    set_number(row, "median", score.value);
    set_number(row, "low", stats_is_vague(score) ? NAN : score.low);
    set_number(row, "high", stats_is_vague(score) ? NAN : score.high);
    set_number(row, "against_best", ranking->places[place].against_best.value);
    json_set_text(row, "verdict", verdict_on(ranking, place));
    if (place >= ranking->safe)
        json_set_text(row, "outcome", "unsafe");
    if (place >= ranking->safe || !has_rival(ranking, place))
        return;
    const struct cases *cases = ranking->places->item->cases;
    struct verdict verdict = verdict_at(ranking, place);
    json_set_text(row, "outcome", verdict_name(verdict.kind));
    set_number(row, "margin_percent", 100 * cases->standard.margin);
    if (verdict.kind == VERDICT_UNSETTLED)
        set_number(row, "settle_s", ceil(cases_seconds_to_settle(cases, verdict)));
}

static void add_workload(json_t *rows, const struct cases *cases)
{
    size_t first_row = json_array_size(rows);
    FOR_EACH_CASE (item, cases)
        add_case(rows, cases, item);
    FOR_EACH_GROUP (group, cases)
        FOR_EACH_METRIC (metric, cases) {
            if (!metric->ranks)
                continue;
            g_autofree struct ranking *ranking = ranking_new(cases, group, metric);
            for (size_t i = 0; i < ranking->count; i++)
                add_score(json_array_get(
                              rows, first_row + (size_t)(ranking->places[i].item - cases->items)),
                          ranking, i);
        }
}

static json_t *all_rows(const json_t *document, const GPtrArray *workloads)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < workloads->len; i++)
        add_workload(rows, workloads->pdata[i]);

    json_auto_t *unfinished = caveats_unfinished(document);
    size_t index;
    json_t *member;
    json_array_foreach (unfinished, index, member) {
        const json_t *labels = field(member, "not_run");
        for (size_t i = 0; i < json_array_size(labels); i++)
            json_set_text(
                add_row(rows, document, member, json_string_value(json_array_get(labels, i))),
                "verdict", "not run");
    }
    g_autofree char *caveats = caveats_brief(document);
    json_array_foreach (rows, index, member)
        json_set_text(member, "caveats", caveats);
    return rows;
}

bool summary_write(const json_t *document, const GPtrArray *workloads, const char *directory,
                   struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, "summary.csv", NULL);
    /* No failure, since a directory from before there were summaries may hold one by right. */
    if (path_exists(path) && !output_is_signed(path, SUMMARY_SIGNATURE)) {
        command_warning("%s is not a file that collatzbench made, so it was left as it is", path);
        return true;
    }
    json_auto_t *rows = all_rows(document, workloads);
    g_autofree char *csv = csv_from_rows(columns, rows);
    return file_replace(path, csv, strlen(csv), why);
}
