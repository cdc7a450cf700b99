/* The kernel, the CPUs, the memory, and the limits that our cgroups put on them. */
#include "tools/program/machine/machine.h"

#include "tools/program/machine/cgroup.h"
#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/json.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* One group's limit, or INFINITY. */
typedef double limit_reader(const struct cgroup_place *place);

static double memory_limit_of(const struct cgroup_place *place)
{
    uint64_t bytes;
    const char *name = place->version == 2 ? "memory.max" : "memory.limit_in_bytes";
    /* Version 1 spells "no limit" as a number near 2^63. */
    if (!kernel_number(place->directory, name, &bytes) || bytes >= UINT64_C(1) << 62)
        return INFINITY;
    return (double)bytes;
}

static double cpu_limit_of(const struct cgroup_place *place)
{
    uint64_t quota_and_period[2];
    g_autofree char *both = kernel_text(place->directory, "cpu.max");
    bool limited = scan_numbers(both, quota_and_period, 2) == 2 ||
                   (kernel_number(place->directory, "cpu.cfs_quota_us", &quota_and_period[0]) &&
                    kernel_number(place->directory, "cpu.cfs_period_us", &quota_and_period[1]));
    return limited ? (double)quota_and_period[0] / (double)quota_and_period[1] : INFINITY;
}

/* The limits of all the groups above ours hold too. */
static double tightest_limit(const char *controller, limit_reader *limit_of)
{
    struct failure ignored;
    struct cgroup_place place;
    double tightest = INFINITY;
    for (bool more = cgroup_find_own(controller, &place, &ignored); more;
         more = cgroup_ascend(&place))
        tightest = fmin(tightest, limit_of(&place));
    return tightest;
}

unsigned machine_cpus(void)
{
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)fmax(1, fmin(cpus, ceil(tightest_limit("cpu", cpu_limit_of))));
}

static uint64_t installed_memory_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t machine_usable_memory_bytes(void)
{
    return (uint64_t)fmin((double)installed_memory_bytes(),
                          tightest_limit("memory", memory_limit_of));
}

static void add_system(json_t *machine)
{
    struct utsname names;
    if (uname(&names) == 0) {
        json_set_text(machine, "hostname", names.nodename);
        json_set_text(machine, "kernel", names.release);
        json_set_text(machine, "architecture", names.machine);
    }
    g_autofree char *quoted = kernel_field("/etc", "os-release", "PRETTY_NAME");
    g_autofree char *name = quoted ? g_shell_unquote(quoted, NULL) : NULL;
    if (name)
        json_set_text(machine, "distribution", name);
}

static void add_processor(json_t *machine)
{
    /* Each architecture has its own word for it. */
    static const char *const keys[] = {"model name", "Model", "Hardware", "uarch", "cpu", NULL};
    g_autofree char *model = NULL;
    for (const char *const *key = keys; !model && *key; key++)
        model = kernel_field("/proc", "cpuinfo", *key);
    json_set_text(machine, "cpu", model ? model : json_get_text(machine, "architecture"));
    json_set_count(machine, "cpus", machine_cpus());
    kernel_text_to_json("/sys/devices/system/cpu/cpu0/cpufreq", "scaling_governor", machine,
                        "cpu_governor");
    g_autofree char *vendor = kernel_field("/proc", "cpuinfo", "vendor_id");
    bool guest = g_strcmp0(vendor, "User Mode Linux") == 0;
    if (guest)
        json_set_text(machine, "guest", "user-mode Linux");
    g_autofree char *flags = kernel_field("/proc", "cpuinfo", "flags");
    if (flags)
        json_set_bool(machine, "virtual", guest || strstr(flags, "hypervisor"));
}

static void add_cgroup_limits(json_t *machine)
{
    struct failure ignored;
    struct cgroup_place place;
    if (!cgroup_find_own("memory", &place, &ignored))
        return;
    json_t *cgroup = json_child_object(machine, "cgroup");
    json_set_count(cgroup, "version", (uint64_t)place.version);
    double memory_bytes = tightest_limit("memory", memory_limit_of);
    if (isfinite(memory_bytes))
        json_set_count(cgroup, "memory_limit_bytes", (uint64_t)memory_bytes);
    double cpus = tightest_limit("cpu", cpu_limit_of);
    if (isfinite(cpus))
        json_set_real(cgroup, "cpu_limit", cpus);
}

json_t *machine_to_json(void)
{
    json_t *machine = json_object();
    add_system(machine);
    add_processor(machine);
    json_set_count(machine, "memory_bytes", installed_memory_bytes());
    uint64_t swap_kib;
    if (kernel_field_number("/proc", "meminfo", "SwapTotal", &swap_kib))
        json_set_count(machine, "swap_bytes", swap_kib * 1024);
    add_cgroup_limits(machine);
    json_object_set_new(machine, "dirty_pages", dirty_limits_to_json());
    return machine;
}
