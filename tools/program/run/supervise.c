/* The two sides of a trial: the forked coordinator, and the program that watches it. The result
 * comes back as JSON through a pipe. Workers inherit that pipe, so its end also shows that every
 * process of the trial has gone. */
#include "tools/program/run/supervise.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/memory_cap.h"
#include "tools/program/machine/monitor.h"
#include "tools/program/run/progress.h"
#include "tools/program/trace/trace.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/limits.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WATCH_EVERY_MS = 100
};

/* Tools such as `timeout` send one request twice, which is not impatience. */
#define ECHO_NS (500 * NS_PER_MS)
/* How long an interrupted trial gets to close its store. */
#define PATIENCE_NS (60 * NS_PER_S)

struct shared {
    struct trial_status status;
    atomic_bool met_ranks;
};

struct supervision {
    const struct assignment *assignment;
    struct shared *shared;
    struct memory_cap *cap;
    struct trace *trace;
    struct monitor *monitor; /* in the coordinator */
};

/* ---- In the coordinator. ---- */

static bool start_with_other_ranks(void *context, struct failure *why)
{
    struct supervision *supervision = context;
    supervision->shared->met_ranks = true;
    return ranks_meet(supervision->assignment->ranks, why);
}

static void take_readings(void *context, const struct store_stats *stats)
{
    struct supervision *supervision = context;
    monitor_tick(supervision->monitor);
    if (supervision->trace && stats)
        trace_sample(supervision->trace, stats);
}

static void finish_readings(void *context, json_t *result)
{
    struct supervision *supervision = context;
    json_object_set_new(result, "system", monitor_finish(supervision->monitor));
}

static struct monitor *start_monitor(const struct run_case *run_case)
{
    size_t count = run_case->target_count;
    const struct filesystem **filesystems = g_malloc0_n(count + 1, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        filesystems[i] = &run_case->targets[i].filesystem;
    if (run_case->journal)
        filesystems[count++] = &run_case->journal->filesystem;
    struct monitor *monitor = monitor_start(filesystems, count);
    free(filesystems);
    return monitor;
}

static bool coordinate(struct supervision *supervision, json_t *result, struct failure *why)
{
    /* Ctrl-C reaches every process, but only the program acts on it, through the status. */
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    if (supervision->cap && !memory_cap_join(supervision->cap, why))
        return false;

    const struct assignment *assignment = supervision->assignment;
    struct store_observer observer = {0};
    if (supervision->trace)
        observer = trace_observer(supervision->trace);
    struct trial_host host = {.status = &supervision->shared->status,
                              .context = supervision,
                              .observer = supervision->trace ? &observer : NULL,
                              .ready = start_with_other_ranks,
                              .tick = take_readings,
                              .finished = finish_readings};
    struct prepared_trial prepared;
    case_prepare(assignment->run_case, assignment->directories, assignment->seed, &prepared);
    prepared.trial.resumed = assignment->resumed;
    prepared.trial.keep = assignment->keep;
    supervision->monitor = start_monitor(assignment->run_case);
    host.origin_ns = clock_now_ns();
    bool done = trial_execute(&prepared.trial, &assignment->run_case->needs, &host, result, why);
    prepared_trial_free(&prepared);
    return done;
}

static _Noreturn void be_coordinator(struct supervision *supervision, int result_pipe)
{
    struct failure why;
    json_t *result = json_object();
    if (!coordinate(supervision, result, &why))
        json_set_text(result, "error", why.text);
    char *text = json_dumps(result, JSON_COMPACT);
    _exit(text && descriptor_write(result_pipe, text, strlen(text)) ? EXIT_OK : EXIT_FAILED);
}

/* ---- In the program. ---- */

/* The first Ctrl-C asks the trial to stop; a second one kills it. */
static void wait_for_result(struct supervision *supervision, pid_t coordinator, int result_pipe)
{
    const struct assignment *assignment = supervision->assignment;
    struct trial_status *status = &supervision->shared->status;
    const char *unit = assignment->run_case->workload->counts[0];
    struct progress progress = {
        .quiet = !assignment->position, .position = assignment->position, .unit = unit ? unit : ""};
    struct pollfd watched = {.fd = result_pipe, .events = POLLIN};
    uint64_t interrupted_ns = 0;
    for (int heard = 0; poll(&watched, 1, WATCH_EVERY_MS) <= 0;) {
        uint64_t now_ns = clock_now_ns();
        if (interrupt_count() && !interrupted_ns) {
            interrupted_ns = now_ns;
            status->interrupted = true;
        }
        if (!interrupted_ns || now_ns < interrupted_ns + ECHO_NS)
            heard = interrupt_count();
        else if (interrupt_count() > heard || now_ns > interrupted_ns + PATIENCE_NS)
            kill(coordinator, SIGKILL);
        progress_update(&progress, status);
    }
    progress_clear(&progress);
}

static bool collect_result(pid_t coordinator, int result_pipe, json_t *run, struct failure *why)
{
    char *text = descriptor_read(result_pipe, NULL, why);
    json_t *result = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    int status = 0;
    while (waitpid(coordinator, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!result) {
        child_describe_end(status, "the coordinating process", why);
        return false;
    }
    bool done =
        !json_object_get(result, "error") || failed(why, "%s", json_get_text(result, "error"));
    json_object_update(run, result);
    json_decref(result);
    return done;
}

static bool run_coordinator(struct supervision *supervision, json_t *run, struct failure *why)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return failed_errno(why, "cannot make a pipe");
    pid_t coordinator = child_fork();
    if (coordinator == 0) {
        close(ends[0]);
        be_coordinator(supervision, ends[1]);
    }
    bool done = coordinator > 0 || failed_errno(why, "cannot start a process");
    close(ends[1]);
    if (done) {
        wait_for_result(supervision, coordinator, ends[0]);
        done = collect_result(coordinator, ends[0], run, why);
    }
    close(ends[0]);
    return done;
}

static bool run_confined(struct supervision *supervision, json_t *run, struct failure *why)
{
    uint64_t limit_bytes = supervision->assignment->run_case->common.memory_bytes;
    if (!limit_bytes)
        return run_coordinator(supervision, run, why);
    supervision->cap = memory_cap_create(limit_bytes, why);
    if (!supervision->cap)
        return false;
    bool done = run_coordinator(supervision, run, why);
    if (!done && memory_cap_killed_a_process(supervision->cap))
        failure_prefix(why, "the run needed more than --memory %s", format_size(limit_bytes).text);
    json_object_set_new(run, "memory", memory_cap_to_json(supervision->cap));
    memory_cap_remove(supervision->cap);
    return done;
}

static bool run_with_dirty_limits(struct supervision *supervision, json_t *run, struct failure *why)
{
    const struct case_settings *common = &supervision->assignment->run_case->common;
    struct dirty_limits *limits =
        dirty_limits_apply(common->dirty_bytes, common->dirty_background_bytes, why);
    if (!limits)
        return false;
    bool done = run_confined(supervision, run, why);
    return dirty_limits_restore(limits, why) && done;
}

bool supervise(const struct assignment *assignment, json_t *run, struct failure *why)
{
    struct supervision supervision = {.assignment = assignment};
    struct failure later;
    supervision.shared = shared_memory_create(sizeof *supervision.shared, why);
    if (assignment->trace_name)
        supervision.trace = trace_create(assignment->result_directory, why);
    bool done = supervision.shared && (supervision.trace || !assignment->trace_name) &&
                run_with_dirty_limits(&supervision, run, why);

    /* A trial that failed before its start must not leave the other ranks waiting. */
    if (!supervision.shared || !supervision.shared->met_ranks)
        ranks_meet(assignment->ranks, &later);
    if (done && supervision.trace &&
        !trace_save(supervision.trace, assignment->trace_name, assignment->draw_trace, run, &later))
        command_warning("%s", later.text);
    if (!done) {
        g_autofree char *limit = limits_remark(why->text);
        g_strlcat(why->text, limit, sizeof why->text);
    }
    trace_free(supervision.trace);
    shared_memory_release(supervision.shared, sizeof *supervision.shared);
    return done;
}
