/* From a case to its run: directories, trial, verdict on the trial, and tidying up. */
#include "tools/program/run/bout.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/page_cache.h"
#include "tools/program/machine/warnings.h"
#include "tools/program/results/safety.h"
#include "tools/program/run/turns.h"
#include "tools/program/run/workspace.h"

#include <inttypes.h>

struct attempt {
    struct assignment assignment;
    char trace_name[32];
    json_t *run;
    bool done;
    struct failure why;
};

static json_t *begin_run(const struct bout *bout, size_t member)
{
    const struct sweep *sweep = bout->sweep;
    const struct run_options *options = sweep->plan->options;
    uint64_t warmups = options->warmup;
    json_t *run = case_to_json(&sweep->plan->cases[bout->cases[member]]);
    json_set_count(run, "case", sweep->first_case + bout->cases[member]);
    json_set_count(run, "repeat", bout->round + 1 - (bout->round < warmups ? 0 : warmups));
    if (bout->round < warmups)
        json_set_bool(run, "warmup", true);
    json_set_count(run, "sequence", bout->first_sequence + member);
    if (sweep->ranks->on_this_host > 1)
        json_set_count(run, "ranks_here", sweep->ranks->on_this_host);
    json_set_count(json_child_object(run, "settings"), "seed", options->seed + bout->round);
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
        json_object_del(run, "turns");
    }
    safety_judge(run);
}

/* The directories of the killed trial if this is that trial, and its store can go on; or NULL. */
static GStrv take_leftover(const struct bout *bout, size_t case_index)
{
    struct bookmark *leftover = bout->leftover;
    const char *token = logbook_token(bout->sweep->logbook);
    struct failure why;
    if (leftover->case_index != case_index || leftover->round != bout->round)
        return NULL;
    if (bout->count == 1 &&
        workspace_is_ours(&bout->sweep->plan->cases[case_index], token, leftover->directories) &&
        trial_can_resume(leftover->directories[0])) {
        GStrv taken = leftover->directories;
        leftover->directories = strv_new();
        return taken;
    }
    if (!workspace_remove(token, leftover->directories, &why))
        command_warning("%s", why.text);
    return NULL;
}

static void prepare(const struct bout *bout, size_t member, struct attempt *attempt)
{
    const struct sweep *sweep = bout->sweep;
    const struct run_options *options = sweep->plan->options;
    const struct run_case *run_case = &sweep->plan->cases[bout->cases[member]];
    bool alone = sweep->plan->case_count == 1 && options->repeats == 1 && !options->warmup;
    g_snprintf(attempt->trace_name, sizeof attempt->trace_name, "trace-%" PRIu64,
               bout->first_sequence + member);
    const char *trace_name = alone ? "trace" : attempt->trace_name;
    bool traced = options->trace && case_can_be_traced(run_case) && sweep->logbook->directory;
    GStrv leftover = take_leftover(bout, bout->cases[member]);
    attempt->assignment = (struct assignment){
        .run_case = run_case,
        .directories =
            leftover ? leftover : workspace_name(run_case, logbook_token(sweep->logbook)),
        .seed = options->seed + bout->round,
        .keep = options->keep,
        .resumed = leftover != NULL,
        .takes_turns = bout->count > 1,
        .ranks = sweep->ranks,
        .trace_name = traced ? trace_name : NULL,
        .result_directory = sweep->logbook->directory,
        .draw_trace = !options->no_plot};
    attempt->run = begin_run(bout, member);
    if (leftover)
        json_set_bool(attempt->run, "resumed", true);
}

static void enter_workspaces(const struct bout *bout, struct attempt *attempts)
{
    struct bookmark bookmark = {bout->cases[0], bout->round, strv_new()};
    for (size_t i = 0; i < bout->count; i++)
        for (char **directory = attempts[i].assignment.directories; *directory; directory++)
            strv_add(&bookmark.directories, *directory);
    struct failure why = {""};
    bool noted = logbook_set_bookmark(bout->sweep->logbook, &bookmark, &why);
    g_strfreev(bookmark.directories);
    for (struct attempt *each = attempts; each < attempts + bout->count; each++) {
        each->why = why;
        bool ready = noted && (each->assignment.resumed ||
                               workspace_create(each->assignment.directories, &each->why));
        each->done = ranks_agree(bout->sweep->ranks, ready, &each->why);
    }
}

/* Only one trial works at any moment, while they load and close too. */
static void carry_out(struct bout *bout, struct attempt *attempts)
{
    g_autofree struct supervision **trials = g_malloc0_n(bout->count, sizeof(void *));
    g_autofree bool *wants_turn = g_malloc0_n(bout->count, sizeof *wants_turn);
    for (size_t i = 0; i < bout->count; i++) {
        attempts[i].done = attempts[i].done && (i == 0 || !interrupt_count());
        if (attempts[i].done)
            trials[i] = supervision_start(&attempts[i].assignment, &bout->progress);
        wants_turn[i] = trials[i] && bout->count > 1 && supervision_await_rest(trials[i]);
    }
    turns_deal(trials, wants_turn, bout->count, attempts[0].assignment.seed);
    for (size_t i = 0; i < bout->count; i++)
        if (trials[i])
            attempts[i].done = supervision_end(trials[i], attempts[i].run, &attempts[i].why);
    progress_clear(&bout->progress);
}

/* Kept files leave the page cache, or they would crowd the next trial's. */
static void leave_workspace(const struct bout *bout, struct attempt *attempt)
{
    GStrv directories = attempt->assignment.directories;
    bool keep = attempt->assignment.keep;
    struct failure why;
    for (size_t i = 0; keep && directories[i]; i++) {
        json_array_append_new(json_child_array(attempt->run, "kept"), json_text(directories[i]));
        fprintf(stderr, "Kept %s\n", directories[i]);
        if (!interrupt_count() && !page_cache_evict(directories[i], &why))
            command_warning("%s", why.text);
    }
    if (!keep && !workspace_remove(logbook_token(bout->sweep->logbook), directories, &why))
        command_warning("%s", why.text);
    g_strfreev(directories);
}

bool bout_run(struct bout *bout, json_t *runs)
{
    const struct examiner *examiner = bout->sweep->examiner;
    g_autofree struct attempt *attempts = g_malloc0_n(bout->count, sizeof *attempts);
    for (size_t i = 0; i < bout->count; i++)
        prepare(bout, i, &attempts[i]);
    enter_workspaces(bout, attempts);
    carry_out(bout, attempts);

    bool in_touch = true;
    for (size_t i = 0; i < bout->count; i++) {
        struct attempt *attempt = &attempts[i];
        conclude_run(attempt->run, attempt->done, &attempt->why);
        leave_workspace(bout, attempt);
        if (!ranks_merge(bout->sweep->ranks, &attempt->run, &attempt->why)) {
            conclude_run(attempt->run, false, &attempt->why);
            in_touch = false;
        }
        if (examiner)
            examiner->annotate(examiner->context, bout->cases[i], attempt->run);
        json_array_append_new(runs, attempt->run);
    }
    return in_touch;
}
