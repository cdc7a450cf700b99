/* What block devices say about themselves, and what they have done.
 *
 * A filesystem writes to its *members*: one device, or several for btrfs. A member may be a
 * partition, or be made of other devices, as LVM's and md's are. At the bottom lie whole *disks*.
 */
#ifndef TOOLS_MACHINE_BLOCK_DEVICE_H
#define TOOLS_MACHINE_BLOCK_DEVICE_H

#include "workloads/support/text.h"

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

/* Each device is there once, as its directory in /sys. */
struct device_set {
    GStrv members, disks;
};

struct device_set device_set_new(void);
void device_set_clear(struct device_set *set);

/* Adds the devices of the filesystem that is mounted from `device`. False if /sys lacks it. */
bool device_set_add(struct device_set *set, dev_t device);

/* Totals since the devices appeared, for all of their users. NAN is "unknown". */
struct device_counters {
    double reads, read_bytes; /* of the members */
    double writes, write_bytes;
    double flushes; /* of the disks, since nothing above them counts these */
    double busy_s;  /* the mean of the disks */
};

struct device_counters device_set_counters(const struct device_set *set);

/* Whether every disk has a write-back cache, which a sync must flush. */
bool device_set_caches_writes(const struct device_set *set);

/* Name, model, rotational, scheduler, write cache and more; NULL if /sys does not know it. */
json_t *block_device_to_json(dev_t device);

/* An array of the same, for each disk beneath the filesystem; or NULL. */
json_t *block_device_disks_to_json(dev_t device);

#endif
