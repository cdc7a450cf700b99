/* The lesson on a crash: what each journal and commit setting loses, beside what it costs. */
#include "tools/program/lesson/experiment.h"
#include "tools/program/lesson/film/page.h"
#include "tools/program/lesson/power_cut.h"
#include "workloads/support/random.h"

#include <inttypes.h>

enum {
    RATE,
    MEAN_LOST,
    MOST_LOST,
    REFUSALS,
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

static const struct sheet_form form = {.varied = "journal, commit",
                                       .columns = {[RATE] = {"updates/s", "", DRAWN},
                                                   [MEAN_LOST] = {"updates lost, mean", "", DRAWN},
                                                   [MOST_LOST] = {"most", "", LISTED},
                                                   [REFUSALS] = {"refused to open", "", LISTED}}};

static uint64_t cuts_for(const struct lesson_options *options)
{
    return 10 + (uint64_t)(90 * options->scale);
}

static struct scenario scenario_for(const struct lesson_options *options, size_t setting,
                                    uint64_t seed)
{
    return power_cut_scenario(settings[setting].journal, settings[setting].commit,
                              (enum rule)options->broken_rule, seed);
}

/* Without --cut, it tells the first instructive cut among those that the seed leads to. */
static bool narrate_one_cut(const struct lesson_options *options, size_t setting,
                            struct failure *why)
{
    struct random random = random_seeded(options->seed, 1);
    struct scenario scenario = scenario_for(options, setting, options->seed);
    scenario.fault_call = options->cut;
    for (int attempt = 1;; attempt++) {
        struct scenario_report report;
        bool has_failed = !scenario_run(&scenario, &report);
        bool chosen =
            options->cut || attempt == CUTS_SEARCHED || is_instructive(&scenario, &report);
        if (chosen && !has_failed) {
            story_begin("Journal %s", settings[setting].name);
            power_cut_narrate(&scenario, &report);
            story_end();
        }
        scenario_report_free(&report);
        if (chosen || has_failed)
            return power_cuts_all_kept_promises(
                &(struct power_cuts){.failures = has_failed, .failure = scenario}, why);
        scenario = scenario_for(options, setting, random_below(&random, SHORT_SEEDS));
    }
}

/* The simulated disk gives the same in every round. */
static bool simulate(const struct lesson_options *options, struct power_cuts *tallies,
                     struct failure *why)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (!narrate_one_cut(options, i, why))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (!power_cuts_tally(scenario_for(options, i, options->seed), cuts_for(options),
                              &tallies[i], why) ||
            !power_cuts_all_kept_promises(&tallies[i], why))
            return false;
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    static struct power_cuts tallies[G_N_ELEMENTS(settings)];
    if (classroom->round == 0 && !simulate(classroom->options, tallies, why))
        return false;
    struct experiment experiment = experiment_new(classroom, 50000, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        experiment.settings.journal = settings[i].journal;
        experiment.settings.commit = settings[i].commit;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, settings[i].name, &result, why))
            return false;
        bool has_journal = i != NO_JOURNAL; /* without one there is no database to count in */
        SHEET_ADD(sheet, settings[i].name, measured_rate(&result),
                  has_journal ? (double)tallies[i].lost / (double)tallies[i].cuts : NAN,
                  has_journal ? (double)tallies[i].most_lost : NAN, (double)tallies[i].refusals);
    }
    classroom->result =
        tallies[BEFORE_ASYNC].refusals > 0 ? 2 : tallies[BEFORE_ASYNC].most_lost > 0;
    return true;
}

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)why;
    lesson_say("The speeds are from this filesystem, and the losses from %" PRIu64 " simulated "
               "cuts at random moments for each setting; the cuts told above are not among them. "
               "The commit setting decides what is lost: with before-images, sync lost at most "
               "%.0f acknowledged updates and async at most %.0f, "
               "and async was %s sync. (The simulated pool is tiny, so evictions sync its journal "
               "often. A real one can lose a tenth of a second or more.)",
               cuts_for(classroom->options), sheet->values[BEFORE_SYNC][MOST_LOST],
               sheet->values[BEFORE_ASYNC][MOST_LOST],
               sheet_compare(sheet, RATE, BEFORE_ASYNC, BEFORE_SYNC).text);
    lesson_say("The journal setting decides how you get the rest back. With before-images the "
               "database recovers by itself. "
               "Without them it refuses to open whenever its header says that it was open, damaged "
               "or not: it cannot know. "
               "So those counts show only how many cuts fell between the opening and the closing. "
               "A backup can then be rolled forward "
               "through the journal. With no journal there is no way back, and doing without one "
               "was %s `before, async`.",
               sheet_compare(sheet, RATE, NO_JOURNAL, BEFORE_ASYNC).text);
    return true;
}

static int crash_main(const struct invocation *invocation)
{
    const struct lesson_options *options = invocation->options;
    if (!options->html)
        return lesson_main(invocation);
    if (options->cut || options->broken_rule != NO_RULE)
        return command_error(
            EXIT_USAGE, "--html takes no --cut or --break: its page offers every cut of one run");
    struct failure why;
    return crash_page_write(options->html, options->json, &why)
               ? EXIT_OK
               : command_error(EXIT_FAILED, "%s", why.text);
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
                .main = crash_main},
    .question = "What can a cut lose with the defaults, before-images and async commit?",
    .choices = {{"nothing that was acknowledged", 1},
                {"the latest updates", 2},
                {"the whole database", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
