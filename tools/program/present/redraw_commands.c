/* The `plot` and `report` commands: show saved results again, alone or merged. */
#include "tools/program/cli/command.h"
#include "tools/program/present/output.h"
#include "tools/program/present/present.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/file.h"

extern const struct command plot_command, report_command;

struct redraw_options {
    const char *out;
    bool markdown;
    bool json;
    bool no_plot;
};

#define OUT_SETTING                                                                                \
    {                                                                                              \
        TEXT_SETTING("out", struct redraw_options, out),                                           \
            .value_name = "DIR", .help = "Where the files go",                                     \
            .preset_help = "the result directory; for several, a new one under results/"           \
    }

static const struct setting plot_options[] = {OUT_SETTING, {0}};

static const struct setting report_options[] = {
    OUT_SETTING,
    {FLAG_SETTING("markdown", struct redraw_options, markdown),
     .help = "Print the tables as Markdown"},
    {FLAG_SETTING("json", struct redraw_options, json),
     .help = "Print only the merged results, as JSON"},
    {FLAG_SETTING("no-plot", struct redraw_options, no_plot), .help = "Do not run gnuplot"},
    {0},
};

/*
 * Measurements are never replaced: only an earlier merge or copy is. Its plots go with it, or the
 * report would show them beside the new tables.
 */
static bool save_copy(const json_t *document, const char *directory, struct failure *why)
{
    g_autofree char *json_path = g_build_filename(directory, "results.json", NULL);
    g_autofree char *csv_path = g_build_filename(directory, "results.csv", NULL);
    struct failure unreadable;
    json_auto_t *earlier = results_load(json_path, &unreadable);
    if (json_equal(earlier, document))
        return true;
    if (earlier && !field_is_true(earlier, "merged"))
        return failed(why, "%s holds other results; choose another --out", directory);
    if (!earlier && (path_exists(json_path) || path_exists(csv_path)))
        return output_refuse(path_exists(json_path) ? json_path : csv_path, why);
    json_auto_t *copy = json_copy((json_t *)document);
    json_set_bool(copy, "merged", true);
    return (!earlier || present_forget(directory, why)) && results_save(copy, directory, why);
}

/* Returns the directory to draw in, ready and holding the results; NULL on failure. */
static char *prepare_directory(const struct invocation *invocation, const json_t *document,
                               struct failure *why)
{
    const struct redraw_options *options = invocation->options;
    const char *only = g_strv_length(invocation->operands) == 1 ? invocation->operands[0] : NULL;
    if (!options->out && only && g_file_test(only, G_FILE_TEST_IS_DIR))
        return g_strdup(only);

    if (!directory_create(options->out ? options->out : "results", why))
        return NULL;
    g_autofree char *directory =
        options->out ? g_strdup(options->out) : directory_create_fresh("results", "report-", why);
    return directory && save_copy(document, directory, why) ? g_steal_pointer(&directory) : NULL;
}

static int redraw(const struct invocation *invocation, const json_t *document)
{
    const struct redraw_options *options = invocation->options;
    struct failure why;
    g_autofree char *directory = prepare_directory(invocation, document, &why);
    if (!directory)
        return command_error(EXIT_USAGE, "%s", why.text);

    if (present_files(document, directory, !options->no_plot, &why) != PRESENTED_ALL)
        return command_error(EXIT_FAILED, "%s", why.text);
    if (invocation->command == &plot_command)
        printf("%s in %s\n",
               present_has_plots(directory) ? "Plots and report.html are"
                                            : "Nothing can be plotted; report.html is",
               directory);
    else
        fprintf(stderr, "The report is %s/report.html\n", directory);
    return EXIT_OK;
}

static int redraw_main(const struct invocation *invocation)
{
    const struct redraw_options *options = invocation->options;
    if (options->json && options->markdown)
        return command_error(EXIT_USAGE, "--json and --markdown exclude each other");
    struct failure why;
    json_auto_t *document = results_load_merged((const char *const *)invocation->operands,
                                                g_strv_length(invocation->operands), &why);
    if (!document)
        return command_error(EXIT_USAGE, "%s", why.text);

    if (options->json)
        (void)results_print_json(stdout, document); /* a failure shows in ferror, below */
    else if (invocation->command == &report_command)
        present_all_tables(stdout, document, options->markdown ? TABLE_MARKDOWN : TABLE_TEXT);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error(EXIT_FAILED, "cannot write to standard output");
    return redraw(invocation, document);
}

const struct command plot_command = {
    .name = "plot",
    .summary = "Redraw the plots of one or more result directories",
    .operands = "DIR...",
    .description = "With several directories, each plot has the lines of them all. Every picture "
                   "lies beside the data and the gnuplot script that redraw it.",
    .examples = "collatzbench plot results/monday\n"
                "collatzbench plot results/monday results/tuesday --out both",
    .min_operands = 1,
    .options = plot_options,
    .options_bytes = sizeof(struct redraw_options),
    .main = redraw_main,
};

const struct command report_command = {
    .name = "report",
    .summary = "Merge results, print their tables and write report.html",
    .operands = "DIR...",
    .description = "Runs of one case on one machine are pooled as repeats. Runs from different "
                   "machines, versions or mount options stay apart, and are labelled so.",
    .examples = "collatzbench report results/monday --markdown\n"
                "collatzbench report laptop/ server/ --out both",
    .min_operands = 1,
    .options = report_options,
    .options_bytes = sizeof(struct redraw_options),
    .main = redraw_main,
};
