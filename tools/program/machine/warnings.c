/* Each warning is a test on a run's JSON and a sentence that says what to do about it. */
#include "tools/program/machine/warnings.h"

#include "tools/program/machine/filesystem.h"
#include "tools/program/results/risk.h"
#include "workloads/support/json.h"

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
#define STORAGE_BOUND_SHARE 0.25
/* The one sync that ends any run can be most of a tiny one. */
#define SHORTEST_WAIT_S 1.0
#define BUSY_DEVICE_SHARE 0.5
#define FEWEST_SYNCS 5
/* Under half a turn at 15,000 rpm; under a write to the fastest flash; and under the way to any
 * drive and back. */
#define FASTEST_MAGNETIC_SYNC_S 1e-3
#define FASTEST_FLASH_SYNC_S 15e-6
#define FASTEST_ROUND_TRIP_S 5e-6

/* ---- Of a filesystem. ---- */

typedef bool json_test(const json_t *object);

static bool is(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static bool says(const json_t *object, const char *key, const char *text)
{
    return strcmp(json_get_text(object, key), text) == 0;
}

static bool any_of(const json_t *array, json_test *test)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (test(json_array_get(array, i)))
            return true;
    return false;
}

static bool any_disk(const json_t *fs, json_test *test)
{
    const json_t *disks = json_object_get(fs, "disks");
    return disks ? any_of(disks, test) : test(json_object_get(fs, "block_device"));
}

/* Virtual and loop devices call themselves rotational by default, and have no model or a
 * hypervisor's. */
static bool disk_is_magnetic(const json_t *disk)
{
    return is(disk, "rotational") &&
           !g_regex_match_simple("^$|virtual|qemu|vbox|persistentdisk|volume",
                                 json_get_text(disk, "model"), G_REGEX_CASELESS, 0);
}

static bool disk_may_forget(const json_t *disk)
{
    return !says(disk, "write_cache", "write through");
}

static bool disk_is_loop(const json_t *disk)
{
    return is(disk, "loop");
}

static bool disk_is_buffered_loop(const json_t *disk)
{
    return is(disk, "loop") && !is(disk, "loop_direct_io");
}

static bool is_overlay(const json_t *fs)
{
    return strstr(json_get_text(fs, "type"), "overlay") != NULL;
}

/* Such a disk has a spindle of its own, and hides the time that its image takes. */
static bool is_modelled(const json_t *fs)
{
    return json_object_get(json_object_get(fs, "emulated"), "disk") != NULL;
}

static bool is_loop(const json_t *fs)
{
    return any_disk(fs, disk_is_loop) && !is_modelled(fs);
}

static bool is_cached_twice(const json_t *fs)
{
    return any_disk(fs, disk_is_buffered_loop);
}

static bool is_throttled(const json_t *fs)
{
    return json_object_get(fs, "emulated") && !is_modelled(fs);
}

static bool has_outside_cache(const json_t *fs)
{
    return is(fs, "outside_cache");
}

static bool lacks_its_cleaner(const json_t *fs)
{
    return json_object_get(fs, "lab") && says(fs, "type", "nilfs2");
}

static bool writes_back_by_group(const json_t *fs)
{
    return filesystem_writes_back_by_cgroup(json_get_text(fs, "type"),
                                            json_get_text(fs, "mount_options"));
}

static bool writes_back_globally(const json_t *fs)
{
    return json_object_get(fs, "block_device") && !writes_back_by_group(fs);
}

/* ---- Of a run. ---- */

static double figure(const json_t *run, const char *section, const char *key)
{
    return json_get_real(json_object_get(run, section), key);
}

/* Only hailstone times its waits. Of other engines, the settings and the device have to tell. */
static bool waited_for_storage(const json_t *run)
{
    const json_t *split = json_object_get(run, "time_split_s");
    bool syncs_commits = says(json_object_get(run, "settings"), "commit", "sync");
    if (!json_object_get(split, "sync")) {
        double busy_share = figure(run, "system", "device_busy_percent") / 100;
        return syncs_commits ||
               (busy_share > BUSY_DEVICE_SHARE &&
                busy_share * figure(run, "system", "duration_s") > SHORTEST_WAIT_S);
    }
    double storage_s =
        json_get_real(split, "read") + json_get_real(split, "write") + json_get_real(split, "sync");
    double rest_s =
        json_get_real(split, "cpu") + json_get_real(split, "lock") + json_get_real(split, "other");
    return storage_s > STORAGE_BOUND_SHARE * (storage_s + rest_s) &&
           (syncs_commits || storage_s > SHORTEST_WAIT_S);
}

static bool is_capped(const json_t *run)
{
    return figure(run, "memory", "limit_bytes") > 0;
}

/* The kernel does not count what a process reads from a filesystem with a cache of its own. */
static bool never_left_the_cache(const json_t *run)
{
    const json_t *fs = json_object_get(run, "fs");
    double database_bytes = json_get_real(run, "database_bytes");
    double memory_bytes = is_capped(run) ? figure(run, "memory", "limit_bytes")
                                         : figure(run, "system", "usable_memory_bytes");
    return database_bytes < memory_bytes && !waited_for_storage(run) && !risk_is_in_memory(fs) &&
           !has_outside_cache(fs) &&
           json_object_get(json_object_get(run, "system"), "own_read_bytes") &&
           figure(run, "system", "own_read_bytes") < CACHED_READ_SHARE * database_bytes;
}

static bool fitted_in_the_cap(const json_t *run)
{
    return is_capped(run) && never_left_the_cache(run);
}

static bool fitted_in_memory(const json_t *run)
{
    return !is_capped(run) && never_left_the_cache(run);
}

/* The workers' own time is the better witness: the run's includes a load, and helper threads. */
static bool was_cpu_bound(const json_t *run)
{
    bool split = json_object_get(run, "time_split_s") != NULL;
    double cpu_s = split ? figure(run, "time_split_s", "cpu") : figure(run, "system", "own_cpu_s");
    double took_s = split ? json_get_real(run, "elapsed_s") : figure(run, "system", "duration_s");
    double cpus = figure(run, "system", "usable_cpus");
    double workers = figure(run, "settings", "workers");
    if (workers > 0)
        cpus = fmin(cpus, workers);
    return took_s >= SHORTEST_CPU_EVIDENCE_S && cpus > 0 && cpu_s > CPU_BOUND_SHARE * cpus * took_s;
}

static bool was_too_short(const json_t *run)
{
    double total_s = json_get_real(run, "elapsed_s") + json_get_real(run, "close_s");
    return total_s > 0 && total_s < SHORTEST_RUN_S;
}

/* To each rank of an MPI job, the others on its machine look like other programs. */
static bool machine_was_busy(const json_t *run)
{
    double taken_percent = figure(run, "system", "stolen_cpu_percent");
    if (json_get_count(run, "ranks_here") <= 1)
        taken_percent += figure(run, "system", "other_cpu_percent");
    return figure(run, "system", "duration_s") >= SHORTEST_CPU_EVIDENCE_S &&
           taken_percent > BUSY_MACHINE_PERCENT;
}

/* A drive with power-loss protection may answer from its cache. It either declares no volatile
 * cache or is sent a flush, which it answers at once; in both cases the kernel has done its part.
 */
static double fastest_honest_sync_s(const json_t *run, const json_t *fs, double syncs)
{
    if (any_disk(fs, disk_is_magnetic))
        return FASTEST_MAGNETIC_SYNC_S;
    bool flushed = figure(run, "system", "device_flushes") >= syncs / 2;
    return flushed || !any_disk(fs, disk_may_forget) ? FASTEST_ROUND_TRIP_S : FASTEST_FLASH_SYNC_S;
}

/* With sync_io the journal's write is what waits for the device, and its sync may be empty. */
static bool syncs_were_too_fast(const json_t *run)
{
    const json_t *journal_fs = json_object_get(run, "journal_fs");
    const json_t *fs = journal_fs ? journal_fs : json_object_get(run, "fs");
    double syncs = figure(run, "counters", "journal_syncs");
    double waited_ns = figure(run, "counters", "journal_sync_ns");
    if (is(json_object_get(run, "settings"), "sync_io") && !any_disk(fs, disk_may_forget))
        waited_ns += figure(run, "counters", "journal_write_ns");
    return syncs >= FEWEST_SYNCS && waited_ns > 0 && !risk_is_in_memory(fs) &&
           waited_ns / 1e9 / syncs < fastest_honest_sync_s(run, fs, syncs);
}

static bool is_capped_by_version_2(const json_t *run)
{
    return is_capped(run) && !says(json_object_get(run, "memory"), "mechanism", "cgroup v1");
}

static bool cap_scales_dirty_bytes(const json_t *run)
{
    return is_capped_by_version_2(run) && (figure(run, "settings", "dirty_bytes") > 0 ||
                                           figure(run, "settings", "dirty_background_bytes") > 0);
}

/* The disks beneath a filesystem, and beneath their images, as the keys of an object. */
static json_t *disk_names(const json_t *fs)
{
    json_t *names = json_object(), *disk, *backing;
    size_t i, j;
    json_array_foreach (json_object_get(fs, "disks"), i, disk) {
        json_set_bool(names, json_get_text(disk, "name"), true);
        json_array_foreach (json_object_get(disk, "backing_disks"), j, backing)
            json_object_set(names, json_string_value(backing), json_true());
    }
    return names;
}

static bool journal_shares_a_disk(const json_t *run)
{
    const json_t *fs = json_object_get(run, "fs"), *journal = json_object_get(run, "journal_fs");
    if (is_modelled(fs) || is_modelled(journal))
        return false;
    json_auto_t *ours = disk_names(fs), *theirs = disk_names(journal);
    size_t apart = json_object_size(ours) + json_object_size(theirs);
    json_object_update(ours, theirs);
    return json_object_size(ours) < apart ||
           (json_object_get(fs, "lab") && json_object_get(journal, "lab"));
}

/* A warning needs each test that it has to hold. The message of one that tests a filesystem goes on
 * from the words that name it. */
static const struct warning {
    const char *code;
    json_test *of_run, *of_filesystem;
    const char *message;
} warnings[] = {
    {"cached", fitted_in_memory, NULL,
     "The database fitted in memory and never left the cache, so the run says little about the "
     "filesystem. Make it larger, or cap memory with --memory."},
    {"cached", fitted_in_the_cap, NULL,
     "The database fitted under the cap and never left the cache, so the run says little about the "
     "filesystem. Make it larger, or the cap smaller."},
    {"cpu-bound", was_cpu_bound, NULL,
     "The run was CPU-bound: the workers kept their CPUs busy, so faster storage would change "
     "little."},
    {"too-short", was_too_short, NULL,
     "The run took under 5 s, so the kernel's periodic writeback may have had no part in it."},
    {"busy", machine_was_busy, NULL,
     "The machine was busy: other programs or virtual machines took over 15% of its CPUs. Repeat "
     "the run when it is quiet."},
    {"fast-syncs", syncs_were_too_fast, NULL,
     "Syncs returned faster than this kind of device can store data. A cache answered them, and "
     "unless it is protected, a power cut would lose acknowledged commits."},
    {"in-memory", NULL, risk_is_in_memory,
     "is tmpfs, ramfs or a RAM disk: what is written there is not durable."},
    {"overlay", NULL, is_overlay,
     "is an overlay, so the filesystem beneath it is unknown. In a container, use a volume."},
    {"loop", NULL, is_loop,
     "is on a loop device, so the times include the filesystem that holds its image. Compare such "
     "targets only with each other."},
    {"cached-twice", NULL, is_cached_twice,
     "is on a buffered loop device, so its data is cached a second time, where --memory and "
     "eviction may not reach it. Set it up with losetup --direct-io=on."},
    {"outside-cache", NULL, has_outside_cache,
     "may have a cache beyond the kernel's page cache, as ZFS, NFS, FUSE and virtiofs do. --memory "
     "does not limit it and eviction does not empty it, so a cold or direct read may have come "
     "from memory."},
    {"emulated", NULL, is_modelled,
     "is on an emulated magnetic disk, so its times are those of a model, not of a real drive."},
    {"emulated", NULL, is_throttled,
     "is on a device that was emulated by limiting operations or bytes per second. That does not "
     "model seeks, the latency of one request, cache flushes or garbage collection."},
    {"no-cleaner", NULL, lacks_its_cleaner,
     "is nilfs2 without its garbage collector, so the times leave out the cost of reclaiming "
     "space."},
    {"cap-unequal", is_capped_by_version_2, writes_back_globally,
     "has no writeback by cgroup, so the cap does not lower its limit on dirty pages, as it does "
     "on ext4, xfs and btrfs. Under --memory they do not compete on equal terms."},
    {"dirty-scaled", cap_scales_dirty_bytes, writes_back_by_group,
     "had lower dirty-page limits than were asked for: cgroup v2 scales them by the cap's share of "
     "the machine's memory."},
    {"same-disk", journal_shares_a_disk, NULL,
     "The journal's directory shares a disk with the database, so this does not measure a separate "
     "device."},
};

/* The words for the first of the run's filesystems that passes the test; NULL if none does. */
static const char *subject_of(const json_t *run, json_test *test)
{
    const json_t *several = json_object_get(run, "filesystems");
    if (several ? any_of(several, test) : test(json_object_get(run, "fs")))
        return several ? "One of the targets " : "The target ";
    return test(json_object_get(run, "journal_fs")) ? "The journal's directory " : NULL;
}

json_t *warnings_for_run(const json_t *run)
{
    json_t *found = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++) {
        const struct warning *warning = &warnings[i];
        const char *subject = warning->of_filesystem ? subject_of(run, warning->of_filesystem) : "";
        if (subject && (!warning->of_run || warning->of_run(run)))
            json_array_append_new(found, json_pack("{ssss+}", "code", warning->code, "message",
                                                   subject, warning->message));
    }
    return found;
}
