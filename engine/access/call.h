/* What every public call on a handle does first. */
#ifndef HAIL_CALL_H
#define HAIL_CALL_H

#include "engine/handle.h"

int call_wait_until_ready(hail_db *db);

/* Fails if the database has stopped, and waits out a commit that is visible only in part. */
static inline int call_begin(hail_db *db)
{
    if (db == NULL)
        return HAIL_EINVAL;
    const struct region *region = db->region;
    if (region != NULL &&
        atomic_load_explicit(&region->state, memory_order_relaxed) == REGION_RUNNING &&
        !latch_word_is_held(latch_peek(&region->applying)))
        return HAIL_OK;
    return call_wait_until_ready(db);
}

/* The same for a call that needs a handle that can write. */
int call_begin_change(hail_db *db);

/* The same for one that also cannot be part of a transaction. */
int call_begin_maintenance(hail_db *db);

/* Checks a key, and copies it to where node_search() may read past its end. */
static inline int call_take_key(hail_db *db, hail_bytes *key)
{
    if (key->size - 1 >= HAIL_MAX_KEY_BYTES(db->block_bytes))
        return FAIL(db, HAIL_ELIMIT, "a key of %zu bytes is outside the limits of 1 to %u",
                    key->size, HAIL_MAX_KEY_BYTES(db->block_bytes));
    if (key->data == NULL)
        return FAIL(db, HAIL_EINVAL, "the key has no data");
    key->data = memcpy(scratch(db, SCRATCH_KEY), key->data, key->size);
    return HAIL_OK;
}

static inline int call_check_value(hail_db *db, hail_bytes value)
{
    if (value.size > HAIL_MAX_VALUE_BYTES(db->block_bytes))
        return FAIL(db, HAIL_ELIMIT, "a value of %zu bytes is over the limit of %u", value.size,
                    HAIL_MAX_VALUE_BYTES(db->block_bytes));
    if (value.data == NULL && value.size > 0)
        return FAIL(db, HAIL_EINVAL, "the value has no data");
    return HAIL_OK;
}

/* HAIL_ENOTFOUND is too common to be worth formatting a message for. */
static inline int call_not_found(hail_db *db)
{
    memcpy(db->error.message, "no such key", sizeof "no such key");
    return db->error.code = HAIL_ENOTFOUND;
}

#endif
