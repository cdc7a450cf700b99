/* Runs a function in a child process, which may crash or hang without harm to the program. */
#ifndef TOOLS_CUT_SANDBOX_H
#define TOOLS_CUT_SANDBOX_H

#include "workloads/support/failure.h"

#include <stddef.h>

struct sandbox {
    /* It gets a copy of `state`, which is copied back however it ends. */
    bool (*job)(void *state, struct failure *why);
    void *state;
    size_t state_bytes;
    const char *name;    /* for messages: "the recovery" */
    unsigned patience_s; /* after which it is killed; 0 is never */
    /* For root. Like a machine that has just booted, it then sees no other process and no shared
     * memory. Whatever it starts, mounts or shares goes when it ends. */
    bool own_machine;
};

enum sandbox_end {
    SANDBOX_DONE,
    SANDBOX_FAILED,  /* the job returned false, crashed or ran out of time */
    SANDBOX_ABORTED, /* it could not be started, or the user pressed Ctrl-C */
};

enum sandbox_end sandbox_run(const struct sandbox *sandbox, struct failure *why);

#endif
