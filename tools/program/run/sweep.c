/* Decides which trials come next, and saves what they measured. */
#include "tools/program/run/sweep.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/results/results.h"
#include "tools/program/run/bout.h"
#include "tools/program/run/forecast.h"
#include "tools/program/run/shelf.h"
#include "workloads/support/clock.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNSETTLED "unsettled"

enum {
    AUTO_REPEATS_MAX = 200,
    /* results.json is rewritten after each of the first runs, and then so seldom that this takes a
     * twentieth of the time. The logbook has the runs in between. */
    ALWAYS_SAVED_RUNS = 25,
    WORK_PER_SAVE = 20,
};

struct sweeper {
    const struct sweep *sweep;
    const struct run_options *options;
    GTree *shelf;
    json_t *runs;             /* the document's, filled only while it is needed */
    struct bookmark leftover; /* of the run that is being resumed */
    uint64_t sequence;        /* the highest so far; a resumed sweep has gaps */
    uint64_t start_ns, next_save_ns;
    struct forecast forecast;
    bool *case_failed, *case_wanted;
    bool interrupted, broken;
};

static bool has_status(const json_t *run, const char *status)
{
    return strcmp(json_get_text(run, "status"), status) == 0;
}

static uint64_t round_of(const struct run_options *options, const json_t *run)
{
    bool warmup = json_is_true(json_object_get(run, "warmup"));
    return json_get_count(run, "repeat") - 1 + (warmup ? 0 : options->warmup);
}

/* Of the trials that have not ended. With --repeat auto, only the budget is known. */
static double remaining_s(const struct sweeper *sweeper)
{
    const struct run_options *options = sweeper->options;
    if (!options->repeats)
        return fmax(0, options->budget_s - clock_seconds_since(sweeper->start_ns));
    double left_s = 0;
    for (size_t i = 0; i < sweeper->sweep->plan->case_count; i++) {
        uint64_t rounds = options->warmup + options->repeats;
        uint64_t made = MIN(rounds, sweeper->forecast.cases[i].trials);
        if (!sweeper->case_failed[i])
            left_s += (double)(rounds - made) * forecast_trial_s(&sweeper->forecast, i);
    }
    return left_s;
}

/* "[3/8]", or "[3-4/8]" for trials that take turns. Allocated. */
static char *next_position(const struct sweeper *sweeper, size_t trials)
{
    const struct run_options *options = sweeper->options;
    size_t number = (size_t)g_tree_nnodes(sweeper->shelf) + 1;
    GString *text = g_string_new("");
    g_string_printf(text, "[%zu", number);
    if (trials > 1)
        g_string_append_printf(text, "-%zu", number + trials - 1);
    if (options->repeats)
        g_string_append_printf(text, "/%" PRIu64,
                               (options->warmup + options->repeats) *
                                   sweeper->sweep->plan->case_count);
    return g_string_free(g_string_append_c(text, ']'), false);
}

static void tell_outcome(const struct sweeper *sweeper, size_t case_index, const json_t *run)
{
    const struct sweep *sweep = sweeper->sweep;
    const char *label = sweep->plan->cases[case_index].label;
    g_autofree char *position = next_position(sweeper, 1);
    g_autofree char *subject = g_strdup_printf("%s%s%s%s", position, *label ? " " : "", label,
                                               json_object_get(run, "warmup") ? " (warm-up)" : "");
    if (has_status(run, "failed") && sweep->ranks->rank == 0)
        command_error(EXIT_FAILED, "%s failed: %s", subject, json_get_text(run, "error"));
    if (!has_status(run, "ok") || sweep->quiet)
        return;
    double took_s = json_get_real(run, "elapsed_s") + json_get_real(run, "close_s");
    double left_s = remaining_s(sweeper);
    fprintf(stderr, "%s: %s, verified", subject, format_seconds(took_s).text);
    if (left_s >= 1)
        fprintf(stderr, "; %s %s", forecast_format(left_s).text,
                sweeper->options->repeats ? "to go" : "of the budget left");
    fputc('\n', stderr);
}

static bool save_results(struct sweeper *sweeper, struct failure *why)
{
    const struct sweep *sweep = sweeper->sweep;
    uint64_t start_ns = clock_now_ns();
    shelf_unpack(sweeper->shelf, sweeper->runs);
    bool saved =
        !sweep->logbook->directory || results_save(sweep->document, sweep->logbook->directory, why);
    shelf_discard(sweeper->runs);
    sweeper->next_save_ns = clock_now_ns() + WORK_PER_SAVE * (clock_now_ns() - start_ns);
    return saved;
}

/* A sweep whose results cannot be kept goes no further, on any rank. */
static void check_saved(struct sweeper *sweeper, bool saved, struct failure *why)
{
    if (ranks_agree(sweeper->sweep->ranks, saved, why) || sweeper->broken)
        return;
    command_error(EXIT_FAILED, "%s", why->text);
    sweeper->broken = true;
}

static void save_everything(struct sweeper *sweeper)
{
    struct failure why;
    check_saved(sweeper, save_results(sweeper, &why) && logbook_fold(sweeper->sweep->logbook, &why),
                &why);
}

static void shelve(struct sweeper *sweeper, size_t case_index, uint64_t round, json_t *run)
{
    const struct sweep *sweep = sweeper->sweep;
    sweeper->case_failed[case_index] = has_status(run, "failed");
    sweeper->interrupted |= has_status(run, "interrupted");
    tell_outcome(sweeper, case_index, run);
    shelf_put(sweeper->shelf, sweep->first_case + case_index, round, run);
    struct failure why;
    check_saved(sweeper, logbook_add_run(sweep->logbook, run, &why), &why);
}

static void run_bout(struct sweeper *sweeper, const size_t *cases, size_t count, uint64_t round)
{
    const struct sweep *sweep = sweeper->sweep;
    g_autofree char *position = next_position(sweeper, count);
    double expected_s = 0;
    for (size_t i = 0; i < count; i++)
        expected_s += forecast_trial_s(&sweeper->forecast, cases[i]);
    struct bout bout = {sweep,
                        cases,
                        count,
                        round,
                        sweeper->sequence + 1,
                        &sweeper->leftover,
                        .progress = {.position = sweep->quiet ? NULL : position,
                                     .in_turns = count > 1,
                                     .start_ns = clock_now_ns(),
                                     .expected_s = expected_s,
                                     .later_s = remaining_s(sweeper) - expected_s,
                                     .basis = !sweeper->options->repeats     ? PROGRESS_BUDGET
                                              : sweeper->forecast.all.trials ? PROGRESS_MEASURED
                                                                             : PROGRESS_GUESSED}};
    json_auto_t *runs = json_array();
    sweeper->broken |= !bout_run(&bout, runs);
    sweeper->sequence += count;

    double pace = clock_seconds_since(bout.progress.start_ns) / expected_s;
    double *took_s = g_malloc0_n(count, sizeof *took_s);
    for (size_t i = 0; i < count; i++)
        took_s[i] = pace * forecast_trial_s(&sweeper->forecast, cases[i]);
    for (size_t i = 0; i < count; i++)
        forecast_record(&sweeper->forecast, cases[i], took_s[i]);
    g_free(took_s);
    for (size_t i = 0; i < count; i++)
        shelve(sweeper, cases[i], round, json_array_get(runs, i));

    struct failure why;
    bool due = g_tree_nnodes(sweeper->shelf) <= ALWAYS_SAVED_RUNS ||
               clock_now_ns() >= sweeper->next_save_ns;
    check_saved(sweeper, !due || save_results(sweeper, &why), &why);
}

/* Whether `condition` holds on any rank, so that all of them decide alike. */
static bool anywhere(const struct sweeper *sweeper, bool condition)
{
    struct failure why = {"so it is"};
    return !ranks_agree(sweeper->sweep->ranks, !condition, &why);
}

/* A case that has failed is not repeated. */
static bool is_due(const struct sweeper *sweeper, size_t case_index, uint64_t round)
{
    return sweeper->case_wanted[case_index] && !sweeper->case_failed[case_index] &&
           !shelf_has(sweeper->shelf, sweeper->sweep->first_case + case_index, round);
}

/* Returns whether any case is left. The first that takes turns brings the others with it. */
static bool run_round(struct sweeper *sweeper, uint64_t round)
{
    const struct plan *plan = sweeper->sweep->plan;
    size_t count = plan->case_count;
    size_t *order = g_malloc0_n(count, sizeof *order);
    size_t *members = g_malloc0_n(count, sizeof *members);
    struct random random = random_seeded(sweeper->options->seed, round);
    random_permutation(&random, order, count);
    for (size_t i = 0; sweeper->options->repeats == 1 && i < count; i++)
        order[i] = i;

    bool any_left = false;
    for (size_t i = 0; i < count && !sweeper->broken; i++) {
        sweeper->interrupted |= anywhere(sweeper, interrupt_count() > 0);
        if (sweeper->interrupted)
            break;
        if (is_due(sweeper, order[i], round)) {
            size_t size = 0;
            members[size++] = order[i];
            for (size_t j = i + 1; plan->cases[order[i]].takes_turns && j < count; j++)
                if (plan->cases[order[j]].takes_turns && is_due(sweeper, order[j], round))
                    members[size++] = order[j];
            run_bout(sweeper, members, size, round);
        }
        any_left |= !sweeper->case_failed[order[i]];
    }
    g_free(order);
    g_free(members);
    return any_left && !sweeper->broken && !sweeper->interrupted;
}

/* --repeat auto stops when the verdicts are settled, or before a round would pass the budget. */
static bool has_enough(const struct sweeper *sweeper, uint64_t repeats, double foreseen_s)
{
    const struct run_options *options = sweeper->options;
    json_t *document = sweeper->sweep->document;
    if (options->repeats)
        return repeats == options->repeats;
    shelf_unpack(sweeper->shelf, sweeper->runs);
    bool settled = results_settled(document, options->tolerance_percent / 100);
    shelf_discard(sweeper->runs);
    if (settled)
        return true;
    if (!anywhere(sweeper, foreseen_s > options->budget_s || repeats == AUTO_REPEATS_MAX))
        return false;
    g_autofree char *message =
        g_strdup_printf("--repeat auto stopped after %" PRIu64 " repeat%s, too few to settle every "
                        "verdict to within %g%%; %s",
                        repeats, repeats == 1 ? "" : "s", options->tolerance_percent,
                        repeats == AUTO_REPEATS_MAX ? "that is the most that it makes"
                                                    : "--budget gives it more time");
    json_array_append_new(json_child_array(document, "warnings"),
                          json_pack("{ssss}", "code", UNSETTLED, "message", message));
    return true;
}

/* Of a sweep that is resumed, only the trials that succeeded stay. The others are run again, and
 * whether the verdicts settle is judged again. */
static void take_up_earlier_runs(struct sweeper *sweeper)
{
    size_t index;
    json_t *run;
    json_array_extend(sweeper->runs, sweeper->sweep->logbook->logged_runs);
    json_array_clear(sweeper->sweep->logbook->logged_runs);
    json_array_foreach (sweeper->runs, index, run) {
        if (!has_status(run, "ok"))
            continue;
        shelf_put(sweeper->shelf, json_get_count(run, "case"), round_of(sweeper->options, run),
                  run);
        sweeper->sequence = MAX(sweeper->sequence, json_get_count(run, "sequence"));
        if (json_get_count(run, "case") < sweeper->sweep->plan->case_count)
            forecast_record(&sweeper->forecast, json_get_count(run, "case"),
                            json_get_real(json_object_get(run, "system"), "duration_s"));
    }
    shelf_discard(sweeper->runs);
    json_t *warnings = json_object_get(sweeper->sweep->document, "warnings");
    for (size_t i = json_array_size(warnings); i-- > 0;)
        if (strcmp(json_get_text(json_array_get(warnings, i), "code"), UNSETTLED) == 0)
            json_array_remove(warnings, i);
    save_everything(sweeper);
}

/* The runs of the sweeps that this one follows stay as they are. */
static void keep_earlier_sweeps(struct sweeper *sweeper)
{
    size_t index;
    json_t *run;
    json_array_foreach (sweeper->runs, index, run) {
        shelf_put(sweeper->shelf, json_get_count(run, "case"), round_of(sweeper->options, run),
                  run);
        sweeper->sequence = MAX(sweeper->sequence, json_get_count(run, "sequence"));
    }
    shelf_discard(sweeper->runs);
}

/* From this and each run's "case", a reader can tell what is missing. Borrowed. */
static json_t *record_plan(const struct sweep *sweep)
{
    const struct run_options *options = sweep->plan->options;
    json_t *plan = json_child_object(sweep->document, "plan");
    json_t *labels = json_child_array(plan, "cases");
    if (!sweep->first_case)
        json_array_clear(labels);
    for (size_t i = 0; i < sweep->plan->case_count; i++)
        json_array_append_new(labels, json_text(sweep->plan->cases[i].label));
    json_set_count(plan, "repeats", options->repeats);
    if (run_options_include(options, "tolerance"))
        json_set_real(plan, "margin_percent", options->tolerance_percent);
    json_set_bool(plan, "finished", false);
    return plan;
}

static void run_repeats(struct sweeper *sweeper)
{
    uint64_t warmups = sweeper->options->warmup, round_ns = sweeper->start_ns;
    for (size_t i = 0; i < sweeper->sweep->plan->case_count; i++)
        sweeper->case_wanted[i] = true;
    for (uint64_t round = 0; run_round(sweeper, round); round++) {
        double foreseen_s = clock_seconds_since(sweeper->start_ns) + clock_seconds_since(round_ns);
        if (round >= warmups && has_enough(sweeper, round + 1 - warmups, foreseen_s))
            break;
        round_ns = clock_now_ns();
    }
}

static void run_steered(struct sweeper *sweeper)
{
    const struct steering *steering = sweeper->sweep->steering;
    for (uint64_t round = 0;; round++) {
        shelf_unpack(sweeper->shelf, sweeper->runs);
        bool goes_on =
            steering->choose(steering->context, &sweeper->forecast, sweeper->case_wanted);
        shelf_discard(sweeper->runs);
        if (!goes_on || !run_round(sweeper, round))
            return;
    }
}

enum exit_code sweep_run(const struct sweep *sweep)
{
    struct sweeper sweeper = {.sweep = sweep,
                              .options = sweep->plan->options,
                              .shelf = shelf_new(),
                              .runs = json_child_array(sweep->document, "runs"),
                              .leftover = logbook_bookmark(sweep->logbook),
                              .forecast = forecast_new(sweep->plan),
                              .case_failed = g_new0(bool, sweep->plan->case_count),
                              .case_wanted = g_new0(bool, sweep->plan->case_count)};
    json_t *plan = record_plan(sweep);
    if (sweep->logbook->logged_runs)
        take_up_earlier_runs(&sweeper);
    else
        keep_earlier_sweeps(&sweeper);
    const struct examiner *examiner = sweep->examiner;
    bool examined =
        !examiner || examiner->examine(examiner->context, sweep->plan, sweep->logbook->directory);
    sweeper.start_ns = clock_now_ns();
    (sweep->steering ? run_steered : run_repeats)(&sweeper);

    json_set_bool(plan, "finished", !sweeper.interrupted && !sweeper.broken);
    save_everything(&sweeper);
    shelf_unpack(sweeper.shelf, sweeper.runs);
    g_tree_unref(sweeper.shelf);

    bool any_failed = sweeper.broken || !examined;
    for (size_t i = 0; i < sweep->plan->case_count; i++)
        any_failed |= sweeper.case_failed[i];
    g_strfreev(sweeper.leftover.directories);
    free(sweeper.case_failed);
    free(sweeper.case_wanted);
    forecast_free(&sweeper.forecast);
    if (sweeper.interrupted || interrupt_count())
        return EXIT_INTERRUPTED;
    return any_failed ? EXIT_FAILED : EXIT_OK;
}
