/* A FUSE filesystem that is one file, and is mounted nowhere. Nobody else can see it, and it ends
 * when the file is closed. */
#ifndef TOOLS_DISK_CONNECTION_H
#define TOOLS_DISK_CONNECTION_H

#include "workloads/support/failure.h"

#define FUSE_DEVICE "/dev/fuse"

/* Returns the filesystem, for connection_open_file(), or -1. Its requests come from `device`, which
 * is FUSE_DEVICE, newly opened. */
int connection_create(int device, struct failure *why);

/* Waits for the server's first answers. -1 on failure. */
int connection_open_file(int filesystem, struct failure *why);

#endif
