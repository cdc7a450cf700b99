/* Each risk is a test on the JSON of a target or a run, and a sentence that says what it found. */
#include "tools/program/results/risk.h"

#include "tools/program/results/field.h"

#include <glib.h>

/* Syncs at the same moment may share a flush, and one that has nothing to write needs none. */
#define MOST_SYNCS_PER_FLUSH 10
#define FEWEST_SYNCS 20

#define UNFLUSHED ", so synced data can stay in the drive's cache and be lost with the power."
#define MOUNTED "It is mounted with "

static const struct risk no_risk = {RISK_NONE, ""};
static const struct risk no_flush = {RISK_NO_FLUSH,
                                     "Its syncs sent no flush to a write-back cache" UNFLUSHED};

/* As the kernel lists them, which is not always as they were typed. */
static const struct {
    const char *option;
    struct risk risk;
} risky_options[] = {
    {"nobarrier", {RISK_NO_FLUSH, MOUNTED "nobarrier" UNFLUSHED}},
    {"barrier=0", {RISK_NO_FLUSH, MOUNTED "barrier=0" UNFLUSHED}},
    {"barrier=none", {RISK_NO_FLUSH, MOUNTED "barrier=none" UNFLUSHED}},
    {"fsync_mode=nobarrier", {RISK_NO_FLUSH, MOUNTED "fsync_mode=nobarrier" UNFLUSHED}},
    {"journal_flush_disabled", {RISK_NO_FLUSH, MOUNTED "journal_flush_disabled" UNFLUSHED}},
    {"volatile", {RISK_STORAGE, "It is a volatile overlay, which ignores syncs."}},
    {"fsync=volatile", {RISK_STORAGE, "It is a volatile overlay, which ignores syncs."}},
    {"nostrictsync", {RISK_STORAGE, MOUNTED "nostrictsync, so no sync reaches the server."}},
    {"nointegrity", {RISK_STORAGE, MOUNTED "nointegrity, so jfs keeps no journal."}},
    {"checkpoint=disable",
     {RISK_STORAGE, MOUNTED "checkpoint=disable, so a crash undoes every change."}},
    {"disable_roll_forward",
     {RISK_STORAGE, MOUNTED "disable_roll_forward, so f2fs does not recover synced data."}},
};

typedef bool disk_test(const json_t *disk);

static size_t count_disks(const json_t *fs, disk_test *test)
{
    const json_t *disks = field(fs, "disks");
    size_t count = !disks && test(field(fs, "block_device"));
    for (size_t i = 0; i < json_array_size(disks); i++)
        count += test(json_array_get(disks, i));
    return count;
}

static bool is_ram_disk(const json_t *disk)
{
    return g_regex_match_simple("^z?ram[0-9]", field_text(disk, "name"), 0, 0);
}

static bool has_image_in_memory(const json_t *disk)
{
    return field_is_true(disk, "image_in_memory");
}

static bool needs_no_flush(const json_t *disk)
{
    return !field_is(disk, "write_cache", "write back");
}

/* With "force unit access" a write passes the cache by, and no flush is counted. */
static bool may_force_writes(const json_t *disk)
{
    return !json_is_false(field(disk, "fua")) && !field_is_true(disk, "loop");
}

bool risk_is_in_memory(const json_t *fs)
{
    return field_is(fs, "type", "tmpfs") || field_is(fs, "type", "ramfs") ||
           count_disks(fs, is_ram_disk) > 0;
}

static struct risk graver(struct risk first, struct risk second)
{
    return second.kind > first.kind ? second : first;
}

struct risk risk_of_target(const json_t *fs)
{
    /* In the lab an image stands for a disk, wherever it lies. */
    if (risk_is_in_memory(fs) || (!field(fs, "lab") && count_disks(fs, has_image_in_memory) > 0))
        return (struct risk){RISK_STORAGE, "It is kept in memory, so a power cut loses all of it."};

    struct risk risk = no_risk;
    g_auto(GStrv) options = g_strsplit(field_text(fs, "mount_options"), ",", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(risky_options); i++)
        if (g_strv_contains((const char *const *)options, risky_options[i].option))
            risk = graver(risk, risky_options[i].risk);
    return graver(risk, field_is_true(fs, "skips_flushes") ? no_flush : no_risk);
}

/* The counts of a resumed run, and of several ranks, do not cover the same time as the device's. */
static bool syncs_went_unflushed(const json_t *run)
{
    const json_t *fs = field(run, field(run, "journal_fs") ? "journal_fs" : "fs");
    double syncs = field_number(run, "counters.journal_syncs");
    if (field(run, "resumed") || field(run, "ranks") || count_disks(fs, needs_no_flush) > 0 ||
        (field_is_true(run, "settings.sync_io") && count_disks(fs, may_force_writes) > 0))
        return false;
    return syncs >= FEWEST_SYNCS &&
           field_number(run, "system.device_flushes") < syncs / MOST_SYNCS_PER_FLUSH;
}

struct risk risk_of_run(const json_t *run)
{
    struct risk risk =
        graver(risk_of_target(field(run, "fs")), risk_of_target(field(run, "journal_fs")));
    size_t index;
    const json_t *other;
    json_array_foreach (field(run, "filesystems"), index, other)
        risk = graver(risk, risk_of_target(other));
    return graver(risk, syncs_went_unflushed(run) ? no_flush : no_risk);
}
