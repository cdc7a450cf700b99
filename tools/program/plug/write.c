/* `plug write`: commits until the power fails, and prints each acknowledgement. */
#include "tools/program/cli/interrupt.h"
#include "tools/program/cut/history.h"
#include "tools/program/cut/writer.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/plug/plug.h"
#include "tools/program/plug/site.h"
#include "tools/program/run/options.h"
#include "workloads/stores/settings.h"
#include "workloads/workload.h"

#include <inttypes.h>

struct write_options {
    const char *fs, *journal_fs;
    uint64_t commits;
};

static const struct setting write_settings[] = {
    {TEXT_SETTING("fs", struct write_options, fs), .preset = ".", .value_name = "DIR",
     .help = "Directory on the drive under test; the database goes into collatzbench-plug there"},
    {TEXT_SETTING("journal-fs", struct write_options, journal_fs), .preset = JOURNAL_BESIDE,
     .value_name = "DIR", .help = "Put the journal on another filesystem"},
    {COUNT_SETTING("commits", struct write_options, commits), .min = 1, .preset_help = "no limit",
     .help = "Close the database and end after this many commits"},
    {0},
};

/* Commits wait for the disk, and hailstone's journal stays small and switches often. */
static const char *const own_presets[][2] = {
    {"commit", "sync"}, {"journal-switch", "4M"}, {"epoch-size", "16M"}};

static const struct option_group *engine_options(void)
{
    static struct option_group groups[2];
    if (groups[0].table)
        return groups;
    GArray *rows = g_array_new(true, true, sizeof(struct setting));
    for (const struct setting *row = store_settings_table(); row->name; row++) {
        struct setting copy = *row;
        for (size_t i = 0; i < G_N_ELEMENTS(own_presets); i++)
            if (strcmp(row->name, own_presets[i][0]) == 0)
                copy.preset = own_presets[i][1];
        g_array_append_val(rows, copy);
    }
    groups[0] = (struct option_group){.title = "Settings of the engine",
                                      .table = (void *)g_array_free(rows, false),
                                      .of_run = true};
    return groups;
}

static bool choose_settings(GStrv arguments, struct store_config *config, struct failure *why)
{
    const struct setting *table = engine_options()->table;
    config->settings = store_default_settings("hailstone");
    settings_preset(table, &config->settings);
    for (; *arguments; arguments++) {
        g_autofree char *name = argument_name(*arguments);
        if (!setting_parse(setting_find(table, name), argument_value(*arguments), &config->settings,
                           why))
            return false;
    }
    char refusal[STORE_ERROR_MAX];
    return store_check(config, refusal) || failed(why, "%s", refusal);
}

static void give_instructions(const struct write_options *options, const struct plug_site *site)
{
    struct filesystem filesystem;
    struct failure unknown;
    if (filesystem_describe(site->config.directory, &filesystem, &unknown) &&
        filesystem_type_is_memory(filesystem.type))
        command_warning("%s is on %s, which is memory: a power cut will lose all of it",
                        options->fs, filesystem.type);
    g_autofree char *quoted = text_shell_quoted(options->fs);
    fprintf(stderr,
            "Committing to %s. Cut the power when you like, and keep the last number. Then:\n"
            "    collatzbench plug verify --fs %s --acknowledged NUMBER\n",
            site->config.directory, quoted);
}

/* A number is printed only after its commit has returned, so the terminal never overstates. */
static bool commit_and_tell(struct store *store, uint64_t seed, uint64_t last, struct failure *why)
{
    for (uint64_t number = 0; number < last && !interrupt_count();) {
        if (!store_succeeded(store, history_commit(store, seed, last, &number), why))
            return false;
        if (printf("acknowledged %" PRIu64 "\n", number) < 0 || fflush(stdout) != 0)
            return interrupt_count() || failed_errno(why, "cannot print an acknowledgement");
    }
    return true;
}

static int write_history(const struct write_options *options, const struct plug_site *site)
{
    struct store store;
    struct failure why, later;
    bool created = store_succeeded(&store, store_create(&store, &site->config, NULL), &why);
    bool began =
        created && plug_site_save_note(site, false, &why) && writer_settle(&site->config, &why);
    if (began)
        give_instructions(options, site);
    bool done = began && commit_and_tell(&store, site->seed,
                                         options->commits ? options->commits : UINT64_MAX, &why);
    if (created && !store_succeeded(&store, store_finish(&store, NULL), done ? &why : &later))
        done = false;
    if (!began && !plug_site_remove(site, &later))
        command_warning("%s", later.text);
    if (!done)
        return command_error(EXIT_FAILED, "%s", why.text);
    return interrupt_count()
               ? command_error(EXIT_INTERRUPTED, "interrupted, and the database is closed")
               : EXIT_OK;
}

static int write_main(const struct invocation *invocation)
{
    const struct write_options *options = invocation->options;
    bool beside = text_same_name(options->journal_fs, JOURNAL_BESIDE);
    struct plug_site site = {0};
    struct failure why;
    interrupt_catch();
    bool ready = plug_site_name(&site, options->fs, beside ? NULL : options->journal_fs, &why) &&
                 choose_settings(invocation->run_arguments, &site.config, &why) &&
                 plug_site_create(&site, &why);
    int code = ready ? write_history(options, &site) : command_error(EXIT_USAGE, "%s", why.text);
    plug_site_close(&site);
    return code;
}

const struct command plug_write_command = {
    .name = "write",
    .summary = "Commit until the power fails, and print each acknowledgement",
    .description = "Makes a database of a few megabytes, and commits to it without end. It prints "
                   "each commit's number when the engine has acknowledged it. Each setting takes "
                   "one value.",
    .examples = "collatzbench plug write --fs /mnt/data\n"
                "collatzbench plug write --fs /mnt/data --engine sqlite",
    .options = write_settings,
    .options_bytes = sizeof(struct write_options),
    .run_options = engine_options,
    .main = write_main,
};
