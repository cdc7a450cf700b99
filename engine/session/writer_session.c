#include "engine/session/writer_session.h"

#include "engine/epoch/lineage.h"
#include "engine/journal/commit.h"
#include "engine/recovery/backward.h"
#include "engine/shared/patience.h"

static int lock_startup(struct session *session)
{
    CHECK(latch_may_wait(&session->member, LATCH_EPOCH),
          "the startup lock comes before all latches");
    return file_lock(&session->os, &session->file, STARTUP_LOCK_BYTE);
}

static int unlock_startup(struct session *session, int result)
{
    return file_unlock_after(&session->os, &session->file, STARTUP_LOCK_BYTE, result);
}

static int others_exist(struct session *session, bool *exist)
{
    return members_exist(&session->os, &session->file, exist);
}

/* ---- The first writer ---- */

static int check_can_recover(struct session *session, const struct header *header)
{
    struct os *os = &session->os;
    const char *path = session->file.path;
    if (header->journal_mode == HAIL_JOURNAL_NOBEFORE)
        return FAIL(os, HAIL_ERECOVER,
                    "%s crashed without before-images: roll a backup forward through its journal",
                    path);
    if (header->journal_mode == HAIL_JOURNAL_OFF)
        return FAIL(os, HAIL_ERECOVER, "%s crashed with no journal: restore it from a backup",
                    path);
    if (header->journal_directory[0] != '\0' &&
        region_serves_another_file(os, &session->file, header))
        return FAIL(os, HAIL_EBUSY,
                    "%s is a copy of an open database, which is using the journal in %s", path,
                    header->journal_directory);
    return HAIL_OK;
}

/* Read-only handles may still be watching the crashed session's pool. */
static int end_crashed_session(struct session *session, const struct header *header)
{
    struct region *crashed = NULL;
    if (region_attach(&session->os, &session->file, header, true, &crashed) != HAIL_OK)
        return HAIL_OK;
    members_end_session(region_parts(crashed).members);
    return region_detach(&session->os, &session->file, crashed, HAIL_OK);
}

/* Leaves the handle alone in a new region with the epoch lock, and the database closed and sound.
 */
static int set_up_alone(struct session *session, struct header *header)
{
    TRY(header_read_and_check_size(&session->os, &session->file, header));
    if (header->is_open) {
        TRY(check_can_recover(session, header));
        TRY(end_crashed_session(session, header));
    }
    struct region *region = NULL;
    TRY(region_create(&session->os, &session->file, &session->options, header, &region));
    TRY(session_attach(session, region));
    TRY(member_take_slot(&session->member));
    TRY(epoch_lock(&session->epoch));
    if (!header->is_open)
        return HAIL_OK;
    return recover_backward(&session->epoch, session->options.journal_directory,
                            &session->recovery);
}

static int start(struct session *session)
{
    struct header header;
    TRY(set_up_alone(session, &header));
    const hail_options *options = &session->options;
    bool as_before = options->journal == HAIL_JOURNAL_UNCHANGED;
    TRY(lineage_open_database(
        &session->epoch, as_before ? (hail_journal_mode)header.journal_mode : options->journal,
        options->journal_keep || (as_before && header.journal_keep), options->journal_directory));
    members_begin_session(session->member.shared);
    return epoch_unlock(&session->epoch, HAIL_OK);
}

int writer_session_enter_alone(struct session *session)
{
    bool in_use = false;
    TRY(lock_startup(session));
    TRY(others_exist(session, &in_use));
    if (in_use)
        return FAIL(&session->os, HAIL_EBUSY, "%s is in use", session->file.path);
    struct header header;
    return set_up_alone(session, &header);
}

/* ---- Later ones ---- */

/* HAIL_NO_REGION. */
static int join(struct session *session)
{
    struct header header;
    struct region *region = NULL;
    TRY(header_read_and_check_size(&session->os, &session->file, &header));
    TRY(region_attach(&session->os, &session->file, &header, true, &region));
    TRY(session_attach(session, region));
    if (member_check_running(&session->member) != HAIL_OK)
        return session->os.error.code = HAIL_ERECOVER;
    return member_take_slot(&session->member);
}

static int start_or_join(struct session *session, unsigned *looks)
{
    bool in_use = false;
    TRY(others_exist(session, &in_use));
    if (!in_use)
        return start(session);
    int result = join(session);
    if (result != HAIL_NO_REGION && result != HAIL_ERECOVER)
        return result;

    /* They may have died just now. */
    TRY(others_exist(session, &in_use));
    if (in_use)
        return result == HAIL_ERECOVER ? result : session_explain_lost_region(session, looks);
    TRY(session_detach(session, HAIL_OK));
    return start(session);
}

int writer_session_enter(struct session *session)
{
    TRY(lock_startup(session));
    int result = HAIL_OK;
    for (unsigned rounds = 0, looks = 0; (result = start_or_join(session, &looks)) == HAIL_RETRY;)
        back_off(&session->os, &rounds);
    if (result != HAIL_OK) /* nobody may take a failed start for a session to join */
        result = member_give_up_slot(&session->member, result);
    return unlock_startup(session, result);
}

/* It has its own descriptor, since a lock belongs to a descriptor and not to a thread. */
int writer_session_enter_as_helper(struct session *session, const struct session *master)
{
    session->os.is_helper = true;
    TRY(session_open_file(session, master->file.path));
    if (session->file.status.inode != master->file.status.inode)
        return FAIL(&session->os, HAIL_EBUSY, "%s was replaced while it was open",
                    master->file.path);
    TRY(session_attach(session, master->region));
    return member_take_helper_slot(&session->member, &master->member);
}

/* ---- Leaving ---- */

static int end_if_last(struct session *session)
{
    bool in_use = false;
    TRY(member_check_running(&session->member));
    TRY(others_exist(session, &in_use));
    if (in_use)
        return HAIL_OK;
    TRY(epoch_lock(&session->epoch));
    TRY(epoch_unlock(&session->epoch, epoch_close_database(&session->epoch)));
    members_end_session(session->member.shared);
    return HAIL_OK;
}

int writer_session_leave(struct session *session)
{
    int result = member_check_running(&session->member);
    if (result == HAIL_OK)
        result = journal_group_commit(&session->journal, journal_end(&session->journal),
                                      HAIL_FOR_COMMIT);
    result = first_failure(result, lock_startup(session));
    if (result == HAIL_OK)
        result = end_if_last(session);
    return unlock_startup(session, member_give_up_slot(&session->member, result));
}
