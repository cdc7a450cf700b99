/* Divides the data among writers by the speed of their targets, without measuring it first.
 *
 * Writers claim batches from one counter until nothing is left. That alone would divide the data
 * evenly, since the page cache takes it at the same speed for every target, and the slow one
 * would still be in its fsync long after. So a writer hands each batch to the device at once, and
 * claims another only when the batch before has arrived. Batches grow or shrink to take about the
 * same short time on any target, and taper off, so all writers finish nearly together. */
#ifndef WORKLOADS_WRITERS_DYNAMIC_H
#define WORKLOADS_WRITERS_DYNAMIC_H

#include "workloads/raw/raw_file.h"

#include <stdatomic.h>

/* One writer's state. It starts as zeroes. */
struct dynamic_share {
    uint64_t batch_records;
    uint64_t claimed_ns;      /* when it claimed the batch in hand */
    uint64_t records_started; /* on their way to the device, or there */
};

/* How many records the writer may add, of `total` for all writers; 0 when none are left. */
uint64_t dynamic_claim(struct dynamic_share *share, _Atomic uint64_t *claimed, uint64_t total,
                       size_t record_bytes);

/* Call after writing a batch, when the file holds `records`. Waits for the batch before it. */
bool dynamic_keep_pace(struct dynamic_share *share, struct raw_file *file, uint64_t records,
                       struct failure *why);

#endif
