/* Reads the block devices' directories in /sys. */
#include "tools/program/machine/block_device.h"

#include "tools/program/machine/kernel.h"
#include "workloads/support/json.h"

#include <linux/magic.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

/* The columns of the `stat` file. Before Linux 5.5 it stops short of the flushes. */
enum {
    COLUMN_READS = 0,
    COLUMN_READ_SECTORS = 2,
    COLUMN_WRITES = 4,
    COLUMN_WRITE_SECTORS = 6,
    COLUMN_BUSY_MS = 9,
    COLUMN_FLUSHES = 15,
    COLUMN_COUNT,
};

/* /sys counts in these, whatever the device's own sector size. */
#define SECTOR_BYTES 512

static char *device_directory(dev_t device)
{
    return g_strdup_printf("/sys/dev/block/%u:%u", major(device), minor(device));
}

/* Many paths lead to a device, so a list holds the one that is made of its number. */
static void add_once(GStrv *devices, const char *directory)
{
    g_autofree char *number = kernel_text(directory, "dev");
    g_autofree char *by_number = number ? g_strconcat("/sys/dev/block/", number, NULL) : NULL;
    if (by_number && !strv_has(*devices, by_number))
        strv_add(devices, by_number);
}

/* The devices to which the links in a directory lead. */
static GStrv linked_devices(const char *directory, const char *name)
{
    GStrv devices = strv_new();
    g_auto(GStrv) links = kernel_entries(directory, name);
    for (char **link = links; *link; link++)
        add_once(&devices, *link);
    return devices;
}

/* A partition has no queue of its own; its whole device is the directory above. */
static char *whole_device(const char *directory)
{
    return g_strconcat(directory, kernel_has(directory, "partition") ? "/.." : "", NULL);
}

static void add_disks_beneath(GStrv *disks, const char *directory)
{
    g_autofree char *whole = whole_device(directory);
    g_auto(GStrv) parts = linked_devices(whole, "slaves");
    if (!*parts)
        add_once(disks, whole);
    for (char **part = parts; *part; part++)
        add_disks_beneath(disks, *part);
}

static GStrv members_beside(const char *directory)
{
    g_auto(GStrv) pools = kernel_entries("/sys/fs", "btrfs");
    for (char **pool = pools; *pool; pool++) {
        g_auto(GStrv) members = linked_devices(*pool, "devices");
        if (strv_has(members, directory))
            return g_steal_pointer(&members);
    }
    GStrv alone = strv_new();
    add_once(&alone, directory);
    return alone;
}

struct device_set device_set_new(void)
{
    return (struct device_set){strv_new(), strv_new()};
}

void device_set_clear(struct device_set *set)
{
    g_strfreev(set->members);
    g_strfreev(set->disks);
}

bool device_set_add(struct device_set *set, dev_t device)
{
    g_autofree char *directory = device_directory(device);
    g_auto(GStrv) members = members_beside(directory);
    for (char **member = members; *member; member++) {
        add_once(&set->members, *member);
        add_disks_beneath(&set->disks, *member);
    }
    return *members != NULL;
}

/* Zeroes are no count if the device keeps none: when its statistics are switched off, when not even
 * the mount's reads show, and for flushes when it has no queue of requests ("mq"). One unknown term
 * makes a sum unknown. */
static void sum_columns(GStrv devices, double *sums)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        sums[i] = *devices ? 0 : NAN;
    for (char **device = devices; *device; device++) {
        g_autofree char *whole = whole_device(*device), *text = kernel_text(*device, "stat");
        uint64_t columns[COLUMN_COUNT], counting;
        size_t known = scan_numbers(text, columns, COLUMN_COUNT);
        if (!kernel_has(whole, "mq"))
            known = MIN(known, (size_t)COLUMN_FLUSHES);
        else if (kernel_number(whole, "queue/iostats", &counting) && !counting)
            known = 0;
        if (known > COLUMN_WRITES && columns[COLUMN_READS] + columns[COLUMN_WRITES] == 0)
            known = 0;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            sums[i] += i < known ? (double)columns[i] : NAN;
    }
}

struct device_counters device_set_counters(const struct device_set *set)
{
    double members[COLUMN_COUNT], disks[COLUMN_COUNT];
    sum_columns(set->members, members);
    sum_columns(set->disks, disks);
    return (struct device_counters){
        .reads = members[COLUMN_READS],
        .read_bytes = members[COLUMN_READ_SECTORS] * SECTOR_BYTES,
        .writes = members[COLUMN_WRITES],
        .write_bytes = members[COLUMN_WRITE_SECTORS] * SECTOR_BYTES,
        .flushes = disks[COLUMN_FLUSHES],
        .busy_s = disks[COLUMN_BUSY_MS] / 1000 / g_strv_length(set->disks),
    };
}

bool device_set_caches_writes(const struct device_set *set)
{
    for (char **disk = set->disks; *disk; disk++) {
        g_autofree char *cache = kernel_text(*disk, "queue/write_cache");
        if (g_strcmp0(cache, "write back") != 0)
            return false;
    }
    return *set->disks != NULL;
}

/* The file lists them all, with the one in use in brackets. */
static void add_scheduler(const char *disk, json_t *object)
{
    g_autofree char *all = kernel_text(disk, "queue/scheduler");
    if (!all)
        return;
    char *bracket = strchr(all, '[');
    char *chosen = bracket ? bracket + 1 : all;
    chosen[strcspn(chosen, "]")] = '\0';
    json_set_text(object, "scheduler", chosen);
}

/* The image may have no name any more, so its directory is asked where it lies. */
static void add_backing_disks(const char *loop, json_t *object)
{
    g_autofree char *image = kernel_text(loop, "loop/backing_file");
    g_autofree char *directory = image ? g_path_get_dirname(image) : NULL;
    struct stat status;
    struct device_set set = device_set_new();
    struct statfs host;
    if (directory && statfs(directory, &host) == 0 &&
        (host.f_type == TMPFS_MAGIC || host.f_type == RAMFS_MAGIC))
        json_set_bool(object, "image_in_memory", true);
    if (directory && stat(directory, &status) == 0)
        device_set_add(&set, status.st_dev);
    for (char **disk = set.disks; *disk; disk++) {
        g_autofree char *name = kernel_field(*disk, "uevent", "DEVNAME");
        json_array_append_new(json_child_array(object, "backing_disks"), json_text(name));
    }
    device_set_clear(&set);
}

static json_t *describe(const char *directory)
{
    g_autofree char *name = kernel_field(directory, "uevent", "DEVNAME");
    g_autofree char *whole = whole_device(directory);
    if (!name)
        return NULL;
    json_t *object = json_object();
    uint64_t number;
    json_set_text(object, "name", name);
    kernel_text_to_json(whole, "device/model", object, "model");
    kernel_text_to_json(whole, "dm/name", object, "mapper_name");
    kernel_text_to_json(whole, "md/level", object, "raid_level");
    if (kernel_number(whole, "queue/rotational", &number))
        json_set_bool(object, "rotational", number != 0);
    add_scheduler(whole, object);
    kernel_text_to_json(whole, "queue/write_cache", object, "write_cache");
    if (kernel_number(whole, "queue/fua", &number))
        json_set_bool(object, "fua", number != 0);
    if (kernel_number(whole, "queue/logical_block_size", &number))
        json_set_count(object, "sector_bytes", number);
    if (kernel_number(whole, "queue/read_ahead_kb", &number))
        json_set_count(object, "read_ahead_bytes", number * 1024);
    bool loop = kernel_number(whole, "loop/dio", &number);
    json_set_bool(object, "loop", loop);
    if (loop) {
        json_set_bool(object, "loop_direct_io", number != 0);
        add_backing_disks(whole, object);
    }
    return object;
}

json_t *block_device_to_json(dev_t device)
{
    g_autofree char *directory = device_directory(device);
    return describe(directory);
}

json_t *block_device_disks_to_json(dev_t device)
{
    struct device_set set = device_set_new();
    json_t *disks = device_set_add(&set, device) ? json_array() : NULL;
    for (char **disk = set.disks; *disk; disk++)
        json_array_append_new(disks, describe(*disk));
    device_set_clear(&set);
    return disks;
}
