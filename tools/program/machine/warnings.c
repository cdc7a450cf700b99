/* Each warning is a test on a run's JSON and a sentence that says what to do about it. */
#include "tools/program/machine/warnings.h"

#include "workloads/support/json.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <string.h>

/* Linux writes dirty pages back, and ext4 commits, every five seconds. */
#define SHORTEST_RUN_S 5.0
/* Below this, the kernel's 10 ms ticks are too coarse to tell whose the CPU time was. */
#define SHORTEST_CPU_EVIDENCE_S 1.0
#define CPU_BOUND_SHARE 0.85
#define BUSY_MACHINE_PERCENT 15.0
/* Opening and closing read a little in any case. */
#define CACHED_READ_SHARE 0.05
#define FEWEST_SYNCS 5
/* Under half a turn at 15,000 rpm; and under a write to the fastest flash. */
#define FASTEST_MAGNETIC_SYNC_S 1e-3
#define FASTEST_SYNC_S 15e-6

static double figure(const json_t *run, const char *section, const char *key)
{
    return json_get_real(json_object_get(run, section), key);
}

static bool device_is(const json_t *fs, const char *property)
{
    return json_is_true(json_object_get(json_object_get(fs, "block_device"), property));
}

static bool never_left_the_cache(const json_t *run)
{
    double database_bytes = json_get_real(run, "database_bytes");
    double memory_bytes = figure(run, "memory", "limit_bytes");
    if (memory_bytes == 0)
        memory_bytes = figure(run, "system", "usable_memory_bytes");
    return database_bytes < memory_bytes &&
           figure(run, "system", "own_read_bytes") < CACHED_READ_SHARE * database_bytes;
}

static bool was_cpu_bound(const json_t *run)
{
    double duration_s = figure(run, "system", "duration_s");
    double cpus = figure(run, "system", "usable_cpus");
    double workers = figure(run, "settings", "workers");
    if (workers > 0)
        cpus = fmin(cpus, workers);
    return duration_s >= SHORTEST_CPU_EVIDENCE_S &&
           figure(run, "system", "own_cpu_s") > CPU_BOUND_SHARE * cpus * duration_s;
}

static bool was_too_short(const json_t *run)
{
    double total_s = json_get_real(run, "elapsed_s") + json_get_real(run, "close_s");
    return total_s > 0 && total_s < SHORTEST_RUN_S;
}

static bool machine_was_busy(const json_t *run)
{
    double taken_percent =
        figure(run, "system", "other_cpu_percent") + figure(run, "system", "stolen_cpu_percent");
    return figure(run, "system", "duration_s") >= SHORTEST_CPU_EVIDENCE_S &&
           taken_percent > BUSY_MACHINE_PERCENT;
}

/* Virtual and loop devices call themselves rotational by default; a real disk also has a model. */
static bool is_magnetic(const json_t *fs)
{
    return device_is(fs, "rotational") &&
           *json_get_text(json_object_get(fs, "block_device"), "model") != '\0';
}

static bool syncs_were_too_fast(const json_t *run)
{
    const json_t *journal_fs = json_object_get(run, "journal_fs");
    const json_t *fs = journal_fs ? journal_fs : json_object_get(run, "fs");
    double syncs = figure(run, "counters", "journal_syncs");
    double waited_s = figure(run, "counters", "journal_sync_ns") / 1e9;
    double fastest_s = is_magnetic(fs) ? FASTEST_MAGNETIC_SYNC_S : FASTEST_SYNC_S;
    return syncs >= FEWEST_SYNCS && waited_s > 0 && waited_s / syncs < fastest_s;
}

static bool is_in_memory(const json_t *fs)
{
    const char *type = json_get_text(fs, "type");
    return strcmp(type, "tmpfs") == 0 || strcmp(type, "ramfs") == 0;
}

static bool is_overlay(const json_t *fs)
{
    return strstr(json_get_text(fs, "type"), "overlay") != NULL;
}

static bool is_loop(const json_t *fs)
{
    return device_is(fs, "loop");
}

static bool is_cached_twice(const json_t *fs)
{
    return is_loop(fs) && !device_is(fs, "loop_direct_io");
}

static bool is_emulated(const json_t *fs)
{
    return json_object_get(fs, "emulated") != NULL;
}

static bool journal_shares_the_disk(const json_t *run)
{
    const json_t *fs = json_object_get(run, "fs"), *journal = json_object_get(run, "journal_fs");
    return (json_object_get(fs, "lab") && json_object_get(journal, "lab")) ||
           json_equal(json_object_get(fs, "block_device"),
                      json_object_get(journal, "block_device"));
}

static const struct warning {
    const char *code;
    bool (*of_run)(const json_t *run); /* or else: */
    bool (*of_filesystem)(const json_t *fs);
    const char *message;
} warnings[] = {
    {"cached", .of_run = never_left_the_cache,
     .message = "The database fitted in memory and never left the cache, so the run says little "
                "about the filesystem. Make it larger, or cap memory with --memory."},
    {"cpu-bound", .of_run = was_cpu_bound,
     .message = "The run was CPU-bound: the workers hardly waited for storage, so faster storage "
                "would change little."},
    {"too-short", .of_run = was_too_short,
     .message = "The run took under 5 s, too short for background writeback to take part."},
    {"busy", .of_run = machine_was_busy,
     .message = "The machine was busy: other programs or virtual machines took over 15% of its "
                "CPUs. Repeat the run when it is quiet."},
    {"fast-syncs", .of_run = syncs_were_too_fast,
     .message = "Syncs returned faster than this kind of device can store data. A cache answered "
                "them, and unless it is protected, a power cut would lose acknowledged commits."},
    {"in-memory", .of_filesystem = is_in_memory,
     .message = "The target is tmpfs or ramfs: nothing reached a disk, and nothing is durable."},
    {"overlay", .of_filesystem = is_overlay,
     .message = "The target is an overlay, so the filesystem beneath it is unknown. In a "
                "container, use a volume."},
    {"loop", .of_filesystem = is_loop,
     .message = "The target is on a loop device, so the times include the filesystem that holds "
                "its image. Compare such targets only with each other."},
    {"cached-twice", .of_filesystem = is_cached_twice,
     .message = "The loop device is buffered, so its data is cached a second time, outside any "
                "--memory cap. Set it up with losetup --direct-io=on."},
    {"emulated", .of_filesystem = is_emulated,
     .message =
         "The device was emulated by limiting operations and bytes per second. That does "
         "not model seeks, the latency of one request, cache flushes or garbage collection."},
    {"same-disk", .of_run = journal_shares_the_disk,
     .message = "The journal's directory is on the same disk as the database, so this does not "
                "measure a separate device."},
};

static bool applies(const struct warning *warning, const json_t *run)
{
    if (warning->of_run)
        return warning->of_run(run);
    return warning->of_filesystem(json_object_get(run, "fs")) ||
           warning->of_filesystem(json_object_get(run, "journal_fs"));
}

json_t *warnings_for_run(const json_t *run)
{
    json_t *found = json_array();
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (applies(&warnings[i], run))
            json_array_append_new(found, json_pack("{ssss}", "code", warnings[i].code, "message",
                                                   warnings[i].message));
    return found;
}
