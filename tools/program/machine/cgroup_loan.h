/* In cgroup version 2 a group has a controller only if every group above passes it down, and only
 * the root may do that while it holds processes. Where nobody has arranged this, as in a container,
 * the program borrows the controller: it moves the processes that are in the way into a leaf, where
 * their limits still hold, and switches the controller on.
 *
 * Each change leaves an empty group as its mark, so that any run can undo it: the last to leave.
 * Callers hold the lock on the hierarchy (cgroup.c). */
#ifndef TOOLS_MACHINE_CGROUP_LOAN_H
#define TOOLS_MACHINE_CGROUP_LOAN_H

#include "tools/program/machine/cgroup.h"

/* The names of the groups that runs make, and of the leaf. */
#define CGROUP_RUN_PREFIX "collatzbench-run-"
#define CGROUP_LEAF "collatzbench-leaf"

/* Whether the children of a group get the controller. */
bool cgroup_passes_down(const char *directory, const char *controller);

/* Makes it so. Call cgroup_loan_return() after a failure too. */
bool cgroup_loan_take(const struct cgroup_place *place, const char *controller,
                      struct failure *why);

/* Undoes the loans at `place` and above that no run needs any more. */
void cgroup_loan_return(struct cgroup_place place);

#endif
