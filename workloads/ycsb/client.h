/* What the workers of the ycsb workload do, and the check of what they left. */
#ifndef WORKLOADS_YCSB_CLIENT_H
#define WORKLOADS_YCSB_CLIENT_H

#include "workloads/ycsb/dataset.h"

/* Each kind of operation has the count after these, and the latency, of its own number. */
enum ycsb_count {
    YCSB_ALL_OPERATIONS,
    YCSB_BYTES_WRITTEN,
    YCSB_FIRST_KIND,
};

enum {
    YCSB_LOAD_LATENCY = YCSB_OPERATIONS
};

struct ycsb_shared {
    struct ycsb_spec spec;
    struct dataset_size size;
    struct chooser chooser;

    /* Records are numbered as they are claimed. All below `existing` have been stored. */
    _Atomic uint64_t claimed, existing;
    _Atomic uint64_t inserting[WORKLOAD_WORKERS_MAX]; /* at most that worker's, plus 1; or 0 */

    /* Every write adds its record's digest, and takes away that of the one it replaced. So a scan
     * must come to the same sum, and any lost, stale or damaged record shows. */
    _Atomic uint64_t sum_of_digests;

    alignas(max_align_t) unsigned char dataset[];
};

static inline const struct dataset_kind *dataset_kind_of(const struct ycsb_settings *settings)
{
    return settings->data ? &extracted_dataset : &generated_dataset;
}

bool ycsb_load(struct worker *worker, struct failure *why);
bool ycsb_mix(struct worker *worker, struct failure *why);
bool ycsb_verify(struct trial *trial, json_t *result, struct failure *why);

#endif
