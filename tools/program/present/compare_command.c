/* The `compare` command: how B did against A, what else differed, and whether B regressed. */
#include "tools/program/cli/command.h"
#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"
#include "tools/program/results/pairing.h"
#include "tools/program/results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct compare_options {
    const char *threshold;
    bool markdown;
    bool json;
};

static const struct setting compare_options[] = {
    {TEXT_SETTING("threshold", struct compare_options, threshold), .value_name = "PERCENT",
     .help = "Exit with 1 if B is clearly worse than A, and by more than this"},
    {FLAG_SETTING("markdown", struct compare_options, markdown),
     .help = "Print the tables as Markdown"},
    {FLAG_SETTING("json", struct compare_options, json), .help = "Print only JSON"},
    {0},
};

/* The comparison is built as the JSON that --json prints, and the tables are made from that. */
struct comparison {
    json_t *result;
    double threshold_percent; /* NaN without one */
};

static json_t *estimate_to_json(struct estimate estimate)
{
    json_t *object = json_object();
    json_set_real(object, "value", estimate.value);
    json_set_real(object, "low", estimate.low);
    json_set_real(object, "high", estimate.high);
    return object;
}

static struct estimate estimate_from_json(const json_t *object)
{
    return (struct estimate){field_number(object, "value"), field_number(object, "low"),
                             field_number(object, "high")};
}

/* A single run cannot show noise, so it is taken at its word. So is a case that no longer runs. */
static bool is_regression(struct estimate speedup, bool b_has_score, double threshold_percent)
{
    enum difference difference = stats_difference(speedup);
    if (isnan(threshold_percent))
        return false;
    return !b_has_score || (speedup.value < 1 - threshold_percent / 100 &&
                            (difference == DIFFERENCE_LOWER || difference == DIFFERENCE_UNKNOWN));
}

static void add_row(struct comparison *comparison, const struct result_case *a,
                    const struct result_case *b, const struct metric *metric)
{
    struct estimate speedup = stats_allow_for_drift(case_speedup(b, a, metric));
    const char *verdict = format_difference(speedup, metric_is_speed(metric));
    if (!*verdict)
        verdict = case_has(b, metric) ? "too few repeats to tell" : "no score in B";

    json_t *row = json_object();
    json_set_text(row, "workload", field_text(a->run, "workload"));
    json_set_text(row, "case", a->label);
    json_set_text(row, "phase", metric->phase);
    json_set_text(row, "metric", metric->name);
    json_set_text(row, "unit", metric->unit);
    json_object_set_new(row, "a", estimate_to_json(case_median(a, metric)));
    json_object_set_new(row, "b", estimate_to_json(case_median(b, metric)));
    json_object_set_new(row, "ratio", estimate_to_json(speedup));
    json_set_text(row, "verdict", verdict);
    json_set_bool(row, "regression",
                  is_regression(speedup, case_has(b, metric), comparison->threshold_percent));
    json_array_append_new(field(comparison->result, "cases"), row);
}

static void compare_workload(struct comparison *comparison, const json_t *part_a,
                             const json_t *part_b)
{
    struct cases a = cases_from(part_a);
    struct cases b = cases_from(part_b);
    FOR_EACH_CASE (item, &a) {
        const struct result_case *partner = pairing_partner(&a, item, &b);
        if (!partner) {
            json_array_append_new(field(comparison->result, "only_in_a"), json_text(item->label));
            continue;
        }
        FOR_EACH_METRIC (metric, &a)
            if (metric->ranks && case_has(item, metric))
                add_row(comparison, item, partner, metric);
        pairing_add_differences(field(comparison->result, "differences"), &a, item, &b, partner);
    }
    FOR_EACH_CASE (item, &b)
        if (!pairing_partner(&b, item, &a))
            json_array_append_new(field(comparison->result, "only_in_b"), json_text(item->label));
    cases_free(&a);
    cases_free(&b);
}

/* The part of a split document that has the workload of `part`, or NULL. */
static const json_t *same_workload(const json_t *parts, const json_t *part)
{
    const json_t *workload = field(json_array_get(field(part, "runs"), 0), "workload");
    size_t index;
    const json_t *other;
    json_array_foreach (parts, index, other)
        if (json_equal(workload, field(json_array_get(field(other, "runs"), 0), "workload")))
            return other;
    return NULL;
}

static void compare_documents(struct comparison *comparison, const json_t *a, const json_t *b)
{
    json_t *parts_a = cases_split_workloads(a);
    json_t *parts_b = cases_split_workloads(b);
    size_t index;
    const json_t *part;
    json_array_foreach (parts_a, index, part)
        compare_workload(comparison, part, same_workload(parts_b, part));
    json_array_foreach (parts_b, index, part)
        if (!same_workload(parts_a, part))
            compare_workload(comparison, NULL, part);
    json_decref(parts_a);
    json_decref(parts_b);
}

static void print_ratios(struct page page, const json_t *result)
{
    char *title = text_format("B (%s) against A (%s): medians, with 95%% intervals",
                              field_text(result, "b"), field_text(result, "a"));
    struct table *table = table_new(title);
    free(title);
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "score", TABLE_LEFT);
    table_column(table, "A", TABLE_RIGHT);
    table_column(table, "B", TABLE_RIGHT);
    table_column(table, "B's speed", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);

    size_t index;
    const json_t *row;
    json_array_foreach (field(result, "cases"), index, row) {
        const char *phase = field_text(row, "phase");
        const char *unit = field_text(row, "unit");
        table_cell(table, "%s%s%s", phase, *phase ? ": " : "", field_text(row, "case"));
        char *score = format_heading(field_text(row, "metric"), unit);
        table_cell(table, "%s", score);
        free(score);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "a")), unit).text);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "b")), unit).text);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "ratio")), "x").text);
        table_cell(table, "%s%s", field_is_true(row, "regression") ? "REGRESSION: " : "",
                   field_text(row, "verdict"));
    }
    table_print(table, page.out, page.style);
}

static void print_differences(struct page page, const json_t *differences)
{
    struct table *table = table_new("What differed in settings and environment");
    table_column(table, "fact", TABLE_LEFT);
    table_column(table, "A", TABLE_LEFT);
    table_column(table, "B", TABLE_LEFT);
    size_t index;
    const json_t *difference;
    json_array_foreach (differences, index, difference) {
        table_cell(table, "%s", field_text(difference, "fact"));
        table_cell(table, "%s", field_text(difference, "a"));
        table_cell(table, "%s", field_text(difference, "b"));
    }
    table_print(table, page.out, page.style);
    if (index == 0)
        table_paragraph(page.out, page.style, "Settings and environment were the same.");
}

static void print_unpaired(struct page page, const char *side, const json_t *labels)
{
    char *text = text_format("Only in %s, and so not compared:", side);
    size_t index;
    const json_t *label;
    json_array_foreach (labels, index, label)
        text_append(&text, "%s %s", index ? "," : "", json_string_value(label));
    if (index > 0)
        table_paragraph(page.out, page.style, text);
    free(text);
}

static int conclude(const struct comparison *comparison, const struct compare_options *options)
{
    const json_t *result = comparison->result;
    size_t regressions = 0;
    size_t count;
    const json_t *row;
    json_array_foreach (field(result, "cases"), count, row)
        regressions += field_is_true(row, "regression");
    if (count == 0)
        return command_error(EXIT_USAGE,
                             "%s and %s have no scored case in common: the workload and the range "
                             "must match, and so must whatever varies within either",
                             field_text(result, "a"), field_text(result, "b"));

    struct page page = {stdout, options->markdown ? TABLE_MARKDOWN : TABLE_TEXT};
    if (options->json) {
        (void)results_print_json(stdout, result); /* a failure shows in ferror, below */
    } else {
        print_ratios(page, result);
        print_differences(page, field(result, "differences"));
        print_unpaired(page, "A", field(result, "only_in_a"));
        print_unpaired(page, "B", field(result, "only_in_b"));
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error(EXIT_FAILED, "cannot write to standard output");
    if (regressions > 0)
        return command_error(EXIT_FAILED, "%zu of %zu scores regressed by more than %g%%",
                             regressions, count, comparison->threshold_percent);
    return EXIT_OK;
}

static int compare_main(const struct invocation *invocation)
{
    const struct compare_options *options = invocation->options;
    struct comparison comparison = {.threshold_percent = NAN};
    struct failure why;
    if (options->json && options->markdown)
        return command_error(EXIT_USAGE, "--json and --markdown exclude each other");
    if (options->threshold && !parse_real(options->threshold, &comparison.threshold_percent, &why))
        return command_error(EXIT_USAGE, "--threshold: %s", why.text);
    if (comparison.threshold_percent >= 100)
        return command_error(EXIT_USAGE, "--threshold is a loss of speed, so less than 100%%");

    char *const *paths = invocation->operands;
    json_t *a = results_load(paths[0], &why);
    json_t *b = a ? results_load(paths[1], &why) : NULL;
    if (!b) {
        json_decref(a);
        return command_error(EXIT_USAGE, "%s", why.text);
    }
    comparison.result =
        json_pack("{s:i, s:o, s:o, s:[], s:[], s:[], s:[]}", "schema", RESULTS_SCHEMA, "a",
                  json_text(paths[0]), "b", json_text(paths[1]), "cases", "differences",
                  "only_in_a", "only_in_b");
    compare_documents(&comparison, a, b);
    int status = conclude(&comparison, options);
    json_decref(comparison.result);
    json_decref(a);
    json_decref(b);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "Compare two results, and say what else differed",
    .operands = "A B",
    .description =
        "Gives B's speed as a ratio to A's, with a 95% interval, for each case that both "
        "have. Intervals need repeats on both sides: run with --repeat 5 or more.",
    .examples = "collatzbench compare results/before results/after\n"
                "collatzbench compare results/before results/after --threshold 5",
    .min_operands = 2,
    .max_operands = 2,
    .options = compare_options,
    .options_bytes = sizeof(struct compare_options),
    .main = compare_main,
};
