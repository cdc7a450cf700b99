/* The lesson on group commit: more and more processes wait for the same journal. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    SYNC_RATE,
    GROUP,
    WAIT,
};

enum {
    PICTURED_WRITERS = 8
};

static const struct sheet_form form = {.varied = "writers",
                                       .swept_unit = "",
                                       .is_logarithmic = true,
                                       .columns = {[RATE] = {"commits/s", "", DRAWN},
                                                   [SYNC_RATE] = {"syncs/s", "", LISTED},
                                                   [GROUP] = {"commits per sync", "", DRAWN},
                                                   [WAIT] = {"one commit", "us", LISTED}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    const size_t last = sheet->row_count - 1;
    const double *one = sheet->values[0];
    const double *many = sheet->values[last];
    lesson_say("Together, %s writers were %s one. The journal was synced %s times a second for one "
               "and %s times for them all, and each sync carried %.1f commits instead of %.1f.",
               sheet->names[last].text, sheet_compare(sheet, RATE, last, 0).text,
               sheet_text(sheet, 0, SYNC_RATE).text, sheet_text(sheet, last, SYNC_RATE).text,
               many[GROUP], one[GROUP]);
    lesson_say("%s A commit took %s alone and %s in the crowd.",
               many[GROUP] > 1.5
                   ? "While one writer syncs, the others add their "
                     "records to the journal buffer, and the next sync takes all that is there."
                   : "Hardly any groups formed: a sync was over before another writer had a "
                     "record ready. Group commit pays where syncs are slow.",
               sheet_text(sheet, 0, WAIT).text, sheet_text(sheet, last, WAIT).text);
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 5000, 1);
    experiment.settings.commit = STORE_COMMIT_SYNC;
    experiment.picture = TRACE_COMMITS;

    for (uint32_t writers = 1; writers <= EXPERIMENT_PROCESSES_MAX; writers *= 2) {
        experiment.processes = writers;
        experiment.picture_name = writers == PICTURED_WRITERS ? "eight-writers" : NULL;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, format_count(writers).text, &result, why))
            return false;
        double syncs = measured(&result, "journal_syncs");
        SHEET_ADD_AT(sheet, format_count(writers).text, writers, measured_rate(&result),
                     syncs / result.elapsed_s, quotient((double)result.operations, syncs),
                     1e6 * writers / measured_rate(&result));
    }
    classroom->result = sheet->values[sheet->row_count - 1][RATE] / sheet->values[0][RATE];
    return true;
}

const struct lesson group_commit_lesson = {
    .command = {.name = "group-commit",
                .summary = "Group commit",
                .description = "Every update waits until it is durable. There is one journal, and "
                               "one process at a time may sync it. The writers go from 1 to 32.",
                LESSON_COMMAND},
    .question = "How many commits a second do 32 writers make, compared with one?",
    .choices = {{"less than twice as many", 2},
                {"2 to 16 times as many", 16},
                {"more than 16 times as many", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
