/* Answers the kernel's requests for one FUSE file. This is the only part that needs libfuse3. */
#ifndef TOOLS_DISK_SESSION_H
#define TOOLS_DISK_SESSION_H

#include "tools/program/disk/medium.h"
#include "tools/program/disk/model.h"

#include <stdatomic.h>
#include <sys/types.h>

/* In memory that the server shares with its owner. */
struct session_state {
    _Atomic bool paced;            /* answers wait for the model */
    _Atomic double host_s, busy_s; /* while paced: in the medium, and at work by the model */
    struct failure failure;        /* why the server gave up */
};

struct session_plan {
    int connection; /* /dev/fuse, mounted */
    struct medium *medium;
    const struct disk_model *model; /* optional */
    struct session_state *state;
    pid_t owner; /* the server's parent: without it, nothing is paced */
};

struct session;

bool session_is_built_in(void);

struct session *session_open(const struct session_plan *plan, struct failure *why);

/* Until the kernel has let go of the file. The process must then end. */
void session_serve(struct session *session);

#endif
