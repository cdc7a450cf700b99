/* Reads a block device's directory in /sys. */
#include "tools/program/machine/block_device.h"

#include "tools/program/machine/kernel.h"
#include "workloads/support/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

/* The columns of the `stat` file. Older kernels stop before the flushes. */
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
    return text_format("/sys/dev/block/%u:%u", major(device), minor(device));
}

bool block_device_counters(dev_t device, struct device_counters *counters)
{
    char *directory = device_directory(device);
    char *text = kernel_text(directory, "stat");
    uint64_t columns[COLUMN_COUNT] = {0};
    bool known = scan_numbers(text, columns, COLUMN_COUNT) > COLUMN_BUSY_MS;
    *counters = (struct device_counters){
        .reads = columns[COLUMN_READS],
        .read_bytes = columns[COLUMN_READ_SECTORS] * SECTOR_BYTES,
        .writes = columns[COLUMN_WRITES],
        .write_bytes = columns[COLUMN_WRITE_SECTORS] * SECTOR_BYTES,
        .flushes = columns[COLUMN_FLUSHES],
        .busy_ms = columns[COLUMN_BUSY_MS],
    };
    free(text);
    free(directory);
    return known;
}

/* The file lists them all, with the one in use in brackets. */
static void add_scheduler(const char *disk, json_t *object)
{
    char *all = kernel_text(disk, "queue/scheduler");
    if (!all)
        return;
    char *bracket = strchr(all, '[');
    char *chosen = bracket ? bracket + 1 : all;
    chosen[strcspn(chosen, "]")] = '\0';
    json_set_text(object, "scheduler", chosen);
    free(all);
}

static void describe_disk(const char *disk, json_t *object)
{
    uint64_t number;
    kernel_text_to_json(disk, "device/model", object, "model");
    kernel_text_to_json(disk, "dm/name", object, "mapper_name");
    kernel_text_to_json(disk, "md/level", object, "raid_level");
    if (kernel_number(disk, "queue/rotational", &number))
        json_set_bool(object, "rotational", number != 0);
    add_scheduler(disk, object);
    kernel_text_to_json(disk, "queue/write_cache", object, "write_cache");
    if (kernel_number(disk, "queue/logical_block_size", &number))
        json_set_count(object, "sector_bytes", number);
    if (kernel_number(disk, "queue/read_ahead_kb", &number))
        json_set_count(object, "read_ahead_bytes", number * 1024);
    bool loop = kernel_number(disk, "loop/dio", &number);
    json_set_bool(object, "loop", loop);
    if (loop)
        json_set_bool(object, "loop_direct_io", number != 0);
}

json_t *block_device_to_json(dev_t device)
{
    char *directory = device_directory(device);
    char *name = kernel_field(directory, "uevent", "DEVNAME");
    json_t *object = name ? json_object() : NULL;
    if (object) {
        json_set_text(object, "name", name);
        /* A partition has no queue of its own; its disk is the directory above. */
        if (kernel_has(directory, "partition"))
            text_append(&directory, "/..");
        describe_disk(directory, object);
    }
    free(name);
    free(directory);
    return object;
}
