/* The lesson on what a sync costs: the same updates, with and without waiting for the disk. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    SYNCS,
    UPDATES_PER_SYNC,
    SYNC_TIME,
    SYNC_SHARE,
};

/* No device confirms a write this quickly. */
static const double implausible_sync_us = 10;

static const struct sheet_form form = {
    .varied = "commit",
    .columns = {[RATE] = {"updates/s", "", DRAWN},
                [SYNCS] = {"syncs", "", LISTED},
                [UPDATES_PER_SYNC] = {"updates per sync", "", DRAWN},
                [SYNC_TIME] = {"one sync", "us", LISTED},
                [SYNC_SHARE] = {"time in syncs", "%", DRAWN}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    const double *sync = sheet->values[STORE_COMMIT_SYNC];
    lesson_say("Not waiting was %s waiting. A sync took %s, so one process that waits for each "
               "cannot pass %s updates a second, however fast its CPU. It reached %s, and spent "
               "%s of its time in syncs.",
               sheet_compare(sheet, RATE, STORE_COMMIT_ASYNC, STORE_COMMIT_SYNC).text,
               sheet_text(sheet, STORE_COMMIT_SYNC, SYNC_TIME).text,
               format_brief(quotient(1e6, sync[SYNC_TIME])).text,
               sheet_text(sheet, STORE_COMMIT_SYNC, RATE).text,
               sheet_text(sheet, STORE_COMMIT_SYNC, SYNC_SHARE).text);
    lesson_say("With async commit, one sync served %s updates on average. That has a price: "
               "until their sync, a power cut loses updates that the program was told were done.",
               sheet_text(sheet, STORE_COMMIT_ASYNC, UPDATES_PER_SYNC).text);
    if (sync[SYNC_TIME] < implausible_sync_us)
        lesson_say("Syncs this quick hardly reach a device. This storage is probably memory, or "
                   "ignores them.");
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 10000, 2);
    for (enum store_commit commit = STORE_COMMIT_ASYNC; commit <= STORE_COMMIT_SYNC; commit++) {
        const char *name = commit == STORE_COMMIT_SYNC ? "sync" : "async";
        experiment.settings.commit = commit;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, name, &result, why))
            return false;
        double syncs = measured(&result, "journal_syncs");
        double sync_s = measured(&result, "journal_sync_ns") / 1e9;
        SHEET_ADD(sheet, name, measured_rate(&result), syncs,
                  quotient((double)result.operations, syncs), quotient(1e6 * sync_s, syncs),
                  100 * sync_s / result.elapsed_s);
    }
    classroom->result =
        sheet->values[STORE_COMMIT_ASYNC][RATE] / sheet->values[STORE_COMMIT_SYNC][RATE];
    return true;
}

const struct lesson sync_cost_lesson = {
    .command = {.name = "sync-cost",
                .summary = "What a sync costs",
                .description = "A write only hands bytes to the kernel; a sync waits until the "
                               "disk has them. One process updates a small database, first leaving "
                               "the journal to be synced now and then, then waiting for a sync "
                               "after every update.",
                LESSON_COMMAND},
    .question = "How much slower is it to wait?",
    .choices = {{"less than 10 times", 10},
                {"10 to 100 times", 100},
                {"more than 100 times", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
