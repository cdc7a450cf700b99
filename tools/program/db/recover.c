/* `db recover`: backward after a crash, or forward from a backup. */
#include "tools/program/db/db.h"
#include "tools/program/db/timestamp.h"
#include "workloads/support/file.h"

#include <inttypes.h>

/* Opening has done the work. */
static int report_backward(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    (void)context;
    hail_recovery_report report = hail_last_recovery(db);
    if (report.recovered)
        db_print_recovery(stdout, &report);
    else
        puts("Nothing to recover: the database is sound or in use.");
    return EXIT_OK;
}

static int roll_forward(const struct invocation *invocation)
{
    const struct db_options *options = invocation->options;
    hail_recovery_limit limit = {.position = options->until_position};
    struct failure why;
    if (options->until_time && !timestamp_parse(options->until_time, &limit.time_ns, &why))
        return command_error(EXIT_USAGE, "--until-time: %s", why.text);

    hail_options engine = db_engine_options(options);
    hail_recovery_report report;
    hail_error error;
    g_autofree char *original = db_file(options->original);
    int status =
        hail_roll_forward(invocation->operands[0], original, &limit, &engine, &report, &error);
    if (status == HAIL_ENOJOURNAL)
        return command_error(EXIT_FAILED,
                             "%s; a journal outlasts its last user only with --journal-keep, and "
                             "--journal-fs says where it has moved",
                             error.message);
    if (status != HAIL_OK)
        return command_error(EXIT_FAILED, "%s", error.message);
    if (report.transactions_redone > 0)
        db_print_recovery(stdout, &report);
    else
        printf("Nothing to redo: the backup stays at position %" PRIu64 "%s%s.\n",
               report.last_position, report.last_time_ns ? ", of " : "",
               report.last_time_ns ? timestamp_format(report.last_time_ns).text : "");
    if (limit.position == 0 && limit.time_ns == 0 && !path_exists(original))
        printf("That is where the journal ends. With %s gone, nothing shows whether later journal "
               "files once followed.\n",
               original);
    return EXIT_OK;
}

static int recover_main(const struct invocation *invocation)
{
    const struct db_options *options = invocation->options;
    if (options->original)
        return roll_forward(invocation);
    if (options->until_position || options->until_time)
        return command_error(EXIT_USAGE, "only a backup can be recovered to a chosen point: "
                                         "name it, and give its original with --from");
    return db_run(invocation, DB_READ, report_backward, NULL);
}

static const struct setting recover_options[] = {
    {TEXT_SETTING("from", struct db_options, original), .value_name = "FILE",
     .help = "Roll DATABASE, a backup, forward through the journal of this original"},
    {COUNT_SETTING("until-position", struct db_options, until_position), .min = 1,
     .preset_help = "the end", .help = "Stop after this transaction, as `db journal` lists it"},
    {TEXT_SETTING("until-time", struct db_options, until_time), .value_name = "TIME",
     .preset_help = "the end", .help = "Stop at this time, such as 2031-05-17T09:30:00Z"},
    DB_JOURNAL_FS_OPTION,
    DB_JOURNAL_KEEP_OPTION,
    {0},
};

const struct command db_recover_command = {
    .name = "recover",
    .summary = "Recover a crashed database, or roll a backup forward",
    .operands = "DATABASE",
    .description = "Without --from it restores the before-images and redoes the journal, as any "
                   "open would, and says what it did.\n\n"
                   "With --from it changes the backup in place and only reads the journal. The "
                   "original file itself may be lost. Either way it can be run again if it is "
                   "interrupted.",
    .examples = "collatzbench db recover shop.hail\n"
                "collatzbench db recover monday.hail --from shop.hail --until-position 8412",
    .min_operands = 1,
    .max_operands = 1,
    .options = recover_options,
    .options_bytes = sizeof(struct db_options),
    .main = recover_main,
};
