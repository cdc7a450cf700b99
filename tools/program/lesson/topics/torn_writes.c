/* The lesson on before-images: what they cost, and the torn blocks that they mend. */
#include "tools/program/lesson/experiment.h"
#include "tools/program/lesson/power_cut.h"

#include <inttypes.h>

enum {
    RATE,
    JOURNAL,
    IMAGES,
    TORN,
    RUINED,
    RUINED_WITHOUT_TEARS,
};

static const struct sheet_form form = {
    .varied = "journal",
    .columns = {[RATE] = {"updates/s", "", DRAWN},
                [JOURNAL] = {"journal each", "B", DRAWN},
                [IMAGES] = {"with an image", "%", LISTED},
                [TORN] = {"torn", "", LISTED},
                [RUINED] = {"ruined", "%", DRAWN},
                [RUINED_WITHOUT_TEARS] = {"if none tore", "%", LISTED}}};

/* By journal mode, and then on a disk that tears and one that does not. Every round gives the same.
 */
static struct power_cuts tallies[2][2];

/* Without images the engine would not even try to recover. Here it is made to. */
static bool simulate(const struct lesson_options *options, struct failure *why)
{
    for (int mode = STORE_JOURNAL_BEFORE; mode <= STORE_JOURNAL_NOBEFORE; mode++) {
        for (int never_tears = false; never_tears <= true; never_tears++) {
            enum rule broken = mode == STORE_JOURNAL_BEFORE ? NO_RULE : RULE_BEFORE_IMAGE;
            struct scenario scenario =
                power_cut_scenario(STORE_JOURNAL_BEFORE, STORE_COMMIT_ASYNC, broken, options->seed);
            struct power_cuts *tally = &tallies[mode][never_tears];
            scenario.machine.never_tears = never_tears;
            if (!power_cuts_tally(scenario, 20 + (uint64_t)(180 * options->scale), tally, why) ||
                (broken == NO_RULE && !power_cuts_all_kept_promises(tally, why)))
                return false;
        }
    }
    return true;
}

static double percent_ruined(const struct power_cuts *tally)
{
    return 100 * (double)tally->failures / (double)tally->cuts;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    if (classroom->round == 0 && !simulate(classroom->options, why))
        return false;
    struct experiment experiment = experiment_new(classroom, 100000, 10);
    experiment.epoch_every = experiment.keys / 5;
    experiment.operations = 6 * experiment.epoch_every;

    for (enum store_journal mode = STORE_JOURNAL_BEFORE; mode <= STORE_JOURNAL_NOBEFORE; mode++) {
        const char *name = mode == STORE_JOURNAL_BEFORE ? "before" : "nobefore";
        experiment.settings.journal = mode;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, name, &result, why))
            return false;
        SHEET_ADD(sheet, name, measured_rate(&result),
                  measured_per_operation(&result, "journal_bytes_written"),
                  100 * measured_per_operation(&result, "before_images"),
                  (double)tallies[mode][false].torn_blocks, percent_ruined(&tallies[mode][false]),
                  percent_ruined(&tallies[mode][true]));
    }
    classroom->result = sheet->values[STORE_JOURNAL_BEFORE][JOURNAL] /
                        sheet->values[STORE_JOURNAL_NOBEFORE][JOURNAL];
    return true;
}

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    const struct power_cuts *with = tallies[STORE_JOURNAL_BEFORE],
                            *without = tallies[STORE_JOURNAL_NOBEFORE];
    lesson_say("The price: %.0f%% of the updates were the first to change their block since an "
               "epoch, and so journaled its old image. That made %s of journal for an update "
               "instead of %s, and the work was %s without images.",
               sheet->values[STORE_JOURNAL_BEFORE][IMAGES],
               sheet_text(sheet, STORE_JOURNAL_BEFORE, JOURNAL).text,
               sheet_text(sheet, STORE_JOURNAL_NOBEFORE, JOURNAL).text,
               sheet_compare(sheet, RATE, STORE_JOURNAL_BEFORE, STORE_JOURNAL_NOBEFORE).text);
    lesson_say("What it buys: %" PRIu64 " simulated power cuts tore %" PRIu64
               " block writes. Recovery "
               "found a bad checksum in %" PRIu64
               " of the blocks that it restored, and every database came back whole. "
               "(A tear does no harm if it falls on bytes that did not change, or on a block that "
               "is new or was written again.)",
               with->cuts, with->torn_blocks, with->mended_blocks);
    lesson_say(
        "Without images the engine refuses to recover at all. Here it was made to try, by redoing "
        "the journal on the file as it was, "
        "and %" PRIu64 " of %" PRIu64
        " cuts ruined the database. On a disk that never tears a write, %" PRIu64 " still did: "
        "a split changes several blocks, and a cut keeps some and drops others. Images mend both.",
        without[false].failures, without[false].cuts, without[true].failures);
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
    .form = &form,
    .measure = measure,
    .explain = explain,
};
