/* The `compare` command: how B did against A, what else differed, and whether B regressed. */
#include "tools/program/cli/command.h"
#include "tools/program/present/comparison.h"
#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/json.h"

#include <math.h>

#define STRICT_THRESHOLD "10"

struct compare_options {
    const char *threshold;
    bool strict;
    bool markdown;
    bool json;
};

static const struct setting compare_options[] = {
    {TEXT_SETTING("threshold", struct compare_options, threshold), .value_name = "PERCENT",
     .preset_help = "none; " STRICT_THRESHOLD " with --strict",
     .help = "Exit with 1 if B is clearly worse than A, and by more than this"},
    {FLAG_SETTING("strict", struct compare_options, strict),
     .help = "Exit with 3 if a case is missing, or such a regression cannot be ruled out"},
    {FLAG_SETTING("markdown", struct compare_options, markdown),
     .help = "Print the tables as Markdown"},
    {FLAG_SETTING("json", struct compare_options, json), .help = "Print only JSON"},
    {0},
};

/* The lists of cases that were not compared. */
static const char *const gaps[][2] = {
    {"only_in_a", "Missing from B, and so not compared"},
    {"only_in_b", "Missing from A, and so not compared"},
    {"no_score_in_a", "Without a score in A, and so not compared"},
};

static size_t count_rows(const json_t *result, const char *flag)
{
    size_t count = 0;
    size_t index;
    const json_t *row;
    json_array_foreach (field(result, "cases"), index, row)
        count += field_is_true(row, flag);
    return count;
}

static bool lacks_cases(const json_t *result)
{
    size_t count =
        json_array_size(field(result, "not_run.a")) + json_array_size(field(result, "not_run.b"));
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++)
        count += json_array_size(field(result, gaps[i][0]));
    return count > 0;
}

/* What the verdict's own word leaves open. */
static void outcome_cell(struct table *table, const json_t *row)
{
    double repeats = field_number(row, "more_repeats");
    if (field_is(row, "outcome", "equal"))
        table_cell(table, "equal within %g%%", 100 * VERDICT_MARGIN);
    else if (field_is(row, "outcome", "unsettled") && repeats > 0)
        table_cell(table, "unsettled: about %.0f more repeat%s a side", repeats,
                   repeats == 1 ? "" : "s");
    else
        table_cell(table, "%s", "");
}

static void print_ratios(struct page page, const json_t *result)
{
    struct table *table = table_new(NULL);
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "score", TABLE_LEFT);
    table_column(table, "A", TABLE_RIGHT);
    table_column(table, "B", TABLE_RIGHT);
    table_column(table, "B: times as good", TABLE_RIGHT);
    table_column(table, "verdict", TABLE_LEFT);
    table_column(table, "that is", TABLE_LEFT);
    table_column(table, "a power cut loses", TABLE_LEFT);

    bool repeated = false;
    size_t index;
    const json_t *row;
    json_array_foreach (field(result, "cases"), index, row) {
        const char *phase = field_text(row, "phase");
        const char *unit = field_text(row, "unit");
        g_autofree char *score = format_heading(field_text(row, "metric"), unit);
        repeated |= field(row, "a.low") || field(row, "b.low");
        table_cell(table, "%s%s%s", phase, *phase ? ": " : "", field_text(row, "case"));
        table_cell(table, "%s", score);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "a")), unit).text);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "b")), unit).text);
        table_cell(table, "%s", format_estimate(estimate_from_json(field(row, "ratio")), "x").text);
        bool doubted =
            field_is_true(row, "inconclusive") && !field_is(row, "verdict", "inconclusive");
        bool unsafe = field_is(row, "outcome", "unsafe");
        table_cell(table, "%s%s%s%s", unsafe ? field_text(row, "safety.b") : "", unsafe ? "; " : "",
                   field_is_true(row, "regression") ? "REGRESSION: "
                   : doubted                        ? "inconclusive: "
                                                    : "",
                   field_text(row, "verdict"));
        outcome_cell(table, row);
        if (field(row, "crash_loses"))
            table_cell(table, "%s in A, but %s in B", field_text(row, "crash_loses.a"),
                       field_text(row, "crash_loses.b"));
        else
            table_cell(table, "%s", "");
    }
    table_title(table, "B (%s) against A (%s)%s", field_text(result, "b"), field_text(result, "a"),
                repeated ? ": medians, with 95% intervals" : "");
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
        page_say(page, "Settings and environment were the same.");
}

/* What is true of both sides is said once. */
static void print_notes(struct page page, const json_t *result)
{
    json_auto_t *sides = json_object();
    size_t index;
    const json_t *note;
    json_array_foreach (field(result, "notes.a"), index, note)
        json_set_text(sides, json_string_value(note), "A");
    json_array_foreach (field(result, "notes.b"), index, note) {
        bool in_a = *json_get_text(sides, json_string_value(note)) == 'A';
        json_set_text(sides, json_string_value(note), in_a ? "A and B" : "B");
    }
    const char *text;
    const json_t *side;
    json_object_foreach (sides, text, side)
        page_say(page, "In %s. %s", json_string_value(side), text);
}

static void print_tables(struct page page, const json_t *result, double threshold_percent)
{
    size_t count = json_array_size(field(result, "cases"));
    print_ratios(page, result);
    if (count > 0)
        print_differences(page, field(result, "differences"));
    print_notes(page, result);
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        g_autofree char *names = format_names(field(result, gaps[i][0]), SIZE_MAX);
        if (*names)
            page_say(page, "%s: %s.", gaps[i][1], names);
    }
    size_t doubts = count_rows(result, "inconclusive");
    if (doubts > 0 && !isnan(threshold_percent))
        page_say(
            page,
            "Inconclusive: for %zu of %zu scores, the runs cannot rule out a regression of %g%%. "
            "That takes enough repeats on both sides, and none that failed in B.",
            doubts, count, threshold_percent);
}

static int exit_code(const json_t *result, bool strict, double threshold_percent)
{
    size_t count = json_array_size(field(result, "cases"));
    size_t doubts = count_rows(result, "inconclusive");
    if (count_rows(result, "regression") > 0)
        return command_error(EXIT_FAILED,
                             "%zu of %zu scores regressed by more than %g%%, or are gone",
                             count_rows(result, "regression"), count, threshold_percent);
    if (strict && (count == 0 || lacks_cases(result)))
        return command_error(EXIT_INCONCLUSIVE,
                             "inconclusive: a case is missing from A or B, or has no score");
    if (strict && doubts > 0)
        return command_error(
            EXIT_INCONCLUSIVE,
            "inconclusive: a regression of %g%% is not ruled out for %zu of %zu scores",
            threshold_percent, doubts, count);
    return EXIT_OK;
}

static int conclude(const json_t *result, const struct compare_options *options,
                    double threshold_percent)
{
    if (json_array_size(field(result, "cases")) == 0 && !options->strict)
        return command_error(EXIT_USAGE,
                             "%s and %s have no scored case in common: the workload and the range "
                             "must match, and so must whatever varies within either",
                             field_text(result, "a"), field_text(result, "b"));
    if (options->json)
        (void)results_print_json(stdout, result); /* a failure shows in ferror, below */
    else
        print_tables((struct page){stdout, options->markdown ? TABLE_MARKDOWN : TABLE_TEXT}, result,
                     threshold_percent);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error(EXIT_FAILED, "cannot write to standard output");
    return exit_code(result, options->strict, threshold_percent);
}

static int compare_main(const struct invocation *invocation)
{
    const struct compare_options *options = invocation->options;
    const char *threshold =
        options->threshold || !options->strict ? options->threshold : STRICT_THRESHOLD;
    double threshold_percent = NAN;
    struct failure why;
    if (options->json && options->markdown)
        return command_error(EXIT_USAGE, "--json and --markdown exclude each other");
    if (threshold && !parse_real(threshold, &threshold_percent, &why))
        return command_error(EXIT_USAGE, "--threshold: %s", why.text);
    if (threshold_percent >= 100)
        return command_error(EXIT_USAGE, "--threshold is a loss of speed, so less than 100%%");

    char *const *paths = invocation->operands;
    json_auto_t *a = results_load(paths[0], &why);
    json_auto_t *b = a ? results_load(paths[1], &why) : NULL;
    if (!b)
        return command_error(EXIT_USAGE, "%s", why.text);
    g_autoptr(GPtrArray) workloads_a = cases_by_workload(a);
    g_autoptr(GPtrArray) workloads_b = cases_by_workload(b);
    json_auto_t *result =
        comparison_new(&(struct compared){paths[0], a, workloads_a},
                       &(struct compared){paths[1], b, workloads_b}, threshold_percent);
    return conclude(result, options, threshold_percent);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "Compare two results, and say what else differed",
    .operands = "A B",
    .description =
        "Gives B's speed as a ratio to A's, with a 95% interval, for each case that both "
        "have. Intervals need repeats on both sides: run with --repeat 5 or more.\n\n"
        "For an unattended check use --strict, which passes only when the runs show that nothing "
        "regressed.",
    .examples = "collatzbench compare results/before results/after\n"
                "collatzbench compare results/before results/after --threshold 5 --strict",
    .min_operands = 2,
    .max_operands = 2,
    .options = compare_options,
    .options_bytes = sizeof(struct compare_options),
    .main = compare_main,
};
