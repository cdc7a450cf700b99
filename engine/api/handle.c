#include "engine/api/handle.h"

#include "engine/epoch/pacing.h"
#include "engine/session/reader_session.h"

const char *hail_message(const hail_db *db)
{
    return db == NULL ? "" : db->session.os.error.message;
}

int handle_new(const hail_options *options, hail_db **db, hail_error *error)
{
    hail_options chosen = options != NULL ? *options : hail_default_options();
    const struct hail_system *system = system_of(&chosen);
    hail_db *fresh = system->memory_get(system->context, sizeof *fresh, CACHE_LINE_BYTES);
    if (fresh == NULL)
        return FAIL_INTO(error, HAIL_ENOMEM, "out of memory");
    memset(fresh, 0, sizeof *fresh);
    session_init(&fresh->session, &chosen);
    *db = fresh;
    return HAIL_OK;
}

int handle_allocate_buffers(hail_db *db)
{
    size_t block_bytes = db->block_bytes = db->session.pool.block_bytes;
    db->key = os_allocate_zeroed(os_of(db), 2 * block_bytes);
    if (db->key == NULL)
        return HAIL_ENOMEM;
    db->node = (void *)(db->key + block_bytes);
    return buffer_reserve(os_of(db), &db->value, 0, block_bytes);
}

int handle_free(hail_db *db, int result, hail_error *error)
{
    struct os *os = os_of(db);
    result = session_close(&db->session, result);
    if (error != NULL)
        *error = result == HAIL_OK ? (hail_error){0} : os->error;
    if (result != HAIL_OK && result != os->error.code)
        error_describe(error, result, "%s", hail_strerror(result));
    os_free(os, db->key);
    os_free(os, db->value.data);
    os_free(os, db);
    return result;
}

static int follow_to_next_session(hail_db *db)
{
    struct session *session = &db->session;
    TRY(reader_session_attach(session));
    if (session->pool.block_bytes == db->block_bytes)
        return HAIL_OK;
    return session_detach(session, FAIL(os_of(db), HAIL_EBUSY, "%s was replaced while it was open",
                                        session->file.path));
}

int call_wait_until_ready(hail_db *db)
{
    struct session *session = &db->session;
    for (;;) {
        int result =
            session->region == NULL ? HAIL_SESSION_ENDED : member_check_running(&session->member);
        if (result == HAIL_OK)
            result = await_whole_commit(&session->transaction);
        if (result != HAIL_SESSION_ENDED)
            return result;
        TRY(follow_to_next_session(db));
    }
}

int call_begin_afresh(hail_db *db)
{
    const struct region *region = db->session.region;
    if (region != NULL && region->is_private && !transaction_of(db)->is_active)
        TRY(follow_to_next_session(db));
    return call_begin(db);
}

int call_check_no_transaction(hail_db *db)
{
    if (transaction_of(db)->is_active)
        return FAIL(os_of(db), HAIL_EINVAL, "this call cannot be made inside a transaction");
    return HAIL_OK;
}

int call_begin_maintenance(hail_db *db)
{
    TRY(call_begin_change(db));
    return call_check_no_transaction(db);
}

/* Without a helper, epochs are the caller's to schedule; without a journal, no file grows. */
int call_end_change(hail_db *db, uint64_t position)
{
    struct session *session = &db->session;
    uint64_t file_bytes = journal_file_bytes(&session->journal, position);
    if (!epoch_is_overdue(&session->epoch, file_bytes) || db->helper == NULL ||
        epoch_journal_mode(&session->epoch) == HAIL_JOURNAL_OFF)
        return HAIL_OK;
    return epoch_catch_up(&session->epoch, file_bytes);
}
