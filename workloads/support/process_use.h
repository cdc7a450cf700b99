/* What processes have used so far, from /proc. A process's figures include the children that it has
 * waited for. What /proc does not tell stays 0. */
#ifndef WORKLOADS_SUPPORT_PROCESS_USE_H
#define WORKLOADS_SUPPORT_PROCESS_USE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_use {
    double cpu_s;
    uint64_t read_bytes;    /* fetched from storage */
    uint64_t written_bytes; /* passed to write calls */
    /* Of the page cache, counted in whole folios and again after each writeback: far more than was
     * written, but all that is known of writes through a map. */
    uint64_t dirtied_bytes;
    bool waits_for_device; /* one of its threads, at this moment */
};

struct process_use process_use_of(pid_t process);

/* With all its living descendants. It looks at every process of the machine, so call it seldom. */
struct process_use process_family_use(pid_t ancestor);

#endif
