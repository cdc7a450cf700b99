#include "engine/recovery/backup.h"

#include "engine/epoch/lineage.h"
#include "engine/epoch/pacing.h"
#include "engine/journal/commit.h"
#include "engine/os/draft.h"
#include "engine/recovery/restore.h"

enum {
    DEEP_TURN_BYTES = 4 << 20
};

struct backup {
    struct epoch *epoch;
    struct file file;
    struct header header;          /* the database's, as of the state being copied */
    struct journal_reader *reader; /* NULL if nothing can change meanwhile */
    struct restoration restoration;
    uint8_t *unsound; /* blocks caught in the middle of a write, or damaged */
    uint8_t *blocks;  /* those of one turn */
};

static size_t turn_bytes(const struct pool *pool)
{
    return pool->queue.is_deep ? DEEP_TURN_BYTES : WRITE_BUFFER_BYTES;
}

/* The turn that begins at block `first`, from its block `start` up to `end`. */
static struct hail_transfer part_of_turn(const struct backup *backup, uint64_t first, size_t start,
                                         size_t end)
{
    const uint32_t block_bytes = backup->epoch->pool->block_bytes;
    return (struct hail_transfer){.data = backup->blocks + start * block_bytes,
                                  .size = (end - start) * block_bytes,
                                  .offset = block_offset(block_bytes, first + start)};
}

static size_t blocks_per_part(const struct pool *pool)
{
    return turn_bytes(pool) / (pool->queue.is_deep ? QUEUE_DEPTH : 1) / pool->block_bytes;
}

/* A block that has been restored is right already, and what we have just read of it is newer. */
static int write_unrestored(struct backup *backup, uint64_t first, size_t count)
{
    struct pool *pool = backup->epoch->pool;
    struct hail_transfer parts[QUEUE_DEPTH];
    uint32_t waiting = 0;
    for (size_t start = 0, end = 0; start < count; start = end = max_u64(end, start + 1)) {
        while (end < min_u64(count, start + blocks_per_part(pool)) &&
               !block_set_has(backup->restoration.restored, (uint32_t)(first + end)))
            end++;
        if (end > start)
            parts[waiting++] = part_of_turn(backup, first, start, end);
        if (waiting == QUEUE_DEPTH) {
            TRY(queue_write(&pool->queue, &backup->file, parts, waiting, HAIL_FOR_BACKUP));
            waiting = 0;
        }
    }
    return queue_write(&pool->queue, &backup->file, parts, waiting, HAIL_FOR_BACKUP);
}

static int copy_blocks(struct backup *backup, uint64_t first, size_t count)
{
    struct pool *pool = backup->epoch->pool;
    const uint32_t block_bytes = pool->block_bytes;
    struct hail_transfer parts[QUEUE_DEPTH];
    uint32_t part_count = 0;
    for (size_t start = 0; start < count; start += blocks_per_part(pool))
        parts[part_count++] =
            part_of_turn(backup, first, start, min_u64(start + blocks_per_part(pool), count));
    TRY(queue_read(&pool->queue, &pool->file, parts, part_count, HAIL_FOR_BACKUP));

    for (size_t i = 0; i < count; i++) {
        const struct block *block = (const void *)(backup->blocks + i * block_bytes);
        if (!block_is_sound(block, (uint32_t)(first + i), block_bytes))
            block_set_add(backup->unsound, (uint32_t)(first + i));
    }
    return write_unrestored(backup, first, count);
}

/* By the write-ahead rule, whatever change we have copied so far has its image before this end. */
static int undo_changes_so_far(struct backup *backup)
{
    struct journal *journal = backup->epoch->journal;
    uint64_t end = journal_end(journal);
    TRY(journal_group_commit(journal, end, HAIL_FOR_BACKUP));
    return restore_before_images(&backup->restoration, backup->reader, end);
}

/*
 * We hold the epoch lock, so nobody drops a journal that we need. But then the epochs are ours to
 * run, or a long backup would fill the disk. Each first takes what we need from the journal.
 */
static int run_epoch_if_due(struct backup *backup)
{
    struct epoch *epoch = backup->epoch;
    if (backup->reader == NULL || !epoch_is_due(epoch))
        return HAIL_OK;
    TRY(epoch_begin(epoch, EPOCH_FOR_BACKUP));
    TRY(undo_changes_so_far(backup));
    bool will_be_kept = epoch_journal_mode(epoch) == HAIL_JOURNAL_NOBEFORE;
    return epoch_complete(epoch, will_be_kept ? backup->header.checkpoint.mark.generation : 0);
}

static int copy_all_blocks(struct backup *backup)
{
    struct pool *pool = backup->epoch->pool;
    const uint32_t block_count = backup->header.checkpoint.block_count;
    const size_t blocks_per_turn = turn_bytes(pool) / pool->block_bytes;
    for (uint64_t first = HAIL_ROOT_BLOCK; first <= block_count; first += blocks_per_turn) {
        TRY(copy_blocks(backup, first, min_u64(blocks_per_turn, block_count - first + 1)));
        TRY(run_epoch_if_due(backup));
    }
    if (backup->reader != NULL)
        return undo_changes_so_far(backup);

    /* A writer changes the header before it changes any block. */
    struct header now;
    TRY(header_read(pool->os, pool->member->file, &now));
    if (now.sequence != backup->header.sequence)
        return FAIL(pool->os, HAIL_EBUSY, "%s was opened for writing during a read-only backup",
                    pool->file.path);
    return HAIL_OK;
}

static int check_blocks(const struct backup *backup)
{
    const struct pool *pool = backup->epoch->pool;
    for (uint32_t block = HAIL_ROOT_BLOCK; block <= backup->header.checkpoint.block_count;
         block++) {
        if (block_set_has(backup->unsound, block) &&
            !block_set_has(backup->restoration.restored, block))
            return FAIL(pool->os, HAIL_ECORRUPT, "block %u of %s is damaged: wrong checksum", block,
                        pool->file.path);
    }
    return HAIL_OK;
}

static int write_header(struct backup *backup)
{
    struct header header = backup->header;
    header.origin = (struct origin){0};
    lineage_remember_origin(&header);
    header.is_open = false;
    header.path_hash = 0; /* wherever it is opened, it is a copy */
    header.region_token = 0;
    return header_write(backup->epoch->os, &backup->file, &header, false);
}

/* Copies the state that the database's header names now. */
static int copy_checkpoint(struct backup *backup)
{
    struct os *os = backup->epoch->os;
    backup->header = *epoch_header(backup->epoch);
    backup->unsound = block_set_new(os, backup->header.checkpoint.block_count);
    backup->blocks = os_allocate(os, turn_bytes(backup->epoch->pool));
    int result = restoration_begin(&backup->restoration, &backup->epoch->pool->queue,
                                   &backup->header, &backup->file, HAIL_FOR_BACKUP);
    if (result == HAIL_OK)
        result = backup->unsound != NULL && backup->blocks != NULL ? copy_all_blocks(backup)
                                                                   : HAIL_ENOMEM;
    if (result == HAIL_OK)
        result = check_blocks(backup);
    restoration_end(&backup->restoration);
    os_free(os, backup->unsound);
    os_free(os, backup->blocks);
    return result == HAIL_OK ? write_header(backup) : result;
}

static int run_first_epoch(struct epoch *epoch)
{
    TRY(epoch_begin(epoch, EPOCH_FOR_BACKUP));
    return epoch_complete(epoch, 0);
}

static int copy_beside_writers(struct backup *backup)
{
    struct epoch *epoch = backup->epoch;
    TRY(run_first_epoch(epoch));
    struct journal_reader reader;
    backup->reader = &reader;
    int result = reader_open(&reader, epoch->os, journal_chain(epoch->journal),
                             epoch_header(epoch)->checkpoint.mark);
    if (result == HAIL_OK)
        result = copy_checkpoint(backup);
    backup->reader = NULL;
    return reader_close(&reader, result);
}

/* With no journal there are no images, so the writers must wait. */
static int copy_with_gate_closed(struct backup *backup)
{
    TRY(gate_close(backup->epoch->gate));
    int result = run_first_epoch(backup->epoch);
    if (result == HAIL_OK)
        result = copy_checkpoint(backup);
    gate_open(backup->epoch->gate);
    return result;
}

static int make_file(struct backup *backup, const char *path, int (*copy)(struct backup *backup))
{
    struct epoch *epoch = backup->epoch;
    int result = draft_begin(epoch->os, &backup->file, path, epoch->member->file);
    return draft_finish(epoch->os, &backup->file, path, result == HAIL_OK ? copy(backup) : result);
}

/* Without before-images, this backup and the journal since are the only way to recover. */
static int back_up_without_images(struct backup *backup, const char *path)
{
    struct epoch *epoch = backup->epoch;
    int result = make_file(backup, path, copy_beside_writers);
    change_take_images(epoch->pool, false, 0);
    TRY(result);
    epoch_header(epoch)->backup_generation = backup->header.checkpoint.mark.generation;
    return epoch_write_header(epoch);
}

int back_up(struct epoch *epoch, const char *path)
{
    struct backup backup = {.epoch = epoch, .file.kind = HAIL_FILE_DATABASE};
    char resolved[PATH_MAX];
    if (path_resolve(epoch->os, path, resolved) == HAIL_OK)
        return FAIL(epoch->os, HAIL_EEXIST, "%s already exists", path);
    if (epoch->member->read_only)
        return make_file(&backup, path, copy_checkpoint);

    TRY(epoch_lock(epoch));
    shared_store(&epoch->shared->backup_owner, epoch->member->owner);
    hail_journal_mode mode = epoch_journal_mode(epoch);
    int result = mode == HAIL_JOURNAL_NOBEFORE ? back_up_without_images(&backup, path)
                 : mode == HAIL_JOURNAL_OFF    ? make_file(&backup, path, copy_with_gate_closed)
                                               : make_file(&backup, path, copy_beside_writers);
    shared_store(&epoch->shared->backup_owner, 0);
    return epoch_unlock(epoch, result);
}
