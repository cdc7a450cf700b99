/* Sets an experiment up, runs it in processes of its own, and tidies away. */
#include "tools/program/lesson/experiment.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/cli/terminal.h"
#include "tools/program/lesson/display.h"
#include "tools/program/lesson/subject.h"
#include "workloads/stores/hailstone_store.h"
#include "workloads/stores/settings.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

/* Enough for a tree that is several times the smallest pool. */
enum {
    KEYS_MIN = 5000
};

struct experiment experiment_new(const struct classroom *classroom, uint64_t keys,
                                 double duration_s)
{
    struct experiment experiment = {
        .settings = store_default_settings("hailstone"),
        .keys = (uint64_t)fmax(KEYS_MIN, (double)keys * classroom->options->scale),
        .activity = UPDATE_AT_RANDOM,
        .processes = 1,
        .operations = UINT64_MAX,
        .duration_s = duration_s * classroom->options->scale / SHEET_ROUNDS,
    };
    hailstone_settings(&experiment.settings)->options.epoch_spread = false;
    return experiment;
}

double measured(const struct measurement *measurement, const char *counter)
{
    return (double)(store_counter(&measurement->after, counter) -
                    store_counter(&measurement->before, counter));
}

double measured_per_operation(const struct measurement *measurement, const char *counter)
{
    return quotient(measured(measurement, counter), (double)measurement->operations);
}

double measured_rate(const struct measurement *measurement)
{
    return quotient((double)measurement->operations, measurement->elapsed_s);
}

static bool configure(struct subject *subject, const char *directory, struct failure *why)
{
    struct store_config *config = &subject->config;
    config->settings = subject->experiment.settings;
    config->workers = subject->experiment.processes;
    config->expected_bytes =
        subject->experiment.keys * (EXPERIMENT_KEY_BYTES + EXPERIMENT_VALUE_BYTES);
    if (snprintf(config->directory, PATH_MAX, "%s", directory) >= PATH_MAX ||
        snprintf(config->journal_directory, PATH_MAX, "%s/journal", directory) >= PATH_MAX)
        return failed(why, "the path %s is too long", directory);
    /* A directory of its own tells the journal's files from the others. */
    if (store_engine(&config->settings) == &hailstone_engine)
        return directory_create(config->journal_directory, why);
    config->journal_directory[0] = '\0';
    return true;
}

static bool supervise(struct subject *subject, struct failure *why)
{
    fflush(stdout);
    pid_t child = child_fork();
    if (child < 0)
        return failed_errno(why, "cannot start the experiment");
    if (child == 0)
        subject_main(subject);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (interrupt_count() > 0)
            kill(child, SIGKILL);
        clock_sleep_until_ns(clock_now_ns() + 5 * NS_PER_MS);
    }
    if (atomic_flag_test_and_set(&subject->has_failed))
        *why = subject->why;
    else if (!subject->finished)
        child_describe_end(status, "the experiment", why);
    else
        return true;
    return false;
}

static bool time_recovery(struct subject *subject, struct failure *why)
{
    g_autofree char *path = g_build_filename(subject->config.directory, HAILSTONE_STORE_FILE, NULL);
    hail_options options = hailstone_options(&subject->config.settings);
    hail_db *db = NULL;
    hail_error error;
    uint64_t start_ns = clock_now_ns();
    int status = hail_open(path, &options, &db, &error);
    subject->measurement.recovery_s = clock_seconds_since(start_ns);
    if (status == HAIL_OK) {
        subject->measurement.recovery = hail_last_recovery(db);
        status = hail_close(db, NULL, &error);
    }
    return status == HAIL_OK || failed(why, "%s", error.message);
}

/* On a terminal, the line goes away again: call with NULL. */
static void show_progress(const char *label)
{
    fflush(stdout);
    if (!terminal_is_interactive(stderr))
        return;
    fputs("\r\033[K", stderr);
    if (label)
        fprintf(stderr, "Measuring: %s...", label);
}

static bool run_in(const char *directory, struct subject *subject, struct classroom *classroom,
                   struct failure *why)
{
    const struct experiment *experiment = &subject->experiment;
    struct trace *trace = NULL;
    if (experiment->picture_name && classroom->pictures && classroom->round == 0) {
        trace = trace_create(classroom->pictures, why);
        if (!trace)
            return false;
        subject->observer = trace_observer(trace);
    }
    bool ok = configure(subject, directory, why) && supervise(subject, why) &&
              (!experiment->ends_in_kill || time_recovery(subject, why));
    show_progress(NULL);
    if (ok && trace)
        lesson_drew(classroom,
                    trace_draw(trace, experiment->picture, experiment->picture_name, why),
                    experiment->picture_name, why);
    trace_free(trace);
    return ok;
}

bool experiment_run(struct classroom *classroom, const struct experiment *experiment,
                    const char *label, struct measurement *measurement, struct failure *why)
{
    struct subject *subject = shared_memory_create(sizeof *subject, why);
    if (!subject)
        return false;
    subject->experiment = *experiment;
    subject->seed = classroom->options->seed;
    show_progress(label);

    g_autofree char *directory = directory_create_fresh(classroom->workspace, "experiment-", why);
    bool ok =
        directory && run_in(directory, subject, classroom, why) && directory_remove(directory, why);
    *measurement = subject->measurement;
    shared_memory_release(subject, sizeof *subject);
    return ok;
}
