/* Batching for the single-writer engines: when to begin, and when to commit. */
#include "workloads/stores/batch.h"

static enum store_status end_transaction(struct store *store, bool commit)
{
    struct batch *batch = store->state;
    enum batch_state state = batch->state;
    batch->state = BATCH_IDLE;
    return state == BATCH_IDLE ? STORE_OK : batch->engine->end(store, state, commit);
}

enum store_status batch_begin(struct store *store, enum batch_state state)
{
    struct batch *batch = store->state;
    enum store_status status = end_transaction(store, true);
    if (status == STORE_OK)
        status = batch->engine->begin(store, state);
    if (status == STORE_OK)
        batch->state = state;
    return status;
}

enum store_status batch_end_unit(struct store *store, bool end_batch)
{
    struct batch *batch = store->state;
    if (!end_batch && ++batch->units < store->config.settings.batch)
        return STORE_OK;
    batch->units = 0;
    return end_transaction(store, true);
}

enum store_status batch_sync(struct store *store)
{
    const struct batch *batch = store->state;
    enum store_status status = batch_end_unit(store, true);
    if (status != STORE_OK || store->config.settings.commit == STORE_COMMIT_SYNC)
        return status;
    return batch->engine->force(store);
}

enum store_status batch_close(struct store *store)
{
    return end_transaction(store, store->error[0] == '\0');
}

/* Runs the body inside the batch, or on a fresh snapshot; STORE_RESTART if it tried to write. */
static enum store_status try_read_only(struct store *store, store_body *body, void *context)
{
    struct batch *batch = store->state;
    enum store_status status =
        batch->state == BATCH_WRITING ? STORE_OK : batch_begin(store, BATCH_READING);
    if (status != STORE_OK)
        return status;
    batch->read_only_body = true;
    status = body(store, context);
    batch->read_only_body = false;
    return status;
}

static enum store_status run_locked(struct store *store, store_body *body, void *context)
{
    struct batch *batch = store->state;
    enum store_status status = batch_begin(store, BATCH_WRITING);
    if (status != STORE_OK)
        return status;
    batch->wrote = false;
    status = body(store, context);
    batch->body_wrote = batch->wrote;
    enum store_status ended = end_transaction(store, status == STORE_OK);
    return ended == STORE_OK ? status : ended;
}

enum store_status batch_transact(struct store *store, enum store_durability durability,
                                 store_body *body, void *context)
{
    const struct batch *batch = store->state;
    enum store_status status =
        batch->body_wrote ? STORE_RESTART : try_read_only(store, body, context);
    if (status == STORE_RESTART)
        status = run_locked(store, body, context);
    return status == STORE_OK && durability == STORE_DURABLE ? batch_sync(store) : status;
}
