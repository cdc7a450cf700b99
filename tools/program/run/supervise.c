/* The two sides of a trial: the forked coordinator, and the program that watches it. The result
 * comes back as JSON through a pipe. Workers inherit that pipe, so its end also shows that every
 * process of the trial has gone. A trial that takes turns also has a socket, on which it sends a
 * byte when it rests, and gets one when it may go on. */
#include "tools/program/run/supervise.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/memory_cap.h"
#include "tools/program/machine/monitor.h"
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
#include <sys/socket.h>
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
    struct progress *progress;
    struct shared *shared;
    struct dirty_limits *limits;
    struct memory_cap *cap;
    struct trace *trace;
    struct monitor *monitor;      /* in the coordinator */
    pid_t coordinator;            /* 0 if it could not be started, */
    struct failure why;           /* for this reason */
    int result_pipe, turn_socket; /* each side has its own ends here */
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

/* Once the program has shut the socket, there is no more waiting. */
static void rest(void *context, bool for_good)
{
    struct supervision *supervision = context;
    char wants_turn = (char)!for_good, granted;
    monitor_pause(supervision->monitor);
    if (send(supervision->turn_socket, &wants_turn, 1, MSG_NOSIGNAL) == 1)
        while (recv(supervision->turn_socket, &granted, 1, 0) < 0 && errno == EINTR)
            continue;
    monitor_resume(supervision->monitor);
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
                              .rest = assignment->takes_turns ? rest : NULL,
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

static _Noreturn void be_coordinator(struct supervision *supervision)
{
    struct failure why;
    json_t *result = json_object();
    if (!coordinate(supervision, result, &why))
        json_set_text(result, "error", why.text);
    char *text = json_dumps(result, JSON_COMPACT);
    _exit(text && descriptor_write(supervision->result_pipe, text, strlen(text)) ? EXIT_OK
                                                                                 : EXIT_FAILED);
}

/* ---- In the program. ---- */

/* The first Ctrl-C asks the trial to stop; a second one kills it. */
static void heed_interrupts(struct supervision *supervision)
{
    static uint64_t first_ns; /* for all the trials that are open */
    static int heard;
    if (!interrupt_count())
        return;
    uint64_t now_ns = clock_now_ns();
    supervision->shared->status.interrupted = true;
    first_ns = first_ns ? first_ns : now_ns;
    if (now_ns < first_ns + ECHO_NS)
        heard = interrupt_count();
    else if (interrupt_count() > heard || now_ns > first_ns + PATIENCE_NS)
        kill(supervision->coordinator, SIGKILL);
}

/* Until there is something to read: the result, or with `or_rest` a byte on the socket. */
static void watch(struct supervision *supervision, bool or_rest)
{
    const char *unit = supervision->assignment->run_case->workload->counts[0];
    struct pollfd watched[] = {{.fd = supervision->result_pipe, .events = POLLIN},
                               {.fd = supervision->turn_socket, .events = POLLIN}};
    do {
        heed_interrupts(supervision);
        progress_update(supervision->progress, &supervision->shared->status, unit ? unit : "");
    } while (poll(watched, or_rest ? 2 : 1, WATCH_EVERY_MS) <= 0);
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

static bool start_coordinator(struct supervision *supervision, struct failure *why)
{
    int results[2], turns[2];
    if (pipe2(results, O_CLOEXEC) != 0)
        return failed_errno(why, "cannot make a pipe");
    bool joined = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, turns) == 0;
    pid_t coordinator = joined ? child_fork() : -1;
    bool started = coordinator >= 0 || failed_errno(why, "cannot start a process");
    int ours = coordinator == 0;
    supervision->result_pipe = results[ours];
    close(results[!ours]);
    if (joined) {
        supervision->turn_socket = turns[ours];
        close(turns[!ours]);
    }
    if (coordinator == 0)
        be_coordinator(supervision);
    supervision->coordinator = started ? coordinator : 0;
    return started;
}

static bool set_up(struct supervision *supervision, struct failure *why)
{
    const struct assignment *assignment = supervision->assignment;
    const struct case_settings *common = &assignment->run_case->common;
    supervision->shared = shared_memory_create(sizeof *supervision->shared, why);
    if (!supervision->shared)
        return false;
    if (assignment->trace_name) {
        supervision->trace = trace_create(assignment->result_directory, why);
        if (!supervision->trace)
            return false;
    }
    supervision->limits =
        dirty_limits_apply(common->dirty_bytes, common->dirty_background_bytes, why);
    if (supervision->limits && common->memory_bytes)
        supervision->cap = memory_cap_create(common->memory_bytes, why);
    return supervision->limits && (supervision->cap || !common->memory_bytes);
}

struct supervision *supervision_start(const struct assignment *assignment,
                                      struct progress *progress)
{
    struct supervision *supervision = g_new(struct supervision, 1);
    *supervision = (struct supervision){assignment, progress, .result_pipe = -1, .turn_socket = -1};
    if (set_up(supervision, &supervision->why))
        start_coordinator(supervision, &supervision->why);
    return supervision;
}

bool supervision_await_rest(struct supervision *supervision)
{
    char wants_turn = 0;
    if (!supervision->coordinator)
        return false;
    watch(supervision, true);
    return recv(supervision->turn_socket, &wants_turn, 1, MSG_DONTWAIT) == 1 && wants_turn;
}

/* If the trial has died, its end will say so. */
void supervision_give_turn(struct supervision *supervision)
{
    (void)send(supervision->turn_socket, "", 1, MSG_NOSIGNAL);
}

static bool await_result(struct supervision *supervision, json_t *run, struct failure *why)
{
    if (!supervision->coordinator)
        return failed(why, "%s", supervision->why.text);
    heed_interrupts(supervision);
    if (shutdown(supervision->turn_socket, SHUT_WR) != 0)
        kill(supervision->coordinator, SIGKILL); /* or it would rest for ever */
    watch(supervision, false);
    return collect_result(supervision->coordinator, supervision->result_pipe, run, why);
}

static void lift_cap(struct supervision *supervision, bool done, json_t *run, struct failure *why)
{
    uint64_t limit_bytes = supervision->assignment->run_case->common.memory_bytes;
    if (!done && memory_cap_killed_a_process(supervision->cap))
        failure_prefix(why, "the run needed more than --memory %s", format_size(limit_bytes).text);
    json_object_set_new(run, "memory", memory_cap_to_json(supervision->cap));
    memory_cap_remove(supervision->cap);
}

bool supervision_end(struct supervision *supervision, json_t *run, struct failure *why)
{
    const struct assignment *assignment = supervision->assignment;
    struct failure later;
    bool done = await_result(supervision, run, why);
    progress_clear(supervision->progress);
    if (supervision->result_pipe >= 0)
        close(supervision->result_pipe);
    if (supervision->turn_socket >= 0)
        close(supervision->turn_socket);
    if (supervision->cap)
        lift_cap(supervision, done, run, why);
    if (supervision->limits)
        done = dirty_limits_restore(supervision->limits, why) && done;

    /* A trial that failed before its start must not leave the other ranks waiting. */
    if (!supervision->shared || !supervision->shared->met_ranks)
        ranks_meet(assignment->ranks, &later);
    if (done && supervision->trace &&
        !trace_save(supervision->trace, assignment->trace_name, assignment->draw_trace, run,
                    &later))
        command_warning("%s", later.text);
    if (!done) {
        g_autofree char *limit = limits_remark(why->text);
        g_strlcat(why->text, limit, sizeof why->text);
    }
    trace_free(supervision->trace);
    shared_memory_release(supervision->shared, sizeof *supervision->shared);
    g_free(supervision);
    return done;
}
