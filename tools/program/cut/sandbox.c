/* A machine of its own is three namespaces: processes, mounts and System V objects. Only the
 * children of a process enter the process namespace that it makes, so that takes a second fork.
 * When the first process in such a namespace ends, the kernel kills the others. */
#include "tools/program/cut/sandbox.h"

#include "tools/program/cli/interrupt.h"
#include "workloads/support/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WATCH_EVERY_MS = 50
};

struct report {
    bool began, returned, succeeded;
    int inner_status; /* of the second fork, as from waitpid() */
    struct failure why;
    alignas(max_align_t) unsigned char state[];
};

static int wait_for(pid_t child)
{
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

/* Returns true in the new machine's first process. */
static bool boot_own_machine(struct report *report)
{
    pid_t first = unshare(CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWIPC) == 0 ? fork() : -1;
    if (first > 0) {
        report->inner_status = wait_for(first);
        _exit(EXIT_SUCCESS);
    }
    return (first == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
            mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
            mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0) ||
           failed_errno(&report->why, "cannot make namespaces for processes, mounts and IPC");
}

static _Noreturn void do_job(const struct sandbox *sandbox, struct report *report)
{
    /* Ctrl-C reaches every process, but only the program acts on it. */
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    report->began = (setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0 ||
                     failed_errno(&report->why, "cannot turn core dumps off")) &&
                    (!sandbox->own_machine || boot_own_machine(report));
    if (report->began) {
        report->succeeded = sandbox->job(report->state, &report->why);
        report->returned = true;
    }
    _exit(EXIT_SUCCESS);
}

/* The pipe ends with the last process that holds it. Counting looks rather than seconds keeps
 * Ctrl-Z from looking like a hang. */
static bool ends_in_time(int pipe_end, unsigned patience_s)
{
    struct pollfd watched = {.fd = pipe_end, .events = POLLIN};
    uint64_t most_looks = patience_s ? patience_s * UINT64_C(1000) / WATCH_EVERY_MS : UINT64_MAX;
    for (uint64_t looks = 0; looks < most_looks && !interrupt_count(); looks++)
        if (poll(&watched, 1, WATCH_EVERY_MS) > 0)
            return true;
    return false;
}

static enum sandbox_end watch(const struct sandbox *sandbox, pid_t child, int pipe_end,
                              const struct report *report, struct failure *why)
{
    bool ended = ends_in_time(pipe_end, sandbox->patience_s);
    if (!ended)
        kill(child, SIGKILL);
    int status = wait_for(child);
    *why = report->why;
    if (interrupt_count())
        failure_set(why, 0, "interrupted");
    else if (!ended)
        failure_set(why, 0, "%s did not end within %u s", sandbox->name, sandbox->patience_s);
    else if (!report->returned && (report->began || !*why->text))
        child_describe_end(status ? status : report->inner_status, sandbox->name, why);
    if (interrupt_count() || !report->began)
        return SANDBOX_ABORTED;
    return ended && report->succeeded ? SANDBOX_DONE : SANDBOX_FAILED;
}

static enum sandbox_end fork_and_watch(const struct sandbox *sandbox, struct report *report,
                                       struct failure *why)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        failure_set(why, errno, "cannot make a pipe");
        return SANDBOX_ABORTED;
    }
    pid_t child = child_fork();
    if (child == 0)
        do_job(sandbox, report);
    if (child < 0)
        failure_set(why, errno, "cannot start a process");
    close(ends[1]);
    enum sandbox_end end =
        child < 0 ? SANDBOX_ABORTED : watch(sandbox, child, ends[0], report, why);
    close(ends[0]);
    return end;
}

enum sandbox_end sandbox_run(const struct sandbox *sandbox, struct failure *why)
{
    size_t bytes = sizeof(struct report) + sandbox->state_bytes;
    struct report *report = shared_memory_create(bytes, why);
    if (!report)
        return SANDBOX_ABORTED;
    memcpy(report->state, sandbox->state, sandbox->state_bytes);
    enum sandbox_end end = fork_and_watch(sandbox, report, why);
    memcpy(sandbox->state, report->state, sandbox->state_bytes);
    shared_memory_release(report, bytes);
    return end;
}
