/* Children that are forked to run our own code, and the memory that they share with us. */
#ifndef WORKLOADS_SUPPORT_CHILD_H
#define WORKLOADS_SUPPORT_CHILD_H

#include "workloads/support/failure.h"

#include <stddef.h>
#include <sys/types.h>

/* Zeroed, and seen by the children forked afterwards; NULL on failure. It has no name, so none is
 * left behind, and the size of /dev/shm does not matter. */
void *shared_memory_create(size_t bytes, struct failure *why);
/* Accepts NULL. */
void shared_memory_release(void *memory, size_t bytes);

/* fork(), for a child that must not outlive its parent even if that is killed. */
pid_t child_fork(void);

/* Puts how a child ended into `why`: "was killed by signal 9 (Killed)". */
void child_describe_end(int wait_status, const char *who, struct failure *why);

#endif
