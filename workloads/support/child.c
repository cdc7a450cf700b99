/* Children that are forked to run our own code, and the memory that they share with us. */
#include "workloads/support/child.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *shared_memory_create(size_t bytes, struct failure *why)
{
    void *memory = mmap(NULL, bytes ? bytes : 1, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    failure_set(why, errno, "cannot get %zu bytes of shared memory", bytes);
    return NULL;
}

void shared_memory_release(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes ? bytes : 1);
}

pid_t child_fork(void)
{
    pid_t parent = getpid();
    fflush(NULL); /* or a library that calls exit() in the child would print our text again */
    pid_t child = fork();
    /* The parent may have died before the request was made. */
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

void child_describe_end(int wait_status, const char *who, struct failure *why)
{
    if (WIFSIGNALED(wait_status))
        failure_set(why, 0, "%s was killed by signal %d (%s)", who, WTERMSIG(wait_status),
                    strsignal(WTERMSIG(wait_status)));
    else
        failure_set(why, 0, "%s ended unexpectedly, with status %d", who, WEXITSTATUS(wait_status));
}
