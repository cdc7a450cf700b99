/* The `run` command: options, then plan, then trials, then results, tables and plots. */
#include "tools/program/run/run.h"

#include "tools/program/build_info/version.h"
#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/machine.h"
#include "tools/program/results/results.h"
#include "tools/program/run/doubts.h"
#include "tools/program/run/sweep.h"
#include "tools/program/run/turns.h"
#include "workloads/support/file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct run {
    const struct run_request *request;
    struct run_options options;
    struct plan plan;
    struct logbook logbook;
    struct ranks ranks;
    json_t *document;
    bool resuming;
};

static bool is_advice(const struct run *run)
{
    return json_object_get(json_object_get(run->logbook.saved, "extra"), "advice") != NULL;
}

static bool can_be_resumed(const struct run *run)
{
    return run->ranks.count == 1 && !json_is_true(json_object_get(run->logbook.saved, "in_lab")) &&
           !is_advice(run);
}

static bool is_about_display(const char *name)
{
    static const char *const names[] = {"json", "markdown", "quiet", "no-plot"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool check_additions(GStrv arguments, struct failure *why)
{
    bool fine = true;
    for (size_t i = 0; fine && arguments[i]; i++) {
        g_autofree char *name = argument_name(arguments[i]);
        fine = is_about_display(name) || strcmp(name, "keep") == 0 || strcmp(name, "resume") == 0 ||
               failed(why, "--resume goes on with the saved plan, so it takes no --%s", name);
    }
    return fine;
}

/* A resumed run measures as it was first told to, and displays as it is told now. */
static bool adopt_saved_options(struct run *run, struct failure *why)
{
    GStrv added = run->options.arguments;
    if (run->ranks.count > 1)
        return failed(why, "--resume does not work under MPI");
    if (!check_additions(added, why) || !logbook_open(&run->logbook, run->options.resume, why))
        return false;
    if (is_advice(run))
        return failed(why,
                      "--resume: that run was made by advise, which cannot go on; start it again");
    if (!can_be_resumed(run))
        return failed(why, "--resume: that run was in the lab, whose filesystems are gone");

    g_auto(GStrv) saved = logbook_arguments(&run->logbook);
    g_auto(GStrv) words = strv_new();
    for (size_t i = 0; saved[i]; i++) {
        g_autofree char *name = g_str_has_prefix(saved[i], "--") ? argument_name(saved[i]) : NULL;
        if (!name || strcmp(name, "no-plot") == 0 || !is_about_display(name))
            strv_add(&words, saved[i]);
    }
    for (size_t i = 0; added[i]; i++)
        strv_add(&words, added[i]);
    run_options_free(&run->options);
    return run_options_parse((const char *const *)words, &run->options, why);
}

static bool make_plan(struct run *run, struct failure *why)
{
    if (!run_options_parse(run->request->arguments, &run->options, why))
        return false;
    run->resuming = run->options.resume != NULL;
    if (!run->resuming)
        return plan_build(&run->options, machine_cpus(), &run->plan, why);
    return adopt_saved_options(run, why) &&
           plan_build(&run->options, (unsigned)json_get_count(run->logbook.saved, "cpus"),
                      &run->plan, why) &&
           logbook_matches(&run->logbook, &run->plan, why);
}

static char *command_line(void)
{
    struct failure ignored;
    size_t bytes = 0;
    g_autofree char *words = file_read("/proc/self/cmdline", &bytes, &ignored);
    GString *line = g_string_new("collatzbench");
    for (size_t at = words ? strlen(words) + 1 : 0; words && at < bytes;
         at += strlen(words + at) + 1) {
        g_autofree char *quoted = text_shell_quoted(words + at);
        g_string_append_printf(line, " %s", quoted);
    }
    return g_string_free(line, false);
}

static json_t *new_document(const struct run *run)
{
    char started[32] = "";
    g_autofree char *command = command_line();
    struct tm utc;
    if (gmtime_r(&(time_t){time(NULL)}, &utc))
        strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", &utc);
    json_t *document = results_new();
    json_set_text(document, "command", command);
    json_set_text(document, "version", program_version);
    if (*program_commit)
        json_set_text(document, "commit", program_commit);
    json_set_text(document, "build_type", program_build_type);
    json_set_text(document, "compiler", program_compiler);
    json_set_text(document, "started", started);
    json_object_set_new(document, "machine", machine_to_json());
    json_object_update(document, json_object_get(run->logbook.saved, "extra"));
    for (size_t i = 0; run->plan.notes[i]; i++)
        json_array_append_new(
            json_child_array(document, "warnings"),
            json_pack("{ssso}", "code", "plan", "message", json_text(run->plan.notes[i])));
    return document;
}

static bool reload_document(struct run *run, struct failure *why)
{
    g_autofree char *path = g_build_filename(run->logbook.directory, "results.json", NULL);
    run->document = path_exists(path) ? results_load(path, why) : new_document(run);
    return run->document != NULL;
}

static bool open_results(struct run *run, struct failure *why)
{
    if (run->resuming)
        return reload_document(run, why);
    logbook_begin(&run->logbook, &run->plan, run->request->extra);
    if (run->ranks.rank == 0 && !logbook_create(&run->logbook, run->options.out, why))
        return false;
    run->document = new_document(run);
    return true;
}

static enum table_style style_of(const struct run_options *options)
{
    return options->markdown ? TABLE_MARKDOWN : TABLE_TEXT;
}

static void show_plan(const struct run *run)
{
    const struct run_options *options = &run->options;
    if (options->dry_run && options->json) {
        json_t *cases = plan_to_json(&run->plan);
        results_print_json(stdout, cases);
        json_decref(cases);
    } else if (options->dry_run) {
        plan_print(stdout, &run->plan, style_of(options));
    } else if (!options->quiet) {
        plan_print(stderr, &run->plan, TABLE_TEXT);
    }
    doubts_warn(options);
    for (size_t i = 0; run->plan.notes[i]; i++)
        command_warning("%s", run->plan.notes[i]);
}

static int present(const struct run *run, enum exit_code code)
{
    const struct run_options *options = &run->options;
    const char *directory = run->logbook.directory;
    struct failure unsaved, why;
    bool saved = results_save(run->document, directory, &unsaved);
    enum presented presented =
        !saved || !present_forget(directory, &why)
            ? PRESENTED_IN_PART
            : present_files(run->document, directory, !options->no_plot, &why);
    if (presented == PRESENTED_WITHOUT_GNUPLOT)
        command_warning("%s", why.text);
    if (options->json && !run->request->no_tables)
        results_print_json(stdout, run->document);
    else if (!run->request->no_tables)
        present_tables(stdout, run->document, style_of(options));
    fflush(stdout); /* main() reports a failure */

    g_autofree char *quoted = text_shell_quoted(directory);
    if (code == EXIT_OK && presented == PRESENTED_IN_PART)
        code = EXIT_FAILED;
    if (!saved)
        command_error(code, "the results are not all saved: %s", unsaved.text);
    else if (presented == PRESENTED_IN_PART)
        command_error(
            code, "%s. The measurements are saved; for the rest: collatzbench report %s --out DIR",
            why.text, quoted);
    else if (code == EXIT_INTERRUPTED && !can_be_resumed(run))
        command_error(code, "interrupted. Finished runs are saved in %s", quoted);
    else if (code == EXIT_INTERRUPTED)
        command_error(code,
                      "interrupted. Finished runs are saved; to go on: collatzbench --resume %s",
                      quoted);
    else if (!options->quiet)
        fprintf(stderr,
                "One page to hand on: %s/summary.html\nResults%s and report.html are in %s\n",
                quoted, present_has_plots(directory) ? ", plots" : "", quoted);
    return code;
}

static int refuse(const struct run *run, const struct failure *why)
{
    return run->ranks.rank == 0 ? command_error(EXIT_USAGE, "%s", why->text) : EXIT_USAGE;
}

static int execute(struct run *run)
{
    struct failure why;
    if (!ranks_join(&run->ranks, &why))
        return refuse(run, &why);
    bool leads = run->ranks.rank == 0;
    bool planned = make_plan(run, &why);
    bool possible =
        planned && plan_preflight(&run->plan, run->ranks.on_this_host, run->resuming, &why);
    if (possible)
        forecast_guess(&run->plan);
    if (possible && run->ranks.count == 1)
        turns_choose(&run->plan);
    /* A dry run shows what the cases need even if, and most of all if, the target is too small. */
    if (leads && planned && run->options.dry_run && (possible || !run->options.json))
        show_plan(run);
    if (!ranks_agree(&run->ranks, possible, &why))
        return refuse(run, &why);
    if (run->options.dry_run)
        return EXIT_OK;
    if (!ranks_agree(&run->ranks, open_results(run, &why), &why))
        return refuse(run, &why);

    const struct conductor *conductor = run->request->conductor;
    if (leads && !conductor)
        show_plan(run);
    struct sweep sweep = {&run->plan,
                          &run->logbook,
                          &run->ranks,
                          run->document,
                          .quiet = run->options.quiet || !leads,
                          .examiner = run->request->examiner};
    enum exit_code code =
        conductor ? conductor->conduct(conductor->context, &sweep) : sweep_run(&sweep);
    return leads ? present(run, code) : (int)code;
}

int run_execute(const struct run_request *request, struct run_outcome *outcome)
{
    struct run run = {.request = request};
    interrupt_catch();
    int code = execute(&run);
    struct failure ignored;
    ranks_meet(&run.ranks, &ignored); /* mpirun ends all ranks as soon as one fails */
    if (outcome) {
        bool began = run.document && run.logbook.directory;
        outcome->document = began ? json_incref(run.document) : NULL;
        outcome->directory = began ? g_strdup(run.logbook.directory) : NULL;
    }
    json_decref(run.document);
    logbook_close(&run.logbook);
    plan_free(&run.plan);
    run_options_free(&run.options);
    ranks_leave(&run.ranks);
    return code;
}

void run_outcome_free(struct run_outcome *outcome)
{
    json_decref(outcome->document);
    free(outcome->directory);
    *outcome = (struct run_outcome){0};
}

static void raise_to(uint64_t *most, uint64_t value)
{
    *most = value > *most ? value : *most;
}

/* Cases that take turns are all on the disk at once. That is worth asking for only so much. */
static uint64_t bytes_for_turns(struct plan *plan)
{
    uint64_t bytes = 0;
    turns_choose(plan);
    for (const struct run_case *one = plan->cases; one < plan->cases + plan->case_count; one++)
        if (one->takes_turns && one->targets == plan->targets)
            bytes += one->space.database_bytes + one->space.journal_bytes;
    return bytes <= 2 * GIB ? bytes : 0;
}

bool run_check(const char *const *arguments, struct run_needs *needs, struct failure *why)
{
    struct run_options options;
    struct plan plan = {0};
    bool fine = run_options_parse(arguments, &options, why) &&
                plan_build(&options, machine_cpus(), &plan, why);
    *needs = (struct run_needs){0};
    if (fine)
        raise_to(&needs->disk_bytes, bytes_for_turns(&plan));
    for (size_t i = 0; i < plan.case_count; i++) {
        const struct store_needs *space = &plan.cases[i].space;
        raise_to(&needs->disk_bytes, space->database_bytes + space->journal_bytes);
        raise_to(&needs->journal_bytes, space->journal_bytes);
        if (!plan.cases[i].workload->uses_store)
            needs->storeless = plan.cases[i].workload->name;
    }
    plan_free(&plan);
    run_options_free(&options);
    return fine;
}

bool run_check_machine(const char *const *arguments, struct failure *why)
{
    struct run_options options;
    struct plan plan = {0};
    bool fine = run_options_parse(arguments, &options, why) &&
                plan_build(&options, machine_cpus(), &plan, why) &&
                plan_check_machine(&plan, 1, why) && logbook_check_out(options.out, why);
    plan_free(&plan);
    run_options_free(&options);
    return fine;
}

static int run_main(const struct invocation *invocation)
{
    struct run_request request = {.arguments = (const char *const *)invocation->run_arguments};
    return run_execute(&request, NULL);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a workload on one or more filesystems",
    .description =
        "Every setting (but no option of the run itself) takes a comma-separated list, and the run "
        "covers all combinations that make "
        "sense. Paths, ranges and --phases are never split into cases on commas: repeat the "
        "option.\n\n"
        "Sizes are binary (4k, 4KiB, 1.5G) and counts are decimal (40M). A bare switch means on. "
        "Results go to stdout, progress and warnings to stderr.",
    .examples = "collatzbench --fs /mnt/xfs --range 1:40M\n"
                "collatzbench --fs /mnt/xfs --fs /mnt/ext4 --range 10M --steps 4 --memory 512M\n"
                "collatzbench --engine hailstone,lmdb --workers 1,4 --repeat auto",
    .run_options = run_option_groups,
    .main = run_main,
};
