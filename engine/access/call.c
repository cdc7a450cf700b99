#include "engine/access/call.h"

#include "engine/access/transaction.h"
#include "engine/session/reader_session.h"

int call_wait_until_ready(hail_db *db)
{
    for (;;) {
        uint64_t version = 0;
        int result = db->region == NULL ? HAIL_RETRY : region_check_running(db);
        if (result == HAIL_OK)
            result = latch_read(db, &db->region->applying, &version);
        if (result != HAIL_RETRY)
            return result;
        /* A read-only handle has outlived the session that it was watching. */
        db->transaction->is_doomed = true;
        db->transaction->serial++; /* cursors must forget their frames */
        TRY(reader_session_attach(db));
    }
}

int call_begin_change(hail_db *db)
{
    if (db != NULL && db->read_only)
        return FAIL(db, HAIL_EREADONLY, "%s is open read-only", db->control.path);
    return call_begin(db);
}

int call_begin_maintenance(hail_db *db)
{
    TRY(call_begin_change(db));
    if (db->transaction->is_active)
        return FAIL(db, HAIL_EINVAL, "this call cannot be made inside a transaction");
    return HAIL_OK;
}
