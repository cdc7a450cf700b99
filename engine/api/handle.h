/* A handle, and what every public call on one does first. Only this folder sees inside it. */
#ifndef HAIL_HANDLE_H
#define HAIL_HANDLE_H

#include "engine/session/session.h"

struct hail_db {
    struct session session;
    struct helper *helper;
    bool commits_durably; /* of the active transaction */

    /* What the caller is given points here, and so outlasts a read-only handle's session. */
    uint32_t block_bytes;
    uint8_t *key;        /* a copy of the caller's, which node_search() may read past */
    struct buffer value; /* the one last read */
    struct node *node;   /* the block last inspected */
};

static inline struct os *os_of(hail_db *db)
{
    return &db->session.os;
}

static inline struct transaction *transaction_of(hail_db *db)
{
    return &db->session.transaction;
}

/* A handle with no file and no region yet. `options` may be NULL. */
int handle_new(const hail_options *options, hail_db **db, hail_error *error);

/* Once it has a session, and so a block size. */
int handle_allocate_buffers(hail_db *db);

/* Closes whatever is open and frees the handle. Gives the first failure, `result` included. */
int handle_free(hail_db *db, int result, hail_error *error);

int call_wait_until_ready(hail_db *db);

/* Fails if the database has stopped. For a call that looks at a large commit's notice. */
static inline int call_begin_read(hail_db *db)
{
    if (db == NULL)
        return HAIL_EINVAL;
    const struct session *session = &db->session;
    if (session->region != NULL && members_are_running(&session->member))
        return HAIL_OK;
    return call_wait_until_ready(db);
}

/* For any other call, which waits until such a commit is all in the tree. */
static inline int call_begin(hail_db *db)
{
    TRY(call_begin_read(db));
    return notice_is_posted(transaction_of(db)->notice) ? call_wait_until_ready(db) : HAIL_OK;
}

/* The same, but a reader with no session first looks whether writers have come since. */
int call_begin_afresh(hail_db *db);

/* As call_begin(), for a call that needs a handle that can write. */
static inline int call_begin_change(hail_db *db)
{
    if (db != NULL && db->session.read_only)
        return FAIL(os_of(db), HAIL_EREADONLY, "%s is open read-only", db->session.file.path);
    return call_begin(db);
}

/* The same for one that also cannot be part of a transaction. */
int call_begin_maintenance(hail_db *db);
int call_check_no_transaction(hail_db *db);

/* What every call that has journaled something at `position` does last. */
int call_end_change(hail_db *db, uint64_t position);

/* Checks a key, and copies it to the handle. */
static inline int call_take_key(hail_db *db, hail_bytes *key)
{
    if (!key_fits(*key, db->block_bytes))
        return FAIL(os_of(db), HAIL_ELIMIT, "a key of %zu bytes is outside the limits of 1 to %u",
                    key->size, HAIL_MAX_KEY_BYTES(db->block_bytes));
    if (key->data == NULL)
        return FAIL(os_of(db), HAIL_EINVAL, "the key has no data");
    key->data = memcpy(db->key, key->data, key->size);
    return HAIL_OK;
}

/* Gives HAIL_ENOTFOUND its message. It is too common to be worth formatting one for. */
static inline int call_result(hail_db *db, int result)
{
    CHECK(result >= HAIL_EBUSY, "a private result never leaves the engine");
    if (result == HAIL_ENOTFOUND) {
        memcpy(os_of(db)->error.message, "no such key", sizeof "no such key");
        os_of(db)->error.code = result;
    }
    return result;
}

#endif
