/* The lesson on before-images: what they cost, and the torn blocks that they mend. */
#include "tools/program/lesson/experiment.h"
#include "tools/program/lesson/power_cut.h"
#include "tools/program/lesson/sheet.h"

#include <inttypes.h>

enum {
    RATE,
    JOURNAL,
    IMAGES,
    TORN,
    MENDED,
    OPENED,
};

static void explain(const struct sheet *sheet, uint64_t cuts)
{
    const double *before = sheet->values[STORE_JOURNAL_BEFORE];
    const double *nobefore = sheet->values[STORE_JOURNAL_NOBEFORE];
    lesson_say("The price: %.0f%% of the updates were the first to change their block since an "
               "epoch, and so journaled its old image. That made %s of journal for an update "
               "instead of %s, and the work was %s without images.",
               before[IMAGES], sheet_text(sheet, STORE_JOURNAL_BEFORE, JOURNAL).text,
               sheet_text(sheet, STORE_JOURNAL_NOBEFORE, JOURNAL).text,
               lesson_compare(before[RATE], nobefore[RATE]).text);
    lesson_say("What it buys: %" PRIu64 " simulated power cuts tore %.0f block writes. Recovery "
               "found a bad checksum in %.0f of the blocks that it restored, and the database "
               "opened after %s of the cuts. (A tear does no harm if it falls on bytes that did "
               "not change, or on a block that is new or was written again.)",
               cuts, before[TORN], before[MENDED],
               sheet_text(sheet, STORE_JOURNAL_BEFORE, OPENED).text);
    lesson_say("Without images, %.0f writes were torn, and the database opened after %s of the "
               "cuts. The journal says what to do to a block, but a torn block is neither the old "
               "one nor the new, so there is nothing to do it to. That takes a backup.",
               nobefore[TORN], sheet_text(sheet, STORE_JOURNAL_NOBEFORE, OPENED).text);
}

static bool teach(struct classroom *classroom, struct failure *why)
{
    struct sheet sheet = {.varied = "journal",
                          .columns = {[RATE] = {"updates/s", "", DRAWN},
                                      [JOURNAL] = {"journal each", "B", DRAWN},
                                      [IMAGES] = {"with an image", "%", LISTED},
                                      [TORN] = {"torn", "", LISTED},
                                      [MENDED] = {"mended", "", LISTED},
                                      [OPENED] = {"opened after a cut", "%", DRAWN}}};
    const uint64_t cuts = 20 + (uint64_t)(180 * classroom->options->scale);
    struct experiment experiment = experiment_new(classroom, 100000, 2);
    experiment.epoch_every = experiment.keys / 5;
    experiment.operations = 20 * experiment.epoch_every;

    for (enum store_journal mode = STORE_JOURNAL_BEFORE; mode <= STORE_JOURNAL_NOBEFORE; mode++) {
        const char *name = mode == STORE_JOURNAL_BEFORE ? "before" : "nobefore";
        experiment.settings.journal = mode;
        struct measurement result;
        struct power_cuts tally;
        if (!experiment_run(classroom, &experiment, name, &result, why) ||
            !power_cuts_tally(&experiment.settings, classroom->options->seed, cuts, &tally, why))
            return false;
        SHEET_ADD(&sheet, name, measured_rate(&result),
                  measured_per_operation(&result, "journal_bytes_written"),
                  100 * measured_per_operation(&result, "before_images"), (double)tally.torn_blocks,
                  (double)tally.mended_blocks, 100 - 100 * (double)tally.refusals / (double)cuts);
    }
    sheet_show(&sheet, classroom);
    explain(&sheet, cuts);
    classroom->result =
        sheet.values[STORE_JOURNAL_BEFORE][JOURNAL] / sheet.values[STORE_JOURNAL_NOBEFORE][JOURNAL];
    return true;
}

const struct lesson torn_writes_lesson = {
    .command = {.name = "torn-writes",
                .summary = "Before-images and torn writes",
                .description = "A disk writes a sector whole, but a block has eight, and a power "
                               "cut can leave some old and some new. So the journal can keep a "
                               "block's image from before its first change after each epoch. One "
                               "process updates at random, with those images and without, and the "
                               "simulated disk shows what a cut does to each.",
                LESSON_COMMAND},
    .question = "An image is thirty times an update. How much larger do images make the journal?",
    .choices = {{"less than twice", 2}, {"2 to 15 times", 15}, {"more than 15 times", INFINITY}},
    .teach = teach,
};
