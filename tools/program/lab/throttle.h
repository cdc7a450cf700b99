/* Makes a loop device of ours as slow as a given disk. */
#ifndef TOOLS_LAB_THROTTLE_H
#define TOOLS_LAB_THROTTLE_H

#include "tools/program/machine/cgroup.h"

#include <jansson.h>

/* Each limit holds for reads and for writes separately. 0 is no limit. */
struct throttle {
    const char *preset; /* NULL if the user gave only figures */
    uint64_t iops;
    uint64_t bytes_per_s;
};

/* "magnetic", "ssd", "none", "200iops", "20M", "20MB/s", or several joined by '+'. */
bool throttle_parse(const char *text, struct throttle *throttle, struct failure *why);

static inline bool throttle_limits(const struct throttle *throttle)
{
    return throttle->iops > 0 || throttle->bytes_per_s > 0;
}

/* Whether this machine lets the program throttle anything. */
bool throttle_is_possible(struct failure *why);

/* False if a throttle is known to miss the writeback of such a filesystem here. */
bool throttle_reaches(const char *type, const char *mount_options, struct failure *why);

/* Where the rules go. Starts as zeroes, and serves any number of devices. */
struct throttler {
    bool has_group; /* cgroup v2 only */
    struct cgroup group;
    struct cgroup_place former; /* where this process was before it joined the group */
};

/* Throttles `device`, which is mounted at `directory`, after proving that the kernel applies the
 * rule to background writeback. Returns a run's "emulated" object, or NULL. */
json_t *throttle_apply(struct throttler *throttler, const struct throttle *throttle, dev_t device,
                       const char *directory, struct failure *why);

/* Removes the device's rules, if it has any. */
void throttle_lift(const struct throttler *throttler, dev_t device);

void throttler_close(struct throttler *throttler);

#endif
