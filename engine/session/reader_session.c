#include "engine/session/reader_session.h"

#include "engine/session/session.h"
#include "engine/tree/hints.h"

/* HAIL_RETRY while a writer is opening or closing the database. */
static int explain_missing_session(hail_db *db, const struct header *header, bool writers_exist,
                                   unsigned *looks)
{
    int starting = SYSTEM(db, is_locked, db->control.descriptor, STARTUP_LOCK_BYTE, 1);
    if (starting < 0)
        return fail_system(&db->error, starting, "test the locks of", db->control.path);
    struct header latest;
    bool writers_still_exist = false;
    TRY(header_read(db, &db->control, &latest));
    TRY(slot_others_exist(db, &writers_still_exist));
    if (starting || latest.sequence != header->sequence || writers_exist != writers_still_exist)
        return HAIL_RETRY;
    if (writers_exist)
        return session_explain_lost_region(db, looks);
    return FAIL(db, HAIL_ERECOVER,
                "%s crashed and needs recovery, which takes a user who may write to it",
                db->control.path);
}

static int try_attach(hail_db *db, unsigned *looks)
{
    struct header header;
    TRY(region_detach(db));
    TRY(session_read_header(db, &header));
    if (!header.is_open)
        return region_stand_in(db, &header);

    bool writers_exist = false;
    TRY(slot_others_exist(db, &writers_exist));
    int result = writers_exist ? region_attach(db, &header) : HAIL_ENOTFOUND;
    int state = result == HAIL_OK ? atomic_load(&db->region->state) : REGION_ENDED;
    if (state == REGION_RUNNING || state == REGION_STOPPED)
        return region_check_running(db) == HAIL_OK ? HAIL_OK : (db->error.code = HAIL_ERECOVER);
    if (result != HAIL_OK && result != HAIL_ENOTFOUND)
        return result;
    return explain_missing_session(db, &header, writers_exist, looks);
}

int reader_session_attach(hail_db *db)
{
    int result = HAIL_OK;
    for (unsigned rounds = 0, looks = 0; (result = try_attach(db, &looks)) == HAIL_RETRY;)
        back_off(db, &rounds);
    if (result == HAIL_OK)
        result = session_open_blocks(db);
    if (result != HAIL_OK) {
        (void)region_detach(db);
        return result;
    }
    memset(db->hints, 0, sizeof *db->hints); /* they name the frames of another pool */
    return HAIL_OK;
}
