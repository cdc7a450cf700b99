/* The guardian reads from a socket whose other end its parent holds. The kernel closes that end
 * however the parent dies, so the read returns; a byte instead means "dismissed". */
#include "tools/program/machine/guardian.h"

#include "workloads/support/clock.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GUARDIAN_PATIENCE_S = 120,
    RETRY_MS = 10,
};

bool retry_for(unsigned patience_s, attempt_function *attempt, const void *context)
{
    uint64_t deadline_ns = clock_now_ns() + patience_s * NS_PER_S;
    while (!attempt(context)) {
        if (clock_now_ns() >= deadline_ns)
            return false;
        clock_sleep_until_ns(clock_now_ns() + RETRY_MS * NS_PER_MS);
    }
    return true;
}

/* An inherited descriptor would keep a lock held, a device busy or another guardian waiting. */
static void close_all_but(int kept)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list("/proc/self/fd", &names, &ignored);
    for (size_t i = 0; names[i]; i++) {
        int descriptor = (int)strtol(names[i], NULL, 10);
        if (descriptor != kept)
            close(descriptor);
    }
}

/* A session and a name of its own keep it out of the way of what kills the program. */
static _Noreturn void stand_guard(int lifeline, attempt_function *undo, const void *context)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "cb-guardian");
    close_all_but(lifeline);
    char byte = 0;
    bool dismissed = send(lifeline, &byte, 1, MSG_NOSIGNAL) == 1 && read(lifeline, &byte, 1) == 1;
    _exit(dismissed || retry_for(GUARDIAN_PATIENCE_S, undo, context) ? 0 : 1);
}

bool guardian_start(struct guardian *guardian, attempt_function *undo, const void *context,
                    struct failure *why)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failed_errno(why, "cannot make a socket");
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        stand_guard(ends[1], undo, context);
    }
    close(ends[1]);
    char ready;
    if (process < 0 || TEMP_FAILURE_RETRY(read(ends[0], &ready, 1)) != 1) {
        failure_set(why, errno, "cannot start a process to tidy up");
        close(ends[0]);
        return false;
    }
    *guardian = (struct guardian){.process = process, .lifeline = ends[0]};
    return true;
}

void guardian_dismiss(struct guardian *guardian)
{
    if (guardian->process == 0)
        return;
    /* This fails only if the guardian is dead already, and then the wait returns at once. */
    (void)send(guardian->lifeline, "", 1, MSG_NOSIGNAL);
    close(guardian->lifeline);
    (void)TEMP_FAILURE_RETRY(waitpid(guardian->process, NULL, 0));
    *guardian = (struct guardian){0};
}

int lock_mark(const char *path, int open_flags)
{
    int mark = open(path, open_flags | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status;
    if (mark >= 0 && (flock(mark, LOCK_EX | LOCK_NB) != 0 || fstat(mark, &status) != 0 ||
                      status.st_nlink == 0)) {
        close(mark);
        errno = EWOULDBLOCK;
        return -1;
    }
    return mark;
}
