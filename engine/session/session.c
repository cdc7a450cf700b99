#include "engine/session/session.h"

#include "engine/journal/buffer.h"
#include "engine/journal/writer.h"
#include "engine/recovery/backward.h"
#include "engine/recovery/epoch.h"
#include "engine/session/chain.h"

enum {
    LOOKS_FOR_LOST_REGION = 320 /* about two seconds of back_off() */
};

int session_open_file(hail_db *db, const char *path, unsigned flags)
{
    char resolved[PATH_MAX];
    TRY(path_resolve(db, path, resolved));
    return file_open(db, &db->control, resolved, flags | HAIL_OPEN_RANDOM);
}

int session_open_blocks(hail_db *db)
{
    const hail_options *settings = &db->region->settings;
    const struct hail_file_status *status = &db->data.status;
    const char *path = db->control.path;
    if (db->scratch == NULL)
        TRY(handle_allocate_buffers(db, settings->block_bytes));
    TRY(file_close(db, &db->data));
    TRY(file_open(db, &db->data, path,
                  db->control.flags | (settings->direct ? HAIL_OPEN_DIRECT : 0)));
    if (status->device != db->control.status.device || status->inode != db->control.status.inode ||
        settings->block_bytes != db->block_bytes)
        return FAIL(db, HAIL_EBUSY, "%s was replaced while it was open", path);

    if (settings->direct && status->direct_alignment_bytes == 0)
        return FAIL(db, HAIL_EUNSUPPORTED, "the filesystem of %s has no direct I/O", path);
    if (settings->direct && db->block_bytes % status->direct_alignment_bytes != 0)
        return FAIL(db, HAIL_EUNSUPPORTED, "direct I/O on %s needs blocks of at least %u bytes",
                    path, status->direct_alignment_bytes);
    if (settings->full_block_writes &&
        status->fs_block_bytes > min_u64(db->block_bytes, HEADER_SPACING_BYTES))
        return FAIL(db, HAIL_EUNSUPPORTED,
                    "full block writes cannot cover the filesystem's blocks of %u bytes: %s has "
                    "blocks of %u, and the most is %d",
                    status->fs_block_bytes, path, db->block_bytes, HEADER_SPACING_BYTES);
    return HAIL_OK;
}

int session_read_header(hail_db *db, struct header *header)
{
    TRY(header_read(db, &db->control, header));
    TRY(file_refresh_status(db, &db->control));
    uint64_t expected = database_bytes(header->block_bytes, header->checkpoint.block_count);
    if (db->control.status.size_bytes < expected)
        return FAIL(db, HAIL_ETRUNCATED, "%s is truncated: it has %llu bytes of %llu",
                    db->control.path, (unsigned long long)db->control.status.size_bytes,
                    (unsigned long long)expected);
    return HAIL_OK;
}

int session_begin(hail_db *db, hail_journal_mode mode, bool keep, const char *directory)
{
    struct region *region = db->region;
    struct header *header = &region->header;
    TRY(chain_prepare(db, directory));
    region->settings.journal = mode;
    region->imaging = mode == HAIL_JOURNAL_BEFORE;
    region->journal.generation = header->checkpoint.mark.generation;
    if (mode != HAIL_JOURNAL_OFF)
        TRY(journal_begin_generation(db, header->checkpoint.mark.generation));

    header->is_open = true;
    header->journal_mode = (uint8_t)mode;
    header->journal_keep = keep;
    if (mode != HAIL_JOURNAL_NOBEFORE)
        header->backup_generation = 0;
    return header_write(db, &db->control, header);
}

/* Read-only handles may still be watching the crashed session's pool. */
static int end_crashed_session(hail_db *db, const struct header *header)
{
    if (region_attach(db, header) != HAIL_OK)
        return HAIL_OK;
    atomic_store(&db->region->state, REGION_ENDED);
    return region_detach(db);
}

/* Leaves the handle alone in a new region, with the database closed and consistent. */
static int set_up_alone(hail_db *db, const struct header *header)
{
    if (header->is_open && header->journal_mode == HAIL_JOURNAL_NOBEFORE)
        return FAIL(db, HAIL_ERECOVER,
                    "%s crashed without before-images: roll a backup forward through its journal",
                    db->control.path);
    if (header->is_open && header->journal_mode == HAIL_JOURNAL_OFF)
        return FAIL(db, HAIL_ERECOVER, "%s crashed with no journal: restore it from a backup",
                    db->control.path);
    if (header->is_open && header->journal_directory[0] != '\0' &&
        region_serves_another_file(db, header))
        return FAIL(db, HAIL_EBUSY,
                    "%s is a copy of an open database, which is using the journal in %s",
                    db->control.path, header->journal_directory);
    if (header->is_open)
        TRY(end_crashed_session(db, header));
    TRY(region_create(db, header));
    TRY(slot_take(db));
    TRY(session_open_blocks(db));
    return header->is_open ? recover_backward(db) : HAIL_OK;
}

static int start(hail_db *db, const struct header *header)
{
    TRY(set_up_alone(db, header));
    const hail_options *options = &db->options;
    bool as_before = options->journal == HAIL_JOURNAL_UNCHANGED;
    TRY(session_begin(db, as_before ? (hail_journal_mode)header->journal_mode : options->journal,
                      options->journal_keep || (as_before && header->journal_keep),
                      options->journal_directory));
    atomic_store(&db->region->state, REGION_RUNNING);
    return HAIL_OK;
}

/* HAIL_ENOTFOUND if the region is gone. */
static int join(hail_db *db, const struct header *header)
{
    TRY(region_attach(db, header));
    if (region_check_running(db) != HAIL_OK)
        return db->error.code = HAIL_ERECOVER;
    TRY(session_open_blocks(db));
    return slot_take(db);
}

int session_explain_lost_region(hail_db *db, unsigned *looks)
{
    if (++*looks < LOOKS_FOR_LOST_REGION)
        return HAIL_RETRY;
    return FAIL(db, HAIL_EBUSY, "%s is open on another machine or in another container",
                db->control.path);
}

static int start_or_join(hail_db *db, unsigned *looks)
{
    struct header header;
    bool others_exist = false;
    TRY(slot_others_exist(db, &others_exist));
    if (others_exist) {
        TRY(session_read_header(db, &header));
        int result = join(db, &header);
        if (result != HAIL_ENOTFOUND && result != HAIL_ERECOVER)
            return result;
        /* They may have died just now. */
        TRY(slot_others_exist(db, &others_exist));
        if (others_exist && result == HAIL_ERECOVER)
            return result;
        if (others_exist)
            return session_explain_lost_region(db, looks);
        TRY(region_detach(db));
    }
    TRY(session_read_header(db, &header));
    return start(db, &header);
}

int session_enter(hail_db *db)
{
    TRY(file_lock(db, &db->control, STARTUP_LOCK_BYTE));
    int result = HAIL_OK;
    for (unsigned rounds = 0, looks = 0; (result = start_or_join(db, &looks)) == HAIL_RETRY;)
        back_off(db, &rounds);
    /* Nobody may take a failed start for a session to join. */
    if (result != HAIL_OK)
        result = slot_give_up(db, result);
    return file_unlock_after(db, &db->control, STARTUP_LOCK_BYTE, result);
}

int session_open_alone(hail_db *db, const char *path)
{
    TRY(hail_check_options(&db->options, &db->error));
    TRY(session_open_file(db, path, HAIL_OPEN_WRITE));
    TRY(file_lock(db, &db->control, STARTUP_LOCK_BYTE));
    bool others_exist = false;
    TRY(slot_others_exist(db, &others_exist));
    if (others_exist)
        return FAIL(db, HAIL_EBUSY, "%s is in use", db->control.path);
    struct header header;
    TRY(session_read_header(db, &header));
    return set_up_alone(db, &header);
}

static int end_if_last(hail_db *db)
{
    bool others_exist = false;
    TRY(region_check_running(db));
    TRY(slot_others_exist(db, &others_exist));
    if (others_exist)
        return HAIL_OK;
    TRY(epoch_end_session(db));
    atomic_store(&db->region->state, REGION_ENDED);
    return HAIL_OK;
}

int session_leave(hail_db *db)
{
    int result = region_check_running(db);
    if (result == HAIL_OK)
        result = journal_make_durable(db, journal_end(db), HAIL_FOR_COMMIT);
    int locked = file_lock(db, &db->control, STARTUP_LOCK_BYTE);
    result = first_failure(result, locked);
    if (result == HAIL_OK)
        result = end_if_last(db);
    result = slot_give_up(db, result);
    return file_unlock_after(db, &db->control, STARTUP_LOCK_BYTE, result);
}
