/* Decides which trial comes next, gives it fresh directories, and saves what it measured. */
#include "tools/program/run/sweep.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/page_cache.h"
#include "tools/program/machine/warnings.h"
#include "tools/program/results/results.h"
#include "tools/program/run/shelf.h"
#include "tools/program/run/supervise.h"
#include "tools/program/run/workspace.h"
#include "workloads/support/clock.h"
#include "workloads/support/random.h"
#include "workloads/trial/trial.h"

#include <inttypes.h>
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
    uint64_t next_save_ns;
    bool *case_failed;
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

static json_t *begin_run(struct sweeper *sweeper, const struct bookmark *trial)
{
    uint64_t warmups = sweeper->options->warmup;
    json_t *run = case_to_json(&sweeper->sweep->plan->cases[trial->case_index]);
    json_set_count(run, "case", trial->case_index);
    json_set_count(run, "repeat", trial->round + 1 - (trial->round < warmups ? 0 : warmups));
    if (trial->round < warmups)
        json_set_bool(run, "warmup", true);
    json_set_count(run, "sequence", ++sweeper->sequence);
    if (sweeper->sweep->ranks->on_this_host > 1)
        json_set_count(run, "ranks_here", sweeper->sweep->ranks->on_this_host);
    json_set_count(json_child_object(run, "settings"), "seed",
                   sweeper->options->seed + trial->round);
    return run;
}

static void conclude_run(json_t *run, bool done, const struct failure *why)
{
    bool interrupted = !done && interrupt_count();
    json_set_text(run, "status", done ? "ok" : interrupted ? "interrupted" : "failed");
    json_set_text(run, "error",
                  done          ? NULL
                  : interrupted ? "stopped by Ctrl-C or a signal"
                                : why->text);
    json_set_bool(run, "verified", done);
    if (done) {
        json_t *warnings = warnings_for_run(run);
        json_array_extend(json_child_array(run, "warnings"), warnings);
        json_decref(warnings);
    }
    if (!done || json_object_get(run, "resumed")) {
        json_object_del(run, "reads_per_s");
        json_object_del(run, "updates_per_s");
        json_object_del(run, "metrics");
    }
}

/* Takes up the directories of the killed trial if this is that trial, and its store can go on. */
static bool take_leftover(struct sweeper *sweeper, struct bookmark *trial)
{
    struct bookmark *leftover = &sweeper->leftover;
    const char *token = logbook_token(sweeper->sweep->logbook);
    struct failure why;
    if (leftover->case_index != trial->case_index || leftover->round != trial->round)
        return false;
    if (workspace_is_ours(&sweeper->sweep->plan->cases[trial->case_index], token,
                          leftover->directories) &&
        trial_can_resume(leftover->directories[0])) {
        trial->directories = leftover->directories;
        leftover->directories = strv_new();
        return true;
    }
    if (!workspace_remove(token, leftover->directories, &why))
        command_warning("%s", why.text);
    return false;
}

/* Kept files leave the page cache, or they would crowd the next trial's. */
static void leave_workspace(const struct sweeper *sweeper, struct bookmark *trial, json_t *run)
{
    struct failure why;
    for (size_t i = 0; sweeper->options->keep && trial->directories[i]; i++) {
        const char *directory = trial->directories[i];
        json_array_append_new(json_child_array(run, "kept"), json_text(directory));
        fprintf(stderr, "Kept %s\n", directory);
        if (!interrupt_count() && !page_cache_evict(directory, &why))
            command_warning("%s", why.text);
    }
    if (!sweeper->options->keep &&
        !workspace_remove(logbook_token(sweeper->sweep->logbook), trial->directories, &why))
        command_warning("%s", why.text);
    g_strfreev(trial->directories);
}

static json_t *carry_out(struct sweeper *sweeper, struct bookmark *trial, const char *position)
{
    const struct sweep *sweep = sweeper->sweep;
    const struct run_options *options = sweeper->options;
    const struct run_case *run_case = &sweep->plan->cases[trial->case_index];
    json_t *run = begin_run(sweeper, trial);
    bool alone = sweep->plan->case_count == 1 && options->repeats == 1 && !options->warmup;
    g_autofree char *trace_name =
        alone ? g_strdup("trace")
              : g_strdup_printf("trace-%" PRIu64, json_get_count(run, "sequence"));
    bool traced = options->trace && case_can_be_traced(run_case) && sweep->logbook->directory;
    struct assignment assignment = {.run_case = run_case,
                                    .seed = options->seed + trial->round,
                                    .keep = options->keep,
                                    .resumed = take_leftover(sweeper, trial),
                                    .ranks = sweep->ranks,
                                    .position = sweep->quiet ? NULL : position,
                                    .trace_name = traced ? trace_name : NULL,
                                    .result_directory = sweep->logbook->directory,
                                    .draw_trace = !options->no_plot};
    if (assignment.resumed)
        json_set_bool(run, "resumed", true);
    else
        trial->directories = workspace_name(run_case, logbook_token(sweep->logbook));
    assignment.directories = trial->directories;

    struct failure why;
    bool ready = logbook_set_bookmark(sweep->logbook, trial, &why) &&
                 (assignment.resumed || workspace_create(trial->directories, &why));
    conclude_run(run, ranks_agree(sweep->ranks, ready, &why) && supervise(&assignment, run, &why),
                 &why);
    leave_workspace(sweeper, trial, run);
    if (!ranks_merge(sweep->ranks, &run, &why)) {
        conclude_run(run, false, &why);
        sweeper->broken = true;
    }
    if (sweep->examiner)
        sweep->examiner->annotate(sweep->examiner->context, trial->case_index, run);
    return run;
}

static void tell_outcome(const struct sweep *sweep, const json_t *run, const char *position)
{
    const char *label = sweep->plan->cases[json_get_count(run, "case")].label;
    g_autofree char *subject = g_strdup_printf("%s%s%s%s", position, *label ? " " : "", label,
                                               json_object_get(run, "warmup") ? " (warm-up)" : "");
    double took_s = json_get_real(run, "elapsed_s") + json_get_real(run, "close_s");
    if (has_status(run, "failed") && sweep->ranks->rank == 0)
        command_error(EXIT_FAILED, "%s failed: %s", subject, json_get_text(run, "error"));
    else if (has_status(run, "ok") && !sweep->quiet)
        fprintf(stderr, "%s: %s, verified\n", subject, format_seconds(took_s).text);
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

static void run_trial(struct sweeper *sweeper, struct bookmark *trial)
{
    const struct sweep *sweep = sweeper->sweep;
    const struct run_options *options = sweeper->options;
    if (shelf_has(sweeper->shelf, trial->case_index, trial->round))
        return;
    size_t number = (size_t)g_tree_nnodes(sweeper->shelf) + 1;
    uint64_t total = (options->warmup + options->repeats) * sweep->plan->case_count;
    g_autofree char *position = options->repeats
                                    ? g_strdup_printf("[%zu/%" PRIu64 "]", number, total)
                                    : g_strdup_printf("[%zu]", number);

    json_t *run = carry_out(sweeper, trial, position);
    tell_outcome(sweep, run, position);
    sweeper->case_failed[trial->case_index] = has_status(run, "failed");
    sweeper->interrupted |= has_status(run, "interrupted");
    shelf_put(sweeper->shelf, trial->case_index, trial->round, run);

    struct failure why;
    bool due = g_tree_nnodes(sweeper->shelf) <= ALWAYS_SAVED_RUNS ||
               clock_now_ns() >= sweeper->next_save_ns;
    check_saved(sweeper,
                logbook_add_run(sweep->logbook, run, &why) && (!due || save_results(sweeper, &why)),
                &why);
    json_decref(run);
}

/* Whether `condition` holds on any rank, so that all of them decide alike. */
static bool anywhere(const struct sweeper *sweeper, bool condition)
{
    struct failure why = {"so it is"};
    return !ranks_agree(sweeper->sweep->ranks, !condition, &why);
}

/* A case that has failed is not repeated. Returns whether any case is left. */
static bool run_round(struct sweeper *sweeper, uint64_t round)
{
    size_t count = sweeper->sweep->plan->case_count;
    size_t *shuffled = g_malloc0_n(count, sizeof *shuffled);
    struct random random = random_seeded(sweeper->options->seed, round);
    random_permutation(&random, shuffled, count);
    bool any_left = false;
    for (size_t i = 0; i < count && !sweeper->broken; i++) {
        struct bookmark trial = {sweeper->options->repeats == 1 ? i : shuffled[i], round, NULL};
        sweeper->interrupted |= anywhere(sweeper, interrupt_count() > 0);
        if (sweeper->interrupted)
            break;
        if (!sweeper->case_failed[trial.case_index])
            run_trial(sweeper, &trial);
        any_left |= !sweeper->case_failed[trial.case_index];
    }
    free(shuffled);
    return any_left && !sweeper->broken && !sweeper->interrupted;
}

/* --repeat auto stops when the intervals are tight, or before a round would pass the budget. */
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
    g_autofree char *message = g_strdup_printf(
        "--repeat auto stopped after %" PRIu64 " repeat%s, too few to show that every "
        "interval is within %g%%; %s",
        repeats, repeats == 1 ? "" : "s", options->tolerance_percent,
        repeats == AUTO_REPEATS_MAX ? "that is the most that it makes"
                                    : "--budget gives it more time");
    json_array_append_new(json_child_array(document, "warnings"),
                          json_pack("{ssss}", "code", UNSETTLED, "message", message));
    return true;
}

/* Of a sweep that is resumed, only the trials that succeeded stay. The others are run again, and
 * whether the intervals settle is judged again. */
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
    }
    shelf_discard(sweeper->runs);
    json_t *warnings = json_object_get(sweeper->sweep->document, "warnings");
    for (size_t i = json_array_size(warnings); i-- > 0;)
        if (strcmp(json_get_text(json_array_get(warnings, i), "code"), UNSETTLED) == 0)
            json_array_remove(warnings, i);
    save_everything(sweeper);
}

/* From this and each run's "case", a reader can tell what is missing. Borrowed. */
static json_t *record_plan(const struct sweep *sweep)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < sweep->plan->case_count; i++)
        json_array_append_new(labels, json_text(sweep->plan->cases[i].label));
    json_t *plan = json_pack("{sosIsb}", "cases", labels, "repeats",
                             (json_int_t)sweep->plan->options->repeats, "finished", false);
    json_object_set_new(sweep->document, "plan", plan);
    return plan;
}

enum exit_code sweep_run(const struct sweep *sweep)
{
    const struct run_options *options = sweep->plan->options;
    struct sweeper sweeper = {.sweep = sweep,
                              .options = options,
                              .shelf = shelf_new(),
                              .runs = json_child_array(sweep->document, "runs"),
                              .leftover = logbook_bookmark(sweep->logbook),
                              .case_failed = g_malloc0_n(sweep->plan->case_count, sizeof(bool))};
    json_t *plan = record_plan(sweep);
    if (sweep->logbook->logged_runs)
        take_up_earlier_runs(&sweeper);
    const struct examiner *examiner = sweep->examiner;
    bool examined =
        !examiner || examiner->examine(examiner->context, sweep->plan, sweep->logbook->directory);
    uint64_t start_ns = clock_now_ns(), round_ns = start_ns;
    for (uint64_t round = 0; run_round(&sweeper, round); round++) {
        double foreseen_s = clock_seconds_since(start_ns) + clock_seconds_since(round_ns);
        if (round >= options->warmup &&
            has_enough(&sweeper, round + 1 - options->warmup, foreseen_s))
            break;
        round_ns = clock_now_ns();
    }

    json_set_bool(plan, "finished", !sweeper.interrupted && !sweeper.broken);
    save_everything(&sweeper);
    shelf_unpack(sweeper.shelf, sweeper.runs);
    g_tree_unref(sweeper.shelf);

    bool any_failed = sweeper.broken || !examined;
    for (size_t i = 0; i < sweep->plan->case_count; i++)
        any_failed |= sweeper.case_failed[i];
    g_strfreev(sweeper.leftover.directories);
    free(sweeper.case_failed);
    if (sweeper.interrupted || interrupt_count())
        return EXIT_INTERRUPTED;
    return any_failed ? EXIT_FAILED : EXIT_OK;
}
