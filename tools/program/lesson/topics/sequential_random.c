/* The lesson on sequential and random I/O: the same updates in two orders. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    READS,
    WRITES,
    WRITE_TIME,
    JOURNAL,
};

enum {
    IN_ORDER,
    AT_RANDOM,
};

static const struct sheet_form form = {
    .varied = "order of keys",
    .columns = {[RATE] = {"updates/s", "", DRAWN},
                [READS] = {"blocks read per 1000", "", DRAWN},
                [WRITES] = {"written per 1000", "", LISTED},
                [WRITE_TIME] = {"time to write a block", "us", DRAWN},
                [JOURNAL] = {"journal each", "B", LISTED}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)why;
    const double *ordered = sheet->values[IN_ORDER];
    const double *random = sheet->values[AT_RANDOM];
    lesson_say("Updating in order was %s updating at random. In order, a block came into the pool "
               "once for %.1f updates; at random, once for %.1f, because the next key was seldom "
               "in a block that the pool still held.",
               sheet_compare(sheet, RATE, IN_ORDER, AT_RANDOM).text, quotient(1000, ordered[READS]),
               quotient(1000, random[READS]));
    lesson_say("Writing a block took %s in order and %s at random. %s",
               sheet_text(sheet, IN_ORDER, WRITE_TIME).text,
               sheet_text(sheet, AT_RANDOM, WRITE_TIME).text,
               sheet_spread(sheet, AT_RANDOM, WRITE_TIME).least >
                       1.2 * sheet_spread(sheet, IN_ORDER, WRITE_TIME).most
                   ? "So scattered writes were dearer one by one, too: neighbours can share a "
                     "system call, and a disk's head need not move between them."
                   : "So a scattered write was not clearly dearer here, and what counted was the "
                     "number of blocks moved. A magnetic disk would add a seek to each.");
    lesson_say("Either way the journal was only ever appended to. That is why a database has one: "
               "it makes an update durable with a sequential write, and lets the random one wait.");
    if (!classroom->has_direct_io)
        lesson_say("This filesystem has no direct I/O, so the page cache stood in for the disk.");
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 200000, 3);
    experiment.operations = experiment.keys;
    experiment.settings.buffers_bytes = experiment.keys * EXPERIMENT_VALUE_BYTES / 6;
    experiment.settings.direct = classroom->has_direct_io;
    experiment.picture = TRACE_OFFSETS;

    for (int order = IN_ORDER; order <= AT_RANDOM; order++) {
        const char *name = order == IN_ORDER ? "in order" : "at random";
        experiment.activity = order == IN_ORDER ? UPDATE_IN_ORDER : UPDATE_AT_RANDOM;
        experiment.picture_name = order == IN_ORDER ? "in-order" : "at-random";
        struct measurement result;
        if (!experiment_run(classroom, &experiment, name, &result, why))
            return false;
        SHEET_ADD(sheet, name, measured_rate(&result),
                  1000 * measured_per_operation(&result, "blocks_read"),
                  1000 * measured_per_operation(&result, "blocks_written"),
                  quotient(measured(&result, "database_write_ns") / 1e3,
                           measured(&result, "blocks_written")),
                  measured_per_operation(&result, "journal_bytes_written"));
    }
    classroom->result = sheet->values[IN_ORDER][RATE] / sheet->values[AT_RANDOM][RATE];
    return true;
}

const struct lesson sequential_random_lesson = {
    .command = {.name = "sequential-random",
                .summary = "Sequential and random I/O",
                .description = "One process updates the keys of a database that is about seven "
                               "times the size of its pool, past the kernel's cache. It takes the "
                               "keys first in order, then at random.",
                LESSON_COMMAND},
    .question = "How much faster is it in order?",
    .choices = {{"less than twice", 2}, {"2 to 10 times", 10}, {"more than 10 times", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
