/* The records that a YCSB mix works on: YCSB's own, or those of a user's extract. */
#ifndef WORKLOADS_YCSB_DATASET_H
#define WORKLOADS_YCSB_DATASET_H

#include "workloads/workload.h"
#include "workloads/ycsb/chooser.h"

#define YCSB_ANY_RECORD UINT64_MAX

struct dataset_size {
    uint64_t records;
    uint64_t bytes; /* of their keys and values */
    uint64_t largest_value_bytes;
    size_t shared_bytes; /* that prepare() fills */
};

/* What one worker has of a dataset. */
struct dataset {
    const struct ycsb_spec *spec;
    struct chooser *chooser;
    const void *shared;
    GMappedFile *file; /* the kind's own, if it has one */
    char key[STORE_KEY_MAX];
    unsigned char *value; /* room for the largest */
};

struct dataset_kind {
    bool (*measure)(const struct ycsb_settings *settings, const struct ycsb_spec *spec,
                    struct dataset_size *size, struct failure *why);
    /* In the coordinator, before the load. It may lower the number of records. */
    bool (*prepare)(const struct trial *trial, const struct ycsb_spec *spec, void *shared,
                    struct dataset_size *size, struct failure *why);
    /* Optional: in each worker. */
    bool (*attach)(struct dataset *dataset, const struct trial *trial, struct failure *why);

    /* What these three return lasts until the next of them; but a key until the next key. */
    struct store_bytes (*key)(struct dataset *dataset, uint64_t record);
    struct store_bytes (*first_value)(struct dataset *dataset, uint64_t record,
                                      struct store_bytes key);
    /* `old` has passed the check. */
    struct store_bytes (*updated_value)(struct dataset *dataset, struct store_bytes key,
                                        struct store_bytes old);

    /* Whether a worker could have written this. A scan does not know which record it has met. */
    bool (*check)(struct dataset *dataset, uint64_t record, struct store_bytes key,
                  struct store_bytes value);
};

extern const struct dataset_kind generated_dataset, extracted_dataset;

uint64_t ycsb_digest(struct store_bytes bytes, uint64_t salt);

#endif
