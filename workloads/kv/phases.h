/* What the workers of the kv workload do in each phase, and the check of what they left. */
#ifndef WORKLOADS_KV_PHASES_H
#define WORKLOADS_KV_PHASES_H

#include "workloads/kv/record.h"
#include "workloads/support/zipf.h"
#include "workloads/workload.h"

struct kv_settings {
    uint64_t records;
    uint64_t operations;
    uint64_t value_bytes;
    double update_percent;
    double zipf;
    double compressibility_percent;
};

enum kv_count {
    KV_OPERATIONS,
    KV_UPDATES,
};

enum kv_latency {
    KV_READ_LATENCY,
    KV_UPDATE_LATENCY,
};

/* A fill stores its records from 0 upwards without gaps, even if a time limit stops it. */
struct kv_fill {
    _Atomic uint64_t claimed;
    _Atomic uint64_t stored;
};

struct kv_shared {
    struct kv_values values;
    struct kv_fill sequential, scattered;
    struct zipf popularity;
    uint64_t mixed_operations[WORKLOAD_WORKERS_MAX]; /* How far each worker got. */
};

bool kv_fill_in_order(struct worker *worker, struct failure *why);
bool kv_fill_at_random(struct worker *worker, struct failure *why);
bool kv_read_at_random(struct worker *worker, struct failure *why);
bool kv_scan(struct worker *worker, struct failure *why);
bool kv_mix(struct worker *worker, struct failure *why);

/* How many operations the random read and the mix make. */
uint64_t kv_operations(const struct kv_settings *settings);

/* Every record is there, once and whole, and holds the last update of one of the workers. */
bool kv_verify(struct trial *trial, json_t *result, struct failure *why);

#endif
