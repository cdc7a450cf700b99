/* What a block device says about itself, and what it has done. */
#ifndef TOOLS_MACHINE_BLOCK_DEVICE_H
#define TOOLS_MACHINE_BLOCK_DEVICE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Totals since the device appeared, for all of its users. */
struct device_counters {
    uint64_t reads, read_bytes;
    uint64_t writes, write_bytes;
    uint64_t flushes;
    uint64_t busy_ms;
};

bool block_device_counters(dev_t device, struct device_counters *counters);

/* Name, model, rotational, scheduler, write cache and more; NULL if /sys does not know it. */
json_t *block_device_to_json(dev_t device);

#endif
