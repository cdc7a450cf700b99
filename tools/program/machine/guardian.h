/* No handler runs after SIGKILL, so a change to the machine needs somebody else to undo it. A
 * guardian is a process that sleeps until this one and all that it forked are gone, and then undoes
 * the change. */
#ifndef TOOLS_MACHINE_GUARDIAN_H
#define TOOLS_MACHINE_GUARDIAN_H

#include "workloads/support/failure.h"

#include <sys/types.h>

/* All zeroes is no guardian. */
struct guardian {
    pid_t process;
    int lifeline;
};

/* False means "not yet": the kernel frees a cgroup or a loop device a
 * moment after its last user has ended. */
typedef bool attempt_function(const void *context);

/* Start it before making the change. It sees `context` as it is now, and no open file. */
bool guardian_start(struct guardian *guardian, attempt_function *undo, const void *context,
                    struct failure *why);

/* Ends it without undoing anything. */
void guardian_dismiss(struct guardian *guardian);

/* Calls `attempt` until it succeeds, or the time is over. */
bool retry_for(unsigned patience_s, attempt_function *attempt, const void *context);

/* A change is also marked by a file or directory that its maker keeps locked. A mark that can be
 * locked was abandoned, so a later run may undo what the guardian could not. Returns the mark,
 * open and locked; or -1, with errno EWOULDBLOCK if a live run holds it or has just removed it. */
int lock_mark(const char *path, int open_flags);

#endif
