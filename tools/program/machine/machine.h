/* What a reader of a result needs to know about the machine that produced it. */
#ifndef TOOLS_MACHINE_MACHINE_H
#define TOOLS_MACHINE_MACHINE_H

#include <jansson.h>
#include <stdint.h>

/* The CPUs that this process may use: its affinity, lowered by any cgroup quota. At least 1. */
unsigned machine_cpus(void);

/* The memory that this process may use: the RAM, lowered by any cgroup limit. */
uint64_t machine_usable_memory_bytes(void);

/* The result's "machine" object: kernel, cpu, cpus, memory_bytes, cgroup limits, dirty-page
 * settings and so on. What cannot be read is left out. */
json_t *machine_to_json(void);

#endif
