/* The lesson on a crash: what each journal and commit setting loses, beside what it costs. */
#include "tools/program/lesson/experiment.h"
#include "tools/program/lesson/power_cut.h"
#include "tools/program/lesson/sheet.h"
#include "workloads/support/random.h"

#include <inttypes.h>

enum {
    RATE,
    MEAN_LOST,
    MOST_LOST,
    OPENED,
};

enum {
    BEFORE_SYNC,
    BEFORE_ASYNC,
    NOBEFORE_SYNC,
    NOBEFORE_ASYNC,
    NO_JOURNAL,
};

static const struct {
    const char *name;
    enum store_journal journal;
    enum store_commit commit;
} settings[] = {
    [BEFORE_SYNC] = {"before, sync", STORE_JOURNAL_BEFORE, STORE_COMMIT_SYNC},
    [BEFORE_ASYNC] = {"before, async", STORE_JOURNAL_BEFORE, STORE_COMMIT_ASYNC},
    [NOBEFORE_SYNC] = {"nobefore, sync", STORE_JOURNAL_NOBEFORE, STORE_COMMIT_SYNC},
    [NOBEFORE_ASYNC] = {"nobefore, async", STORE_JOURNAL_NOBEFORE, STORE_COMMIT_ASYNC},
    [NO_JOURNAL] = {"off", STORE_JOURNAL_OFF, STORE_COMMIT_ASYNC},
};

enum {
    CUTS_SEARCHED = 40,
    SHORT_SEEDS = 100000, /* easy to type again */
};

/* It tore a block and, where the setting allows that, lost an update. */
static bool is_instructive(const struct scenario *scenario, const struct scenario_report *report)
{
    return power_cut_torn_blocks(scenario, report) > 0 &&
           (scenario->options.sync_commit || power_cut_lost(report) > 0);
}

/* Without --cut, it tells the first instructive cut among those that the seed leads to. */
static bool narrate_one_cut(const struct lesson_options *options,
                            const struct store_settings *setting, struct failure *why)
{
    struct random random = random_seeded(options->seed, 1);
    struct scenario scenario = power_cut_scenario(setting, options->seed);
    scenario.fault_call = options->cut;
    for (int attempt = 1;; attempt++) {
        struct scenario_report report;
        bool ok = power_cut_run(&scenario, &report, why);
        bool chosen =
            options->cut || attempt == CUTS_SEARCHED || is_instructive(&scenario, &report);
        if (ok && chosen)
            power_cut_narrate(&scenario, &report);
        scenario_report_free(&report);
        if (!ok || chosen)
            return ok;
        scenario = power_cut_scenario(setting, random_below(&random, SHORT_SEEDS));
    }
}

static void explain(const struct sheet *sheet, uint64_t cuts)
{
    const double *sync = sheet->values[BEFORE_SYNC];
    const double *async = sheet->values[BEFORE_ASYNC];
    lesson_say("The speeds are from this filesystem, and the losses from %" PRIu64 " simulated "
               "cuts at random moments for each setting; the cuts told above are not among them. "
               "The commit setting decides what is lost: with "
               "before-images, sync lost at most %.0f acknowledged updates and async at most %.0f, "
               "and async was %s sync. (The simulated pool is tiny, so evictions sync its journal "
               "often. A real one can lose a tenth of a second or more.)",
               cuts, sync[MOST_LOST], async[MOST_LOST],
               lesson_compare(async[RATE], sync[RATE]).text);
    lesson_say(
        "The journal setting decides how you get the rest back. With before-images the "
        "database opened after %s of the cuts, and without them after %s. Without them, any "
        "cut while it is open for writing calls for a backup. With no journal there is no way "
        "back, and doing without one was %s `before, async`.",
        sheet_text(sheet, BEFORE_ASYNC, OPENED).text,
        sheet_text(sheet, NOBEFORE_ASYNC, OPENED).text,
        lesson_compare(sheet->values[NO_JOURNAL][RATE], async[RATE]).text);
}

static bool teach(struct classroom *classroom, struct failure *why)
{
    const struct lesson_options *options = classroom->options;
    struct sheet sheet = {.varied = "journal, commit",
                          .columns = {[RATE] = {"updates/s", "", DRAWN},
                                      [MEAN_LOST] = {"updates lost, mean", "", DRAWN},
                                      [MOST_LOST] = {"most", "", LISTED},
                                      [OPENED] = {"opened after the cut", "%", DRAWN}}};
    const uint64_t cuts = 10 + (uint64_t)(90 * options->scale);
    struct experiment experiment = experiment_new(classroom, 50000, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        experiment.settings.journal = settings[i].journal;
        experiment.settings.commit = settings[i].commit;
        struct measurement result;
        struct power_cuts tally;
        if (!experiment_run(classroom, &experiment, settings[i].name, &result, why) ||
            !power_cuts_tally(&experiment.settings, options->seed, cuts, &tally, why))
            return false;
        SHEET_ADD(&sheet, settings[i].name, measured_rate(&result),
                  (double)tally.lost / (double)cuts, (double)tally.most_lost,
                  100 - 100 * (double)tally.refusals / (double)cuts);
        printf("Journal %s (%s updates a second)\n", settings[i].name,
               sheet_text(&sheet, i, RATE).text);
        if (!narrate_one_cut(options, &experiment.settings, why))
            return false;
    }
    sheet_show(&sheet, classroom);
    explain(&sheet, cuts);
    const double *async = sheet.values[BEFORE_ASYNC];
    classroom->result = async[OPENED] < 100 ? 2 : async[MOST_LOST] > 0;
    return true;
}

const struct lesson crash_lesson = {
    .command = {.name = "crash",
                .summary = "What a power cut loses, and what safety costs",
                .description = "Two processes update a small database on a simulated disk, and the "
                               "power is cut. The disk keeps, drops or tears whatever was not "
                               "synced. This happens under each journal and commit setting, whose "
                               "speed is measured on the real disk.",
                .options = lesson_settings,
                .options_bytes = sizeof(struct lesson_options),
                .main = lesson_main},
    .question = "What can a cut lose with the defaults, before-images and async commit?",
    .choices = {{"nothing that was acknowledged", 1},
                {"the latest updates", 2},
                {"the whole database", INFINITY}},
    .teach = teach,
};
