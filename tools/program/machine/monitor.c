/* Keeps snapshots of the kernel's running totals; every figure is the difference of two. */
#include "tools/program/machine/monitor.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/kernel.h"
#include "tools/program/machine/machine.h"
#include "workloads/support/clock.h"
#include "workloads/support/cpu_times.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>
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
    struct device_counters devices; /* summed */
};

/* This process, and the descendants that have been waited for. */
struct own_use {
    double user_s, system_s;
    uint64_t read_bytes;
};

struct monitor {
    dev_t *devices;
    size_t device_count;
    struct own_use own_at_start;
    uint64_t interval_ns;
    size_t count;
    struct snapshot snapshots[MOST_SNAPSHOTS];
};

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct own_use own_use_now(void)
{
    static const int parties[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
    struct own_use use = {0};
    for (size_t i = 0; i < COUNT_OF(parties); i++) {
        struct rusage usage;
        if (getrusage(parties[i], &usage) != 0)
            continue;
        use.user_s += seconds_of(usage.ru_utime);
        use.system_s += seconds_of(usage.ru_stime);
        use.read_bytes += (uint64_t)usage.ru_inblock * S_BLKSIZE;
    }
    return use;
}

static void take_snapshot(struct monitor *monitor)
{
    struct snapshot *snapshot = &monitor->snapshots[monitor->count++];
    *snapshot = (struct snapshot){.at_ns = clock_now_ns()};
    char *statistics = kernel_text("/proc", "stat");
    snapshot->cpu = cpu_times_parse(statistics);
    free(statistics);
    for (size_t i = 0; i < monitor->device_count; i++) {
        struct device_counters one, *sum = &snapshot->devices;
        block_device_counters(monitor->devices[i], &one);
        sum->reads += one.reads;
        sum->read_bytes += one.read_bytes;
        sum->writes += one.writes;
        sum->write_bytes += one.write_bytes;
        sum->flushes += one.flushes;
        sum->busy_ms += one.busy_ms;
    }
}

static void add_device(struct monitor *monitor, dev_t device)
{
    for (size_t i = 0; i < monitor->device_count; i++)
        if (monitor->devices[i] == device)
            return;
    struct device_counters counters;
    if (block_device_counters(device, &counters))
        monitor->devices[monitor->device_count++] = device;
}

struct monitor *monitor_start(const struct filesystem *const *filesystems, size_t count)
{
    struct monitor *monitor = memory_allocate(1, sizeof *monitor);
    monitor->devices = memory_allocate(count + 1, sizeof *monitor->devices);
    for (size_t i = 0; i < count; i++)
        add_device(monitor, filesystems[i]->device);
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

/* A total falls if its device goes away. */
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
    return (struct interval){
        .seconds = seconds_from_ns(to->at_ns - from->at_ns),
        .cpu_before = from->cpu,
        .cpu_after = to->cpu,
        .devices = {.reads = growth(before->reads, after->reads),
                    .read_bytes = growth(before->read_bytes, after->read_bytes),
                    .writes = growth(before->writes, after->writes),
                    .write_bytes = growth(before->write_bytes, after->write_bytes),
                    .flushes = growth(before->flushes, after->flushes),
                    .busy_ms = growth(before->busy_ms, after->busy_ms)}};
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

/* The mean over the devices. */
static double busy_percent(const struct monitor *monitor, const struct interval *interval)
{
    double busy_s = (double)interval->devices.busy_ms / 1000 / (double)monitor->device_count;
    return 100 * busy_s / interval->seconds;
}

static json_t *sample_to_json(const struct monitor *monitor, size_t index)
{
    const struct snapshot *snapshot = &monitor->snapshots[index];
    struct interval interval = between(snapshot - 1, snapshot);
    const struct device_counters *done = &interval.devices;
    json_t *sample = json_object();
    json_set_real(sample, "t_s", seconds_from_ns(snapshot->at_ns - monitor->snapshots[0].at_ns));
    add_cpu_shares(sample, &interval);
    if (monitor->device_count == 0)
        return sample;
    json_set_real(sample, "read_bytes_per_s", round((double)done->read_bytes / interval.seconds));
    json_set_real(sample, "write_bytes_per_s", round((double)done->write_bytes / interval.seconds));
    json_set_real(sample, "iops", round((double)(done->reads + done->writes) / interval.seconds));
    set_percent(sample, "busy_percent", busy_percent(monitor, &interval));
    return sample;
}

/* Other programs are recognised by their time in user mode. Time in the kernel would not do: the
 * threads that write back and reclaim our pages are not our descendants, but work for us. */
static void add_own_use(json_t *system, const struct monitor *monitor, const struct interval *whole)
{
    struct own_use now = own_use_now();
    double user_s = now.user_s - monitor->own_at_start.user_s;
    json_set_real(system, "own_cpu_s", user_s + now.system_s - monitor->own_at_start.system_s);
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

static void add_device_totals(json_t *system, const struct monitor *monitor,
                              const struct interval *whole)
{
    json_set_count(system, "device_reads", whole->devices.reads);
    json_set_count(system, "device_read_bytes", whole->devices.read_bytes);
    json_set_count(system, "device_writes", whole->devices.writes);
    json_set_count(system, "device_write_bytes", whole->devices.write_bytes);
    json_set_count(system, "device_flushes", whole->devices.flushes);
    set_percent(system, "device_busy_percent", busy_percent(monitor, whole));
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
    if (monitor->device_count > 0)
        add_device_totals(system, monitor, &whole);
    json_t *samples = json_child_array(system, "samples");
    for (size_t i = 1; i < monitor->count; i++)
        json_array_append_new(samples, sample_to_json(monitor, i));
    free(monitor->devices);
    free(monitor);
    return system;
}
