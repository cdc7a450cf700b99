/* The lesson on full block writes: writing less can make the kernel read. */
#include "tools/program/lesson/experiment.h"

enum {
    BLOCKS,
    WRITTEN,
    KERNEL_READ,
    FLUSH,
    SPEED,
};

static const struct sheet_form form = {
    .varied = "full block writes",
    .columns = {[BLOCKS] = {"blocks", "", LISTED},
                [WRITTEN] = {"written by the engine", "B", DRAWN},
                [KERNEL_READ] = {"read by the kernel", "B", DRAWN},
                [FLUSH] = {"time of the epoch", "s", DRAWN},
                [SPEED] = {"blocks/s", "", LISTED}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    const double *off = sheet->values[false];
    const double *on = sheet->values[true];
    lesson_say("Writing only the bytes in use, the engine wrote %s for %s blocks, and the kernel "
               "read %s from the disk meanwhile. Writing whole blocks, it wrote %s, the kernel "
               "read %s, and the epoch was %s before.",
               sheet_text(sheet, false, WRITTEN).text, sheet_text(sheet, false, BLOCKS).text,
               sheet_text(sheet, false, KERNEL_READ).text, sheet_text(sheet, true, WRITTEN).text,
               sheet_text(sheet, true, KERNEL_READ).text,
               sheet_compare(sheet, SPEED, true, false).text);
    if (off[KERNEL_READ] > on[KERNEL_READ] + off[WRITTEN] / 4)
        lesson_say("The kernel caches and writes whole pages. To change part of one that it does "
                   "not hold, it must first read the rest: a read-modify-write. A write that "
                   "covers the page needs no read.");
    else
        lesson_say("The kernel caches and writes whole pages, so changing part of one that it does "
                   "not hold would take a read first. Few such reads were counted here: this "
                   "filesystem kept the pages in memory, or does not account for its reads.");
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 200000, 25);
    /* So few that dirty blocks are seldom neighbours, which would be written as one. */
    experiment.operations = experiment.keys / 100;
    experiment.loaded_backwards = experiment.warm_pool = experiment.cold_page_cache = true;

    for (int on = false; on <= true; on++) {
        experiment.settings.full_block_writes = on;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, on ? "on" : "off", &result, why))
            return false;
        SHEET_ADD(sheet, on ? "on" : "off", measured(&result, "blocks_written"),
                  measured(&result, "database_bytes_written"), (double)result.kernel_read_bytes,
                  result.flush_s, measured(&result, "blocks_written") / result.flush_s);
    }
    classroom->result = sheet->values[true][FLUSH] / sheet->values[false][FLUSH];
    return true;
}

const struct lesson full_block_writes_lesson = {
    .command = {.name = "full-block-writes",
                .summary = "Full block writes",
                .description =
                    "The pool holds a database of partly filled blocks, which the kernel "
                    "has dropped from its own cache. Some blocks change, and an epoch "
                    "writes them: first only their bytes in use, then whole.",
                LESSON_COMMAND},
    .question = "Whole blocks are more bytes. How long does the epoch take with them?",
    .choices = {{"less time", 1 / 1.2}, {"about the same time", 1.2}, {"more time", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
