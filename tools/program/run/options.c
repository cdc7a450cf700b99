/* Declares and reads the options of `run`. */
#include "tools/program/run/options.h"

#include "tools/program/run/run.h"
#include "workloads/stores/settings.h"
#include "workloads/workload.h"

#include <stdlib.h>
#include <string.h>

enum {
    REPEATS_MAX = 10000
};

#define RUN(field) struct run_options, field

const struct setting run_options_table[] = {
    {TEXTS_SETTING("fs", RUN(fs)), .value_name = "DIR", .preset_help = "the current directory",
     .help = "Directory on the filesystem under test; repeat to compare. Work goes into a fresh "
             "subdirectory, removed afterwards"},
    {TEXTS_SETTING("fs-label", RUN(fs_labels)),
     .help = "What tables and plots call a target; give one for each --fs, in the same order"},
    {TEXTS_SETTING("journal-fs", RUN(journal_fs)), .value_name = "DIR",
     .preset_help = JOURNAL_BESIDE,
     .help = "Put the journal on another filesystem, or `" JOURNAL_BESIDE
             "` the database; repeat to compare"},
    {COUNT_SETTING("steps", RUN(steps)), .preset = "1", .min = 1, .max = 100,
     .help = "Separate runs for each range, with log-spaced ends up to LAST"},
    {TEXT_SETTING("repeat", RUN(repeat)), .preset = "1", .value_name = "N|auto",
     .help = "Runs of each case, interleaved in shuffled order; `auto` goes on until the verdicts "
             "are settled or --budget is spent"},
    {COUNT_SETTING("warmup", RUN(warmup)), .preset = "0", .max = 100,
     .help = "Unscored runs of each case, made first"},
    {SECONDS_SETTING("budget", RUN(budget_s)), .preset = "10m",
     .help = "Time within which --repeat auto plans its rounds"},
    {REAL_SETTING("tolerance", RUN(tolerance_percent)), .preset = "5", .min = 0.01, .max = 100,
     .value_name = "PERCENT",
     .help = "Margin within which cases are equal, and within which --repeat auto wants a lone "
             "case's interval"},
    {SWITCH_SETTING("turns", RUN(turns)), .preset = "on",
     .help = "Let the cases of a round stay open and take short turns, where that is sound"},
    {COUNT_SETTING("seed", RUN(seed)), .preset = "1", .max = 1e15,
     .help = "Seed of the workloads' random choices and of the shuffle"},
    {TEXT_SETTING("out", RUN(out)), .value_name = "DIR",
     .preset_help = "a new directory under results/", .help = "Where results and plots go"},
    {FLAG_SETTING("keep", RUN(keep)), .help = "Keep each run's files, after Ctrl-C too"},
    {TEXT_SETTING("resume", RUN(resume)), .value_name = "DIR",
     .help = "Go on with the killed or interrupted run whose result directory is DIR"},
    {FLAG_SETTING("trace", RUN(trace)),
     .help = "Record and draw every read, write and sync of hailstone"},
    {FLAG_SETTING("allow-system-changes", RUN(allow_system_changes)),
     .help = "Permit --dirty-bytes and --dirty-background-bytes, which affect the whole machine"},
    {FLAG_SETTING("dry-run", RUN(dry_run)),
     .help = "Print the cases, and estimates of their disk space and buffers; run nothing"},
    {FLAG_SETTING("json", RUN(json)), .help = "Print only JSON on stdout"},
    {FLAG_SETTING("markdown", RUN(markdown)), .help = "Print the tables as Markdown"},
    {FLAG_SETTING("quiet", RUN(quiet)),
     .help = "Show neither the plan nor progress; warnings and errors still come"},
    {FLAG_SETTING("no-plot", RUN(no_plot)), .help = "Do not run gnuplot"},
    {0},
};

#define CASE(field) struct case_settings, field

static bool is_set(const struct setting *setting, const void *values)
{
    g_autofree char *value = setting_format(setting, values);
    return strcmp(value, "0") != 0;
}

const struct setting case_settings_table[] = {
    {CHOICE_SETTING("workload", CASE(workload)), .choices = workload_names, .preset = "collatz",
     .help = "What to run"},
    {COUNT_SETTING("workers", CASE(workers)), .min = 1, .max = WORKLOAD_WORKERS_MAX,
     .aliases = (const char *const[]){"processes", "clients", NULL},
     .preset_help = "twice the CPUs for 3n+1, 1 to 4 for the others",
     .help = "Worker processes, or threads for an engine that needs them"},
    {SIZE_SETTING("memory", CASE(memory_bytes)), .applies = is_set,
     .help = "Confine each run, page cache included; 0 is no cap"},
    {SECONDS_SETTING("time-limit", CASE(time_limit_s)), .applies = is_set,
     .help = "End each timed phase there, and score what it completed"},
    {SIZE_SETTING("dirty-bytes", CASE(dirty_bytes)), .applies = is_set,
     .help = "The kernel's vm.dirty_bytes during the run; 0 leaves it"},
    {SIZE_SETTING("dirty-background-bytes", CASE(dirty_background_bytes)), .applies = is_set,
     .help = "The kernel's vm.dirty_background_bytes during the run; 0 leaves it"},
    {0},
};

static void add_group(GArray *groups, const char *title, const struct setting *table,
                      bool of_main_job)
{
    if (table && table->name)
        g_array_append_vals(
            groups, &(struct option_group){g_intern_string(title), table, true, of_main_job}, 1);
}

const struct option_group *run_option_groups(void)
{
    static GArray *groups;
    if (groups)
        return (const void *)groups->data;
    groups = g_array_new(true, true, sizeof(struct option_group));
    add_group(groups, "Options of a run", run_options_table, true);
    add_group(groups, "Settings of every workload", case_settings_table, true);
    add_group(groups, "Settings of the engine", store_settings_table(), true);
    for (size_t i = 0; workloads[i]; i++) {
        g_autofree char *title = g_strconcat("Settings of --workload ", workloads[i]->name, NULL);
        add_group(groups, title, workloads[i]->settings, i == 0);
    }
    return (const void *)groups->data;
}

char *argument_name(const char *argument)
{
    return g_strdup_printf("%.*s", (int)strcspn(argument + 2, "="), argument + 2);
}

const char *argument_value(const char *argument)
{
    return argument + strcspn(argument, "=") + 1;
}

static bool parse_repeat(struct run_options *options, struct failure *why)
{
    if (text_same_name(options->repeat, "auto"))
        return true;
    if (parse_count(options->repeat, &options->repeats, why) && options->repeats >= 1 &&
        options->repeats <= REPEATS_MAX)
        return true;
    return failed(why, "--repeat: '%s' is neither auto nor a count from 1 to %d", options->repeat,
                  REPEATS_MAX);
}

bool run_options_parse(const char *const *words, struct run_options *options, struct failure *why)
{
    *options = (struct run_options){0};
    settings_preset(run_options_table, options);
    struct invocation invocation;
    bool parsed = invocation_parse(&(struct command){.run_options = run_option_groups}, words,
                                   &invocation, why);
    options->arguments = g_steal_pointer(&invocation.run_arguments);
    invocation_free(&invocation);

    for (size_t i = 0; parsed && options->arguments[i]; i++) {
        g_autofree char *name = argument_name(options->arguments[i]);
        const char *value = argument_value(options->arguments[i]);
        const struct setting *option = setting_find(run_options_table, name);
        if (!*value)
            parsed = failed(why, "--%s needs a value", name);
        else if (option)
            parsed = setting_parse(option, value, options, why);
    }
    if (!parsed || !parse_repeat(options, why))
        return false;
    if (!*options->fs)
        strv_add(&options->fs, ".");
    if (!*options->journal_fs)
        strv_add(&options->journal_fs, JOURNAL_BESIDE);
    GStrv labels = options->fs_labels;
    if (*labels && g_strv_length(labels) != g_strv_length(options->fs))
        return failed(why, "give one --fs-label for each --fs, or none");
    for (; *labels; labels++)
        if (strv_has(labels + 1, *labels))
            return failed(why, "--fs-label: two targets are called '%s'", *labels);
    return !(options->json && options->markdown) ||
           failed(why, "--json and --markdown both want stdout; choose one");
}

void run_options_free(struct run_options *options)
{
    settings_free(run_options_table, options);
    g_strfreev(options->arguments);
}

void list_split(const char *list, GStrv *items)
{
    g_auto(GStrv) pieces = text_split(list, ',');
    for (size_t i = 0; pieces[i]; i++)
        if (*pieces[i] || i == 0 || pieces[i + 1])
            strv_add(items, pieces[i]);
}

/* Nobody writes a list as 4,096, and silently running 4 and 96 would be a misreading. */
static bool check_ungrouped(const struct setting *setting, const char *list, struct failure *why)
{
    for (const char *comma = strchr(list, ','); comma; comma = strchr(comma + 1, ','))
        if (comma[1] == '0' && strspn(comma + 1, "0123456789") == 3)
            return failed(
                why,
                "--%s: a comma makes a list here; if '%s' is one number, write it without grouping",
                setting->name, list);
    return true;
}

static bool argument_is(const char *argument, const char *name)
{
    g_autofree char *own_name = argument_name(argument);
    return strcmp(own_name, name) == 0;
}

bool run_options_include(const struct run_options *options, const char *name)
{
    for (size_t i = 0; options->arguments[i]; i++)
        if (argument_is(options->arguments[i], name))
            return true;
    return false;
}

bool run_options_values(const struct run_options *options, const struct setting *setting,
                        GStrv *values, struct failure *why)
{
    for (size_t i = 0; options->arguments[i]; i++) {
        if (!argument_is(options->arguments[i], setting->name))
            continue;
        const char *value = argument_value(options->arguments[i]);
        if (setting->accumulates && **values) {
            g_autofree char *earlier = **values;
            **values = g_strconcat(earlier, ",", value, NULL);
        } else if (setting->kind == SETTING_RANGE || setting->kind == SETTING_TEXT)
            strv_add(values, value);
        else if (check_ungrouped(setting, value, why))
            list_split(value, values);
        else
            return false;
    }
    return true;
}
