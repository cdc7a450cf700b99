/* A disk of our own: a process serves a medium as one file, on which the lab puts a loop device. */
#ifndef TOOLS_DISK_SERVER_H
#define TOOLS_DISK_SERVER_H

#include "tools/program/disk/session.h"

/* All zeroes is no server. */
struct disk_server {
    pid_t process;
    struct session_state *state;
};

/* Whether this build and this machine can serve a disk, given root. */
bool disk_is_possible(struct failure *why);

/* Returns the file, or -1. The server works on its own copy of `medium` and of the optional
 * `model`, so the caller may free them. Stop it after a failure too. */
int disk_server_start(struct disk_server *server, struct medium *medium,
                      const struct disk_model *model, struct failure *why);

/* Whether the answers wait for the model. At first they do not. */
void disk_server_pace(struct disk_server *server, bool paced);

/* False if the real disk needed longer than the model, and so set the pace itself. */
bool disk_server_kept_pace(const struct disk_server *server, struct failure *why);

/* With `in_use`, something still has the file open, and the server ends by itself after that. */
void disk_server_stop(struct disk_server *server, bool in_use);

#endif
