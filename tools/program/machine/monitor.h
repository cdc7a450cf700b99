/* Watches the CPUs and the block devices while a run lasts. It has no thread: the runner calls it,
 * always from the same process, which must be an ancestor of the workers. */
#ifndef TOOLS_MACHINE_MONITOR_H
#define TOOLS_MACHINE_MONITOR_H

#include "tools/program/machine/filesystem.h"

#include <stddef.h>

struct monitor;

/* Call just before the workers start, with every filesystem that the run writes to. */
struct monitor *monitor_start(const struct filesystem *const *filesystems, size_t count);

/* Call a few times a second. It samples only when a sample is due, and keeps a bounded number. */
void monitor_tick(struct monitor *monitor);

/* What happens between these two is left out of every figure, and of the clock. */
void monitor_pause(struct monitor *monitor);
void monitor_resume(struct monitor *monitor);

/* Call once the workers have been waited for. Frees the monitor and returns the run's "system"
 * object: totals of CPU use, I/O wait and the devices' counters, and "samples" of them. */
json_t *monitor_finish(struct monitor *monitor);

#endif
