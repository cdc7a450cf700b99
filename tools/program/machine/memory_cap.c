/* A memory cgroup counts the page cache and shared memory that its processes bring in, which no
 * resource limit does. That is what lets a large machine behave like a small one. */
#include "tools/program/machine/memory_cap.h"

#include "tools/program/machine/cgroup.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/json.h"

#include <unistd.h>

struct memory_cap {
    struct cgroup group;
    uint64_t limit_bytes;
};

/* Swap is ruled out too, or the pool would move there and the cap would measure the swap device. */
static bool set_limit(const struct memory_cap *cap, struct failure *why)
{
    const char *directory = cap->group.place.directory;
    if (cap->group.place.version == 2)
        return kernel_set_number(directory, "memory.max", cap->limit_bytes, why) &&
               (!kernel_has(directory, "memory.swap.max") ||
                kernel_set_number(directory, "memory.swap.max", 0, why));
    return kernel_set_number(directory, "memory.limit_in_bytes", cap->limit_bytes, why) &&
           kernel_set_number(directory, "memory.swappiness", 0, why);
}

struct memory_cap *memory_cap_create(uint64_t limit_bytes, struct failure *why)
{
    struct memory_cap *cap = g_malloc0(sizeof *cap);
    cap->limit_bytes = limit_bytes;
    if (cgroup_create("memory", &cap->group, why)) {
        if (set_limit(cap, why))
            return cap;
        cgroup_remove(&cap->group);
    }
    failure_prefix(why, "%s (--memory 0 runs without one)",
                   geteuid() == 0 ? "a cap needs a cgroup"
                                  : "a cap needs root, or a systemd user session with cgroup v2");
    g_free(cap);
    return NULL;
}

bool memory_cap_join(const struct memory_cap *cap, struct failure *why)
{
    return cgroup_join(cap->group.place.directory, why);
}

bool memory_cap_killed_a_process(const struct memory_cap *cap)
{
    const struct cgroup_place *place = &cap->group.place;
    uint64_t kills;
    return kernel_field_number(place->directory,
                               place->version == 2 ? "memory.events" : "memory.oom_control",
                               "oom_kill", &kills) &&
           kills > 0;
}

json_t *memory_cap_to_json(const struct memory_cap *cap)
{
    const struct cgroup_place *place = &cap->group.place;
    json_t *object = json_object();
    json_set_count(object, "limit_bytes", cap->limit_bytes);
    uint64_t peak_bytes; /* version 2 keeps none before Linux 5.19 */
    if (kernel_number(place->directory,
                      place->version == 2 ? "memory.peak" : "memory.max_usage_in_bytes",
                      &peak_bytes))
        json_set_count(object, "peak_bytes", peak_bytes);
    const char *cgroup = place->version == 2 ? "cgroup v2" : "cgroup v1";
    json_set_text(object, "mechanism", cap->group.in_systemd_scope ? "systemd scope" : cgroup);
    return object;
}

void memory_cap_remove(struct memory_cap *cap)
{
    if (cap)
        cgroup_remove(&cap->group);
    g_free(cap);
}
