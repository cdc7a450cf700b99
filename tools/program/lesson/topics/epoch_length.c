/* The lesson on epochs: rare ones make the work cheaper and the recovery longer. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    WRITTEN,
    RESTORED,
    REDONE,
    REREAD,
    RECOVERY,
};

enum {
    MOST_EPOCHS = 64
};

static const struct sheet_form form = {.varied = "updates per epoch",
                                       .swept_unit = "",
                                       .is_logarithmic = true,
                                       .columns = {[RATE] = {"updates/s", "", DRAWN},
                                                   [WRITTEN] = {"written each", "B", LISTED},
                                                   [RESTORED] = {"blocks undone", "", LISTED},
                                                   [REDONE] = {"redone", "", LISTED},
                                                   [REREAD] = {"journal read", "B", LISTED},
                                                   [RECOVERY] = {"recovery", "s", DRAWN}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    const size_t last = sheet->row_count - 1;
    lesson_say("Recovery starts from the last epoch. With one every %s updates, it read %s of "
               "journal, redid %s updates and took %s. With one every %s, it read %s, redid %s and "
               "took %s. The database was the same size each time.",
               sheet->names[0].text, sheet_text(sheet, 0, REREAD).text,
               sheet_text(sheet, 0, REDONE).text, sheet_text(sheet, 0, RECOVERY).text,
               sheet->names[last].text, sheet_text(sheet, last, REREAD).text,
               sheet_text(sheet, last, REDONE).text, sheet_text(sheet, last, RECOVERY).text);
    lesson_say("Only the redoing grows with the epoch. Recovery also puts back each block that "
               "changed, once however often it did, and ends by writing those again: %s blocks "
               "after the shortest epoch and %s after the longest. Where that part is the larger, "
               "a longer epoch costs little more.",
               sheet_text(sheet, 0, RESTORED).text, sheet_text(sheet, last, RESTORED).text);
    lesson_say("The other side of the bargain: each epoch writes every dirty block, and afterwards "
               "each block's next change journals its before-image again. An update cost %s of "
               "writes with the shortest epochs and %s with the longest. Updating with the "
               "longest was %s with the shortest.",
               sheet_text(sheet, 0, WRITTEN).text, sheet_text(sheet, last, WRITTEN).text,
               sheet_compare(sheet, RATE, last, 0).text);
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 40000, 0);
    experiment.duration_s = 3600; /* the count ends it, just before an epoch is due */
    experiment.ends_in_kill = true;
    const uint64_t longest = (uint64_t)(10000 * classroom->options->scale) * MOST_EPOCHS;

    for (uint64_t length = longest / MOST_EPOCHS; length <= longest; length *= 4) {
        experiment.epoch_every = length;
        experiment.operations = length * (length == longest ? 2 : 3);
        struct formatted name = format_count(length);
        struct measurement result;
        if (!experiment_run(classroom, &experiment, name.text, &result, why))
            return false;
        SHEET_ADD_AT(sheet, name.text, (double)length, measured_rate(&result),
                     measured_per_operation(&result, "journal_bytes_written") +
                         measured_per_operation(&result, "database_bytes_written"),
                     (double)result.recovery.blocks_restored,
                     (double)result.recovery.updates_redone,
                     (double)result.recovery.journal_bytes_read, result.recovery_s);
    }
    classroom->result = sheet->values[sheet->row_count - 1][RECOVERY] / sheet->values[0][RECOVERY];
    return true;
}

const struct lesson epoch_length_lesson = {
    .command = {.name = "epoch-length",
                .summary = "Epoch length against recovery time",
                .description = "An epoch, or checkpoint, writes all dirty blocks to the database "
                               "file. One process updates at random, with epochs ever further "
                               "apart. It is killed at the worst moment, just before one is due, "
                               "and the next open has to recover.",
                LESSON_COMMAND},
    .question = "With epochs 64 times as far apart, how much longer does recovery take?",
    .choices = {{"less than twice as long", 2},
                {"2 to 32 times as long", 32},
                {"more than 32 times as long", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
