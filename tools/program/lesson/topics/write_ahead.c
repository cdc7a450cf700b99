/* The lesson on the engine's rules: each is broken in turn, to see what it costs and what it is
 * for. */
#include "tools/program/lesson/lesson.h"
#include "tools/program/lesson/power_cut.h"

#include <inttypes.h>

enum {
    RATE_KEPT,
    RATE_BROKEN,
    GAIN,
    FAILED_KEPT,
    FAILED_BROKEN,
};

enum {
    /* A disk with a volatile cache, at 2 ms a sync and 100 MB a second. */
    SYNC_NS = 2000000,
    WRITE_NS_PER_KIB = 10000,
    TIMED_RUNS = 10,
};

static const struct {
    const char *broken;
    enum store_commit commit; /* under which it matters most */
    const char *moral;
} rules[RULES] = {
    [RULE_WRITE_AHEAD] =
        {"No wait for the journal before a block is written", STORE_COMMIT_ASYNC,
         "A block must not reach the file before the records that can undo and explain it."},
    [RULE_BEFORE_IMAGE] = {"No before-images", STORE_COMMIT_ASYNC,
                           "Redo needs a sound tree to start from. A cut leaves old, new and torn "
                           "blocks side by side, and only images lead back to one."},
    [RULE_COMMIT_SYNC] = {"No sync at commit", STORE_COMMIT_SYNC,
                          "A write only reaches the page cache. A commit that is acknowledged "
                          "before its sync can still be lost."},
    [RULE_EPOCH_SYNC] = {"No sync of the database file at an epoch", STORE_COMMIT_ASYNC,
                         "An epoch ends by giving up the journal before it, so its blocks and its "
                         "header must be on the disk first."},
    [RULE_DIRECTORY_SYNC] = {"No sync of the directory", STORE_COMMIT_SYNC,
                             "A sync makes a file's bytes durable, and not its name. A new journal "
                             "file can vanish with all that was synced in it."},
};

static const struct sheet_form form = {
    .varied = "rule broken",
    .columns = {[RATE_KEPT] = {"updates/s", "", LISTED},
                [RATE_BROKEN] = {"without it", "", LISTED},
                [GAIN] = {"speed gained", "x", DRAWN},
                [FAILED_KEPT] = {"cuts failed", "%", LISTED},
                [FAILED_BROKEN] = {"failed without it", "%", DRAWN}}};

static uint64_t cuts_for(const struct lesson_options *options)
{
    return 100 + (uint64_t)(200 * options->scale);
}

static struct scenario scenario_for(enum rule rule, bool is_broken, uint64_t seed)
{
    struct scenario scenario = power_cut_scenario(STORE_JOURNAL_BEFORE, rules[rule].commit,
                                                  is_broken ? rule : NO_RULE, seed);
    scenario.transaction_percent = 0;
    scenario.options.epoch_journal_bytes /= 4; /* so that enough cuts fall soon after one */
    return scenario;
}

static double simulated_rate(struct scenario scenario)
{
    scenario.fault = SIM_NO_FAULT;
    scenario.machine.sync_ns = SYNC_NS;
    scenario.machine.write_ns_per_kib = WRITE_NS_PER_KIB;
    double updates = 0, seconds = 0;
    for (int run = 0; run < TIMED_RUNS; run++, scenario.machine.seed++) {
        struct scenario_report report;
        scenario_run(&scenario, &report); /* the tallies judge it */
        updates += (double)report.acknowledged;
        seconds += (double)report.work_ns / 1e9;
        scenario_report_free(&report);
    }
    return updates / seconds;
}

static void tell_failure(enum rule rule, const struct power_cuts *tally)
{
    story_begin("%s", rules[rule].broken);
    if (tally->failures > 0) {
        struct scenario_report report;
        scenario_run(&tally->failure, &report);
        power_cut_narrate_writes(&tally->failure, &report);
        scenario_report_free(&report);
    } else {
        story_tell("no failure", "none of these %" PRIu64 " cuts exposed it; try another --seed",
                   tally->cuts);
    }
    story_tell("the rule", "%s", rules[rule].moral);
    story_end();
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    const uint64_t seed = classroom->options->seed, cuts = cuts_for(classroom->options);
    struct power_cuts kept[2], broken; /* by commit mode */
    if (!power_cuts_tally(scenario_for(RULE_WRITE_AHEAD, false, seed), cuts,
                          &kept[STORE_COMMIT_ASYNC], why) ||
        !power_cuts_tally(scenario_for(RULE_COMMIT_SYNC, false, seed), cuts,
                          &kept[STORE_COMMIT_SYNC], why))
        return false;
    classroom->result = 0;
    for (enum rule rule = RULE_WRITE_AHEAD; rule < RULES; rule++) {
        if (!power_cuts_tally(scenario_for(rule, true, seed), cuts, &broken, why))
            return false;
        tell_failure(rule, &broken);
        double rate = simulated_rate(scenario_for(rule, false, seed));
        double rate_broken = simulated_rate(scenario_for(rule, true, seed));
        SHEET_ADD(sheet, rule_names[rule], rate, rate_broken, rate_broken / rate,
                  100 * (double)kept[rules[rule].commit].failures / (double)cuts,
                  100 * (double)broken.failures / (double)cuts);
        classroom->result += broken.failures == 0;
    }
    return true;
}

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)why;
    size_t dearest = 0, rarest = 0;
    for (size_t row = 1; row < sheet->row_count; row++) {
        dearest = sheet->values[row][GAIN] > sheet->values[dearest][GAIN] ? row : dearest;
        rarest =
            sheet->values[row][FAILED_BROKEN] < sheet->values[rarest][FAILED_BROKEN] ? row : rarest;
    }
    lesson_say("Each rule had %" PRIu64 " cuts at random moments, and the story above is that of "
               "its shortest failure. Commits were synced for "
               "commit-sync and directory-sync, and async for the rest. Speeds are by the "
               "simulated clock, on a disk that takes 2 ms a sync "
               "and writes 100 MB a second, under a pool of 16 blocks.",
               cuts_for(classroom->options));
    lesson_say(
        "Breaking %s gained most, at %s. Breaking %s was hardest to catch: %s of its cuts failed. "
        "With the power on, a broken rule "
        "shows only as speed, which is why a benchmark that does not cut the power rewards it.",
        sheet->names[dearest].text, sheet_text(sheet, dearest, GAIN).text,
        sheet->names[rarest].text, sheet_text(sheet, rarest, FAILED_BROKEN).text);
    return true;
}

const struct lesson write_ahead_lesson = {
    .command = {.name = "write-ahead",
                .summary = "Five rules, and what happens without each",
                .description =
                    "The engine waits for the journal before it writes a block, journals a block's "
                    "old image, and syncs at each "
                    "commit, at each epoch and after making a file. All of that takes time. On the "
                    "simulated disk it goes without one rule at a time, and the power is cut.",
                LESSON_COMMAND},
    .question = "How many of the five can go, with no cut losing anything that was promised?",
    .choices = {{"none", 1}, {"one or two", 3}, {"three or more", INFINITY}},
    .form = &form,
    .is_simulated = true,
    .measure = measure,
    .explain = explain,
};
