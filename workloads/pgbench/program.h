/* One of PostgreSQL's programs, running for a private cluster: as its owner, with an environment
 * that names that cluster alone, and no longer than this process lives. */
#ifndef WORKLOADS_PGBENCH_PROGRAM_H
#define WORKLOADS_PGBENCH_PROGRAM_H

#include "workloads/pgbench/site.h"
#include "workloads/support/subprocess.h"

/* The cluster's superuser. */
#define PROGRAM_ROLE "collatzbench"

struct program {
    const char *const *arguments; /* needed only until it has started */
    const char *input;            /* optional */
    int ending_signal;            /* makes it tidy up and go; 0 is SIGTERM */
    /* Optional: called in the new process, as the owner, before the program. False fails it. */
    bool (*prepare)(void *context);
    void *context;

    char name[16];
    pid_t process; /* 0 unless it runs */
    int wait_status;
    FILE *output; /* standard output and error together */
};

bool program_start(struct program *program, const struct site *site, struct failure *why);

bool program_is_running(struct program *program);

/* Sleeps for as long as is right between two looks at a program. */
void program_pause(void);

/* Once it has ended: whether it exited with 0. Otherwise `why` quotes the end of what it printed.
 */
bool program_succeeded(const struct program *program, struct failure *why);

/* What it has printed so far. Allocated; NULL on failure. */
char *program_output(const struct program *program, struct failure *why);

/* Ends it if it runs, and waits. Accepts one that never started. */
void program_free(struct program *program);
#define AUTO_PROGRAM __attribute__((cleanup(program_free))) struct program

#endif
