/* The lesson on sync_io: whether the journal passes through the page cache. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    WRITTEN,
    CACHED,
    WRITES,
    IO_TIME,
};

static const struct sheet_form form = {
    .varied = "sync_io",
    .columns = {[RATE] = {"updates/s", "", DRAWN},
                [WRITTEN] = {"journal written", "B", DRAWN},
                [CACHED] = {"journal in the page cache", "B", DRAWN},
                [WRITES] = {"writes", "", LISTED},
                [IO_TIME] = {"time in them", "s", LISTED}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    lesson_say("With sync_io off, %s of journal was written and %s of it stayed in the page cache. "
               "With it on, %s was written and %s stayed. Nothing reads a journal but recovery, so "
               "whatever it occupies there is taken from blocks that will be read again.",
               sheet_text(sheet, false, WRITTEN).text, sheet_text(sheet, false, CACHED).text,
               sheet_text(sheet, true, WRITTEN).text, sheet_text(sheet, true, CACHED).text);
    lesson_say("On was %s off. Off, a write copies into the cache and a later fdatasync waits for "
               "the disk: %s in all. On, each write goes to the disk itself and waits: %s in all. "
               "An update is equally durable either way. The memory saved matters once the "
               "database outgrows RAM, which this small one does not.",
               sheet_compare(sheet, RATE, true, false).text, sheet_text(sheet, false, IO_TIME).text,
               sheet_text(sheet, true, IO_TIME).text);
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    if (!classroom->has_direct_io)
        return failed(why, "this filesystem has no direct I/O, which is what the lesson is about; "
                           "name another with --fs");
    struct experiment experiment = experiment_new(classroom, 50000, 5);
    experiment.operations = 10 * experiment.keys;
    experiment.counts_cached_journal = true;

    for (int on = false; on <= true; on++) {
        experiment.settings.sync_io = on;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, on ? "on" : "off", &result, why))
            return false;
        SHEET_ADD(sheet, on ? "on" : "off", measured_rate(&result),
                  measured(&result, "journal_bytes_written"), (double)result.journal_cached_bytes,
                  measured(&result, "journal_writes"),
                  (measured(&result, "journal_write_ns") + measured(&result, "journal_sync_ns")) /
                      1e9);
    }
    classroom->result = quotient(sheet->values[false][CACHED], sheet->values[false][WRITTEN]);
    return true;
}

const struct lesson sync_io_lesson = {
    .command = {.name = "sync-io",
                .summary = "sync_io and the page cache",
                .description = "The journal is written once and, short of a crash, never read. "
                               "With sync_io off it goes through the kernel's page cache and is "
                               "then synced. With sync_io on it goes straight to the disk.",
                LESSON_COMMAND},
    .question = "With sync_io off, how much of the journal is still in memory after its sync?",
    .choices = {{"next to none", 0.1}, {"some of it", 0.9}, {"nearly all", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
