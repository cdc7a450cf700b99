/* The ring calls of system.h, by liburing. */
#ifndef HAIL_SYSTEM_LINUX_RING_H
#define HAIL_SYSTEM_LINUX_RING_H

#include "engine/os/system.h"

int linux_ring_open(void *context, uint32_t depth, int locked_file, void **ring);
int linux_ring_run(void *context, void *ring, const struct hail_batch *batch);
int linux_ring_close(void *context, void *ring);

#endif
