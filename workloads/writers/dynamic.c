/* Claims batches at the pace of the device. */
#include "workloads/writers/dynamic.h"

#include "workloads/support/clock.h"
#include "workloads/support/number.h"

#include <fcntl.h>
#include <math.h>

#define SMALLEST_BATCH_BYTES (512.0 * KIB)
#define LARGEST_BATCH_BYTES (32.0 * MIB)
/* Long enough for large requests, short enough that the last batches end close together. */
#define QUICK_BATCH_NS (20 * NS_PER_MS)
#define SLOW_BATCH_NS (100 * NS_PER_MS)
#define BATCHES_AHEAD 8

/* Doubles or halves the batch by how long the last one took. */
static double paced_records(const struct dynamic_share *share, uint64_t now_ns)
{
    uint64_t took_ns = now_ns - share->claimed_ns;
    double factor = took_ns < QUICK_BATCH_NS ? 2 : took_ns > SLOW_BATCH_NS ? 0.5 : 1;
    return (double)share->batch_records * factor;
}

/* At its pace so far, a writer can expect its present fraction of what is left. It takes a small
 * part of that, so batches taper off, and a slow writer holds little when the fast ones finish. */
static double tapered_records(const struct dynamic_share *share, uint64_t claimed, uint64_t total)
{
    if (claimed == 0 || claimed >= total)
        return 0;
    double fraction = (double)share->records_started / (double)claimed;
    return fraction * (double)(total - claimed) / BATCHES_AHEAD;
}

uint64_t dynamic_claim(struct dynamic_share *share, _Atomic uint64_t *claimed, uint64_t total,
                       size_t record_bytes)
{
    uint64_t now_ns = clock_now_ns();
    double records = fmin(paced_records(share, now_ns), tapered_records(share, *claimed, total));
    double bytes =
        fmin(fmax(records * (double)record_bytes, SMALLEST_BATCH_BYTES), LARGEST_BATCH_BYTES);
    share->batch_records = (uint64_t)ceil(bytes / (double)record_bytes);
    share->claimed_ns = now_ns;

    uint64_t first = atomic_fetch_add(claimed, share->batch_records);
    uint64_t left = first < total ? total - first : 0;
    return left < share->batch_records ? left : share->batch_records;
}

/* sync_file_range() makes nothing durable; the writer's fsync still does that. */
bool dynamic_keep_pace(struct dynamic_share *share, struct raw_file *file, uint64_t records,
                       struct failure *why)
{
    off_t old_bytes = (off_t)(share->records_started * file->records.record_bytes);
    off_t new_bytes = (off_t)(records * file->records.record_bytes) - old_bytes;
    share->records_started = records;

    if (sync_file_range(file->descriptor, old_bytes, new_bytes, SYNC_FILE_RANGE_WRITE) != 0)
        return failed_errno(why, "cannot start the writeback of %s", file->path);
    /* A length of 0 would mean the whole file. */
    if (old_bytes > 0 &&
        sync_file_range(file->descriptor, 0, old_bytes, SYNC_FILE_RANGE_WAIT_BEFORE) != 0)
        return failed_errno(why, "cannot write back %s", file->path);
    return true;
}
