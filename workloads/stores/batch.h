/* Batching, for the engines in which every call needs a transaction and one handle writes at a
 * time: LMDB and SQLite.
 *
 * A batch starts as a snapshot, so that readers never wait, and trades it for the write lock at
 * its first update. It commits after --batch units of work. A workload's own transaction must be
 * able to abort alone, so before it writes, the batch is committed. */
#ifndef WORKLOADS_STORES_BATCH_H
#define WORKLOADS_STORES_BATCH_H

#include "workloads/store.h"

enum batch_state {
    BATCH_IDLE,
    BATCH_READING,
    BATCH_WRITING,
};

/* The engine's side. `end` commits or rolls back, and leaves no transaction even if it fails. */
struct batch_engine {
    enum store_status (*begin)(struct store *store, enum batch_state state);
    enum store_status (*end)(struct store *store, enum batch_state state, bool commit);
    enum store_status (*force)(struct store *store); /* Syncs what was committed lazily. */
};

/* The first member of the adapter's state, where the functions below find it. */
struct batch {
    const struct batch_engine *engine;
    enum batch_state state;
    uint64_t units;
    bool read_only_body; /* A body is being tried without the write lock. */
    bool wrote;          /* Since the latest body began. */
    bool body_wrote;     /* The latest body wrote, so the next one probably will. */
};

enum store_status batch_begin(struct store *store, enum batch_state state);

static inline enum store_status batch_prepare_read(struct store *store)
{
    const struct batch *batch = store->state;
    return batch->state == BATCH_IDLE ? batch_begin(store, BATCH_READING) : STORE_OK;
}

static inline enum store_status batch_prepare_write(struct store *store)
{
    struct batch *batch = store->state;
    if (batch->read_only_body)
        return STORE_RESTART;
    batch->wrote = true;
    return batch->state == BATCH_WRITING ? STORE_OK : batch_begin(store, BATCH_WRITING);
}

/* These fit struct store_engine. */
enum store_status batch_transact(struct store *store, enum store_durability durability,
                                 store_body *body, void *context);
enum store_status batch_end_unit(struct store *store, bool end_batch);
enum store_status batch_sync(struct store *store);

/* Before closing: commits the batch, or rolls it back if the handle has failed. */
enum store_status batch_close(struct store *store);

#endif
