/*
 * A backup while writers run is backward recovery applied to a copy: run an epoch, copy the file
 * while it changes, then undo those changes from their before-images. We hold the epoch latch
 * throughout, so no later epoch drops the journal that we need.
 */
#include "engine/access/call.h"
#include "engine/journal/buffer.h"
#include "engine/pool/flush.h"
#include "engine/recovery/epoch.h"
#include "engine/recovery/restore.h"
#include "engine/session/chain.h"
#include "engine/session/create.h"
#include "engine/shared/gate.h"

#include <stdlib.h>

struct backup {
    struct file file;
    uint8_t *unsound; /* blocks caught in the middle of a write, or damaged */
    uint8_t *restored;
};

static int copy_blocks(hail_db *db, struct backup *backup, uint32_t block_count)
{
    const uint32_t block_bytes = db->block_bytes;
    const uint32_t blocks_per_turn = WRITE_BUFFER_BYTES / block_bytes;
    for (uint64_t first = HAIL_ROOT_BLOCK; first <= block_count; first += blocks_per_turn) {
        size_t count = min_u64(blocks_per_turn, block_count - first + 1);
        uint64_t offset = block_offset(block_bytes, first);
        TRY(file_read(db, &db->data, db->write_buffer, count * block_bytes, offset, HAIL_FOR_BACKUP,
                      NULL));
        for (size_t i = 0; i < count; i++) {
            const struct block *block = (const void *)(db->write_buffer + i * block_bytes);
            if (!block_is_sound(block, (uint32_t)(first + i), block_bytes))
                block_set_add(backup->unsound, (uint32_t)(first + i));
        }
        TRY(file_write(db, &backup->file, db->write_buffer, count * block_bytes, offset,
                       HAIL_FOR_BACKUP));
    }
    return HAIL_OK;
}

static int undo_changes(hail_db *db, struct backup *backup)
{
    const struct header *header = &db->region->header;
    uint64_t end = journal_end(db);
    TRY(journal_make_durable(db, end, HAIL_FOR_BACKUP));
    hail_recovery_report report = {0};
    struct journal_reader reader;
    int result = reader_open(&reader, db, db->region->journal_prefix, header->chain,
                             header->checkpoint.mark);
    if (result == HAIL_OK)
        result = restore_before_images(&reader, &header->checkpoint, end, &backup->file,
                                       backup->restored, &report);
    return reader_close(&reader, result);
}

static int write_backup(hail_db *db, struct backup *backup)
{
    struct header header = db->region->header;
    uint32_t block_count = header.checkpoint.block_count;
    backup->unsound = block_set_new(db, block_count);
    backup->restored = block_set_new(db, block_count);
    if (backup->unsound == NULL || backup->restored == NULL)
        return HAIL_ENOMEM;
    TRY(copy_blocks(db, backup, block_count));
    if (db->region->settings.journal != HAIL_JOURNAL_OFF)
        TRY(undo_changes(db, backup));
    for (uint32_t block = HAIL_ROOT_BLOCK; block <= block_count; block++) {
        if (block_set_has(backup->unsound, block) && !block_set_has(backup->restored, block))
            return FAIL(db, HAIL_ECORRUPT, "block %u of %s is damaged: wrong checksum", block,
                        db->data.path);
    }

    header.origin = (struct origin){0};
    chain_remember_origin(&header);
    header.is_open = false;
    header.path_hash = 0; /* wherever it is opened, it is a copy */
    header.region_token = 0;
    return header_write(db, &backup->file, &header);
}

static int back_up_at_epoch(hail_db *db, struct backup *backup)
{
    struct region *region = db->region;
    TRY(epoch_begin(db, EPOCH_FOR_BACKUP));
    int result = epoch_complete(db);
    if (result == HAIL_OK)
        result = write_backup(db, backup);
    region->imaging = region->settings.journal == HAIL_JOURNAL_BEFORE;
    if (region->settings.journal == HAIL_JOURNAL_OFF)
        gate_open(db);
    return result;
}

/* Without before-images, this backup and the journal since are the only way to recover. */
static int keep_journal_for_backup(hail_db *db)
{
    struct header *header = &db->region->header;
    if (db->region->settings.journal != HAIL_JOURNAL_NOBEFORE)
        return HAIL_OK;
    header->backup_generation = header->checkpoint.mark.generation;
    return region_stop_on(db, header_write(db, &db->control, header));
}

int hail_backup(hail_db *db, const char *backup_path)
{
    TRY(call_begin_maintenance(db));
    if (backup_path == NULL)
        return FAIL(db, HAIL_EINVAL, "the backup needs a path");
    char resolved[PATH_MAX];
    if (path_resolve(db, backup_path, resolved) == HAIL_OK)
        return FAIL(db, HAIL_EEXIST, "%s already exists", backup_path);

    TRY(latch_acquire(db, &db->region->epoch.latch));
    struct backup backup = {.file.kind = HAIL_FILE_DATABASE};
    int result = draft_begin(db, &backup.file, backup_path);
    if (result == HAIL_OK)
        result = back_up_at_epoch(db, &backup);
    result = draft_finish(db, &backup.file, backup_path, result);
    if (result == HAIL_OK)
        result = keep_journal_for_backup(db);
    latch_release(db, &db->region->epoch.latch);
    free(backup.unsound);
    free(backup.restored);
    return result;
}
