/* The `advise` command: finds its targets, in the lab if asked, and hands them to the advisor. */
#include "tools/program/advise/advisor.h"

#include "tools/program/lab/lab.h"
#include "workloads/support/clock.h"

#include <inttypes.h>
#include <string.h>

/* What the lab's images must hold. The advisor fits its work to the space that it finds. */
#define IMAGE_SIZING "--range=1:1M"

struct advise_options {
    struct lab_options lab;
    GStrv fs, fs_labels, journal_fs;
    double budget_s;
    uint64_t seed;
    const char *out;
    bool confirm, json, quiet, no_plot;
};

/* Help gives this as the default of --mkfs, and here there is none. */
#undef LAB_FILESYSTEMS
#define LAB_FILESYSTEMS "none"

#define ADVISE(field) struct advise_options, field

static const struct setting advise_settings[] = {
    {TEXTS_SETTING("fs", ADVISE(fs)), .value_name = "DIR", .preset_help = "the current directory",
     .help = "Directory on a filesystem to consider; repeat for each"},
    {TEXTS_SETTING("fs-label", ADVISE(fs_labels)),
     .help = "What the advice calls a target; give one for each --fs, in the same order"},
    {TEXTS_SETTING("journal-fs", ADVISE(journal_fs)), .value_name = "DIR",
     .help = "A place for the journal to try, as well as beside the database"},
    {SECONDS_SETTING("budget", ADVISE(budget_s)), .preset = "5m", .min = 5, .max = 86400,
     .help = "Time for everything; it ends sooner if all is settled"},
    {FLAG_SETTING("confirm", ADVISE(confirm)),
     .help = "Also run PostgreSQL's pgbench on the finalists, within the budget"},
    {COUNT_SETTING("seed", ADVISE(seed)), .preset = "1", .max = 1e15,
     .help = "Seed of the order in which cases run"},
    {TEXT_SETTING("out", ADVISE(out)), .value_name = "DIR",
     .preset_help = "a new directory under results/", .help = "Where results and plots go"},
    {FLAG_SETTING("json", ADVISE(json)), .help = "Print only JSON on stdout"},
    {FLAG_SETTING("quiet", ADVISE(quiet)), .help = "Show no progress"},
    {FLAG_SETTING("no-plot", ADVISE(no_plot)), .help = "Do not run gnuplot"},
    LAB_IMAGE_SETTINGS,
    {0},
};

static void add_each(GStrv *words, const char *option, GStrv values)
{
    for (; *values; values++)
        strv_take(words, g_strdup_printf("--%s=%s", option, *values));
}

static GStrv run_words(const struct advise_options *options)
{
    GStrv words = strv_new();
    add_each(&words, "fs", options->fs);
    add_each(&words, "fs-label", options->fs_labels);
    add_each(&words, "journal-fs", options->journal_fs);
    strv_take(&words, g_strdup_printf("--seed=%" PRIu64, options->seed));
    strv_take(&words, g_strdup_printf("--json=%d", options->json));
    strv_take(&words, g_strdup_printf("--quiet=%d", options->quiet));
    strv_take(&words, g_strdup_printf("--no-plot=%d", options->no_plot));
    if (options->out)
        strv_take(&words, g_strdup_printf("--out=%s", options->out));
    return words;
}

static bool check_targets(const struct run_options *given, struct failure *why)
{
    if (g_strv_length(given->fs) > TARGETS_MAX || g_strv_length(given->journal_fs) >= LEVELS_MAX)
        return failed(why, "advise takes at most %d targets, and %d places for the journal",
                      TARGETS_MAX, LEVELS_MAX - 1);
    for (char **path = given->fs; *path && !*given->fs_labels; path++)
        if (strv_has(path + 1, *path))
            return failed(
                why, "--fs %s is given twice; to compare it with itself, give each an --fs-label",
                *path);
    for (char **path = given->journal_fs; *path; path++)
        if (strv_has(path + 1, *path))
            return failed(why, "--journal-fs %s is given twice", *path);
    return true;
}

/* The run checks the targets with the smallest of plans, and opens the result directory. */
static int advise_on(const struct run_request *request, void *advisor)
{
    g_auto(GStrv) words = strv_new();
    for (const char *const *word = request->arguments; *word; word++)
        if (strcmp(*word, IMAGE_SIZING) != 0)
            strv_add(&words, *word);
    strv_add(&words, "--range=1:1000");
    strv_add(&words, "--buffers=1M");

    struct run_options given;
    struct failure why;
    bool valid =
        run_options_parse((const char *const *)words, &given, &why) && check_targets(&given, &why);
    bool json = given.json;
    run_options_free(&given);
    if (!valid)
        return command_error(EXIT_USAGE, "%s", why.text);
    return run_execute(
        &(struct run_request){(const char *const *)words, request->extra, .no_tables = !json,
                              .conductor = &(struct conductor){advisor_conduct, advisor}},
        NULL);
}

static int advise_main(const struct invocation *invocation)
{
    const struct advise_options *options = invocation->options;
    g_auto(GStrv) words = run_words(options);
    g_auto(GStrv) lab_words = strv_new();
    lab_options_to_words(&options->lab, &lab_words);
    if (*lab_words && !*options->lab.mkfs) {
        g_autofree char *name = argument_name(*lab_words);
        return command_error(EXIT_USAGE, "--%s is for the lab, so it needs --mkfs", name);
    }
    struct run_needs needs;
    struct failure why;
    if (options->confirm &&
        !run_check((const char *const[]){"--workload=pgbench", NULL}, &needs, &why))
        return command_error(EXIT_USAGE, "--confirm: %s", why.text);

    struct advisor advisor = {options->budget_s, options->confirm, lab_words,
                              .start_ns = clock_now_ns()};
    json_auto_t *extra = json_pack("{s{}}", "advice"); /* by this --resume knows it */
    if (!*lab_words)
        return advise_on(&(struct run_request){(const char *const *)words, .extra = extra},
                         &advisor);
    strv_add(&words, IMAGE_SIZING);
    return lab_host(&options->lab, words, extra, advise_on, &advisor);
}

const struct command advise_command = {
    .name = "advise",
    .summary = "Say which filesystem and journal settings to use",
    .description =
        "Prints what each target's sync methods cost. Then it races the targets and the journal "
        "settings, at durable commits and with a database larger than memory, and recommends the "
        "fastest that is not at risk in a power cut. With one target it advises on the settings "
        "alone.\n\n"
        "It needs no root. As root it also cuts the power under a lab twin of each finalist, and "
        "with --mkfs it makes the filesystems itself, as `lab` does.",
    .examples = "collatzbench advise --fs /mnt/xfs --fs /mnt/ext4\n"
                "collatzbench advise --fs /data --journal-fs /fast --budget 2m --confirm\n"
                "collatzbench advise --mkfs ext4,xfs,btrfs",
    .options = advise_settings,
    .options_bytes = sizeof(struct advise_options),
    .main = advise_main,
};
