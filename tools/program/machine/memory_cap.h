/* Confines one run to a given amount of memory, page cache included, in a cgroup of its own. The
 * cgroup goes away even if the program is killed. */
#ifndef TOOLS_MACHINE_MEMORY_CAP_H
#define TOOLS_MACHINE_MEMORY_CAP_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct memory_cap;

/* Returns NULL, saying what is needed, where memory cannot be capped. To learn that before any
 * work, create a cap and remove it. */
struct memory_cap *memory_cap_create(uint64_t limit_bytes, struct failure *why);

/* Moves the calling process, and so its future children, under the cap. Call it in the forked
 * process that runs the case, before that allocates a pool or touches a file. */
bool memory_cap_join(const struct memory_cap *cap, struct failure *why);

/* Whether the kernel killed a process for passing the cap: the cause to give for a dead worker. */
bool memory_cap_killed_a_process(const struct memory_cap *cap);

/* The run's "memory" object: limit_bytes, peak_bytes and the mechanism. */
json_t *memory_cap_to_json(const struct memory_cap *cap);

/* For the creator to call, once the processes under the cap have ended. Accepts NULL. */
void memory_cap_remove(struct memory_cap *cap);

#endif
