/* Keeps snapshots of the kernel's running totals; every figure is the difference of two. */
#include "tools/program/machine/monitor.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/kernel.h"
#include "tools/program/machine/machine.h"
#include "workloads/support/clock.h"
#include "workloads/support/cpu_times.h"
#include "workloads/support/json.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SNAPSHOTS = 256,
    FIRST_INTERVAL_MS = 500,
};

struct snapshot {
    uint64_t at_ns;
    struct cpu_times cpu;
    struct device_counters devices;
};

/* This process, and the descendants that have been waited for. */
struct own_use {
    double user_s, system_s;
    uint64_t read_bytes;
};

struct monitor {
    struct device_set devices;
    struct own_use own_at_start;
    uint64_t interval_ns;
    size_t count;
    struct snapshot snapshots[MOST_SNAPSHOTS];
    struct snapshot paused;
};

static struct own_use own_use_now(void)
{
    static const int parties[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
    struct own_use use = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(parties); i++) {
        struct rusage usage;
        if (getrusage(parties[i], &usage) != 0)
            continue;
        use.user_s += seconds_from_timeval(usage.ru_utime);
        use.system_s += seconds_from_timeval(usage.ru_stime);
        use.read_bytes += (uint64_t)usage.ru_inblock * S_BLKSIZE;
    }
    return use;
}

static struct snapshot snapshot_now(const struct monitor *monitor)
{
    g_autofree char *statistics = kernel_text("/proc", "stat");
    return (struct snapshot){.at_ns = clock_now_ns(),
                             .cpu = cpu_times_parse(statistics),
                             .devices = device_set_counters(&monitor->devices)};
}

static void take_snapshot(struct monitor *monitor)
{
    monitor->snapshots[monitor->count++] = snapshot_now(monitor);
}

/* If a filesystem's devices are out of sight, the others' would pass for the whole. */
static struct device_set devices_of(const struct filesystem *const *filesystems, size_t count)
{
    struct device_set set = device_set_new();
    for (size_t i = 0; i < count; i++) {
        if (!device_set_add(&set, filesystems[i]->device) &&
            !filesystem_type_is_memory(filesystems[i]->type)) {
            device_set_clear(&set);
            return device_set_new();
        }
    }
    return set;
}

struct monitor *monitor_start(const struct filesystem *const *filesystems, size_t count)
{
    struct monitor *monitor = g_new0(struct monitor, 1);
    monitor->devices = devices_of(filesystems, count);
    monitor->interval_ns = FIRST_INTERVAL_MS * NS_PER_MS;
    monitor->own_at_start = own_use_now();
    take_snapshot(monitor);
    return monitor;
}

void monitor_tick(struct monitor *monitor)
{
    if (clock_now_ns() - monitor->snapshots[monitor->count - 1].at_ns < monitor->interval_ns)
        return;
    take_snapshot(monitor);
    if (monitor->count < MOST_SNAPSHOTS)
        return;
    /* Snapshots hold totals, so dropping every other one loses detail but no I/O. */
    monitor->count /= 2;
    for (size_t i = 1; i < monitor->count; i++)
        monitor->snapshots[i] = monitor->snapshots[2 * i];
    monitor->interval_ns *= 2;
}

void monitor_pause(struct monitor *monitor)
{
    monitor->paused = snapshot_now(monitor);
}

/* Raising the earlier totals by what the pause added takes it out of every difference. */
void monitor_resume(struct monitor *monitor)
{
    struct snapshot now = snapshot_now(monitor);
#define SKIP(total) earlier->total += now.total - monitor->paused.total
    for (size_t i = 0; i < monitor->count; i++) {
        struct snapshot *earlier = &monitor->snapshots[i];
        SKIP(at_ns);
        SKIP(cpu.busy);
        SKIP(cpu.idle);
        SKIP(cpu.iowait);
        SKIP(cpu.stolen);
        SKIP(cpu.user);
        SKIP(devices.reads);
        SKIP(devices.read_bytes);
        SKIP(devices.writes);
        SKIP(devices.write_bytes);
        SKIP(devices.flushes);
        SKIP(devices.busy_s);
    }
}

/* Some of the kernel's totals of CPU time can fall. */
static uint64_t growth(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

/* What happened between two snapshots. */
struct interval {
    double seconds;
    struct cpu_times cpu_before, cpu_after;
    struct device_counters devices;
};

static struct interval between(const struct snapshot *from, const struct snapshot *to)
{
    const struct device_counters *before = &from->devices, *after = &to->devices;
    return (struct interval){.seconds = seconds_from_ns(to->at_ns - from->at_ns),
                             .cpu_before = from->cpu,
                             .cpu_after = to->cpu,
                             .devices = {.reads = after->reads - before->reads,
                                         .read_bytes = after->read_bytes - before->read_bytes,
                                         .writes = after->writes - before->writes,
                                         .write_bytes = after->write_bytes - before->write_bytes,
                                         .flushes = after->flushes - before->flushes,
                                         .busy_s = after->busy_s - before->busy_s}};
}

/* Left out if it is unknown, or fell because its device was replaced. */
static void set_amount(json_t *object, const char *key, double amount)
{
    if (isfinite(amount) && amount >= 0)
        json_set_count(object, key, (uint64_t)round(amount));
}

/* Left out for an interval in which the clock did not tick. */
static void set_percent(json_t *object, const char *key, double percent)
{
    if (isfinite(percent))
        json_set_real(object, key, round(10 * fmin(fmax(percent, 0), 100)) / 10);
}

static void add_cpu_shares(json_t *object, const struct interval *interval)
{
    struct cpu_times before = interval->cpu_before, after = interval->cpu_after;
    set_percent(object, "cpu_percent", cpu_times_busy_percent(before, after));
    set_percent(object, "iowait_percent", cpu_times_iowait_percent(before, after));
}

static json_t *sample_to_json(const struct monitor *monitor, size_t index)
{
    const struct snapshot *snapshot = &monitor->snapshots[index];
    struct interval interval = between(snapshot - 1, snapshot);
    const struct device_counters *done = &interval.devices;
    json_t *sample = json_object();
    json_set_real(sample, "t_s", seconds_from_ns(snapshot->at_ns - monitor->snapshots[0].at_ns));
    add_cpu_shares(sample, &interval);
    set_amount(sample, "read_bytes_per_s", done->read_bytes / interval.seconds);
    set_amount(sample, "write_bytes_per_s", done->write_bytes / interval.seconds);
    set_amount(sample, "iops", (done->reads + done->writes) / interval.seconds);
    set_percent(sample, "busy_percent", 100 * done->busy_s / interval.seconds);
    return sample;
}

/* Other programs are recognised by their time in user mode. Time in the kernel would not do: the
 * threads that write back and reclaim our pages are not our descendants, but work for us. */
static void add_own_use(json_t *system, const struct monitor *monitor, const struct interval *whole)
{
    struct own_use now = own_use_now();
    double user_s = now.user_s - monitor->own_at_start.user_s;
    json_set_real(system, "own_cpu_s", user_s + now.system_s - monitor->own_at_start.system_s);
    if (kernel_has("/proc/self", "io")) /* or the kernel does not count it */
        json_set_count(system, "own_read_bytes", now.read_bytes - monitor->own_at_start.read_bytes);

    struct cpu_times before = whole->cpu_before, after = whole->cpu_after;
    double all_ticks = (double)growth(before.busy + before.idle + before.iowait + before.stolen,
                                      after.busy + after.idle + after.iowait + after.stolen);
    double other_ticks = (double)(after.user - before.user) - user_s * (double)sysconf(_SC_CLK_TCK);
    set_percent(system, "other_cpu_percent", 100 * other_ticks / all_ticks);
    set_percent(system, "stolen_cpu_percent",
                100 * (double)growth(before.stolen, after.stolen) / all_ticks);
    json_set_count(system, "usable_cpus", machine_cpus());
    json_set_count(system, "usable_memory_bytes", machine_usable_memory_bytes());
}

static void add_device_totals(json_t *system, const struct interval *whole)
{
    set_amount(system, "device_reads", whole->devices.reads);
    set_amount(system, "device_read_bytes", whole->devices.read_bytes);
    set_amount(system, "device_writes", whole->devices.writes);
    set_amount(system, "device_write_bytes", whole->devices.write_bytes);
    set_amount(system, "device_flushes", whole->devices.flushes);
    set_percent(system, "device_busy_percent", 100 * whole->devices.busy_s / whole->seconds);
}

json_t *monitor_finish(struct monitor *monitor)
{
    /* A last interval of a few ticks would be mostly rounding, so it joins the one before. */
    uint64_t tail_ns = clock_now_ns() - monitor->snapshots[monitor->count - 1].at_ns;
    if (monitor->count > 1 && tail_ns < monitor->interval_ns / 2)
        monitor->count--;
    take_snapshot(monitor);

    struct interval whole = between(monitor->snapshots, &monitor->snapshots[monitor->count - 1]);
    json_t *system = json_object();
    json_set_real(system, "duration_s", whole.seconds);
    add_cpu_shares(system, &whole);
    add_own_use(system, monitor, &whole);
    add_device_totals(system, &whole);
    json_t *samples = json_child_array(system, "samples");
    for (size_t i = 1; i < monitor->count; i++)
        json_array_append_new(samples, sample_to_json(monitor, i));
    device_set_clear(&monitor->devices);
    g_free(monitor);
    return system;
}
