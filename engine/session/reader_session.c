#include "engine/session/reader_session.h"

#include "engine/shared/patience.h"

/* HAIL_RETRY while a writer is opening or closing the database. */
static int explain_missing_session(struct session *session, const struct header *header,
                                   bool writers_exist, unsigned *looks)
{
    struct os *os = &session->os;
    struct header latest;
    bool is_starting = false;
    bool writers_still_exist = false;
    TRY(file_is_locked(os, &session->file, STARTUP_LOCK_BYTE, 1, &is_starting));
    TRY(header_read(os, &session->file, &latest));
    TRY(members_exist(os, &session->file, &writers_still_exist));
    if (is_starting || latest.sequence != header->sequence || writers_exist != writers_still_exist)
        return HAIL_RETRY;
    if (writers_exist)
        return session_explain_lost_region(session, looks);
    return FAIL(os, HAIL_ERECOVER,
                "%s crashed and needs recovery, which takes a user who may write to it",
                session->file.path);
}

/* HAIL_NO_REGION also for one that is not ready yet, or no longer. */
static int watch_writers(struct session *session, const struct header *header)
{
    struct region *region = NULL;
    TRY(region_attach(&session->os, &session->file, header, false, &region));
    TRY(session_attach(session, region));
    int result = members_have_begun(&session->member) ? member_check_running(&session->member)
                                                      : HAIL_SESSION_ENDED;
    if (result == HAIL_SESSION_ENDED)
        return HAIL_NO_REGION;
    return result == HAIL_OK ? HAIL_OK : (session->os.error.code = HAIL_ERECOVER);
}

static int try_attach(struct session *session, unsigned *looks)
{
    struct header header;
    TRY(session_detach(session, HAIL_OK));
    TRY(header_read_and_check_size(&session->os, &session->file, &header));
    if (!header.is_open) {
        struct region *region = NULL;
        TRY(region_stand_in(&session->os, &header, &region));
        members_begin_session(region_parts(region).members);
        return session_attach(session, region);
    }

    bool writers_exist = false;
    TRY(members_exist(&session->os, &session->file, &writers_exist));
    int result = writers_exist ? watch_writers(session, &header) : HAIL_NO_REGION;
    return result == HAIL_NO_REGION
               ? explain_missing_session(session, &header, writers_exist, looks)
               : result;
}

int reader_session_attach(struct session *session)
{
    int result = HAIL_OK;
    for (unsigned rounds = 0, looks = 0; (result = try_attach(session, &looks)) == HAIL_RETRY;)
        back_off(&session->os, &rounds);
    return result == HAIL_OK ? HAIL_OK : session_detach(session, result);
}
