#include "engine/recovery/backward.h"

#include "engine/journal/generations.h"
#include "engine/journal/writer.h"
#include "engine/pool/flush.h"
#include "engine/recovery/epoch.h"
#include "engine/recovery/replay.h"
#include "engine/recovery/restore.h"
#include "engine/session/chain.h"

#include <stdlib.h>

static int find_journal(hail_db *db)
{
    struct header *header = &db->region->header;
    if (db->options.journal_directory != NULL) {
        /* The option may be meant for the new session, with the old journal still where it was. */
        bool still_there = false;
        TRY(chain_name_journal(db));
        TRY(generation_exists(db, db->region->journal_prefix, header->checkpoint.mark.generation,
                              &still_there));
        if (!still_there)
            TRY(chain_set_directory(db, db->options.journal_directory));
        else if (header->journal_directory[0] != '\0' && chain_file_has_moved(db))
            header->journal_keep = true; /* if we are a copy, the original needs it too */
    } else if (header->journal_directory[0] != '\0' && chain_file_has_moved(db)) {
        return FAIL(db, HAIL_ENOJOURNAL,
                    "%s was copied or moved after a crash, so the journal in %s may be another "
                    "database's; name the journal directory to recover from it",
                    db->control.path, header->journal_directory);
    }
    return chain_name_journal(db);
}

/*
 * We may have read the journal's end from the page cache. After a failed sync, the kernel will not
 * write such pages again unless we do.
 */
static int rewrite_unconfirmed(hail_db *db, struct file *file, uint64_t offset, uint64_t end)
{
    for (; offset < end; offset += WRITE_BUFFER_BYTES) {
        size_t size = min_u64(end - offset, WRITE_BUFFER_BYTES);
        TRY(file_read(db, file, db->write_buffer, size, offset, HAIL_FOR_RECOVERY, NULL));
        TRY(file_write(db, file, db->write_buffer, size, offset, HAIL_FOR_RECOVERY));
    }
    return file_sync(db, file, HAIL_FOR_RECOVERY);
}

static int continue_journal(hail_db *db, const struct journal_reader *reader)
{
    struct shared_journal *journal = &db->region->journal;
    struct journal_mark end = reader->next_batch;
    journal->reserved = end.position;
    journal->written = end.position;
    journal->durable = end.position;

    struct file crashed = {.kind = HAIL_FILE_JOURNAL, .generation = end.generation};
    TRY(file_open(db, &crashed, reader->file.path, HAIL_OPEN_WRITE | HAIL_OPEN_NOFOLLOW));
    int result = rewrite_unconfirmed(db, &crashed, reader->confirmed_offset, end.file_offset);
    if (result == HAIL_OK)
        result = generation_remove_stillborn(db, end.generation + 1);
    if (result == HAIL_OK)
        result = journal_begin_generation(db, end.generation + 1);
    if (result == HAIL_OK)
        result = journal_seal_crashed(db, &crashed, end);
    return file_close_after(db, &crashed, result);
}

static int open_at_epoch(hail_db *db, struct journal_reader *reader)
{
    const struct header *header = &db->region->header;
    return reader_open(reader, db, db->region->journal_prefix, header->chain,
                       header->checkpoint.mark);
}

static int restore_epoch(hail_db *db)
{
    struct header *header = &db->region->header;
    uint8_t *restored = block_set_new(db, header->checkpoint.block_count);
    if (restored == NULL)
        return HAIL_ENOMEM;
    struct journal_reader reader;
    int result = open_at_epoch(db, &reader);
    /* The header too may be only in the page cache, or have one copy torn. */
    if (result == HAIL_OK)
        result = header_write(db, &db->control, header);
    if (result == HAIL_OK)
        result = restore_before_images(&reader, &header->checkpoint, UINT64_MAX, &db->data,
                                       restored, &db->recovery);
    if (result == HAIL_OK)
        result = continue_journal(db, &reader);
    db->recovery.generations_read = reader.generations_read;
    db->recovery.journal_bytes_read = reader.bytes_read;
    free(restored);
    return reader_close(&reader, result);
}

static int replay_since_epoch(hail_db *db)
{
    struct header *header = &db->region->header;
    struct origin reached = {.position = header->checkpoint.position};
    hail_recovery_limit end = {.position = db->region->journal.durable};
    if (end.position == reached.position) {
        db->recovery.first_position = db->recovery.last_position = reached.position;
        return HAIL_OK;
    }
    struct journal_reader reader;
    int result = open_at_epoch(db, &reader);
    if (result == HAIL_OK)
        result = replay_updates(&reader, end, &reached, &db->recovery);
    if (db->recovery.transactions_redone > 0)
        header->origin = (struct origin){0};
    return reader_close(&reader, result);
}

int recover_backward(hail_db *db)
{
    db->region->settings.journal = HAIL_JOURNAL_BEFORE;
    db->region->imaging = true;
    TRY(find_journal(db));
    TRY(restore_epoch(db));
    TRY(replay_since_epoch(db));
    TRY(epoch_end_session(db));
    db->recovery.recovered = true;
    return HAIL_OK;
}

hail_recovery_report hail_last_recovery(const hail_db *db)
{
    return db != NULL ? db->recovery : (hail_recovery_report){0};
}
