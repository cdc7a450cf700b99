#include "engine/pool/data_file.h"

#include "engine/format/node.h"

#define MAX_BLOCK_COUNT (UINT32_MAX - 1)

enum {
    RESERVE_BLOCKS = 8,
    MIN_GROWTH_BLOCKS = 2 * RESERVE_BLOCKS,
    MAX_GROWTH_BYTES = 64 << 20
};

int data_file_open(struct pool *pool)
{
    const struct pool_settings *settings = &pool->shared->settings;
    const struct file *known = pool->member->file;
    const struct hail_file_status *status = &pool->file.status;
    struct os *os = pool->os;
    const char *path = known->path;
    TRY(file_open(os, &pool->file, path, known->flags | (settings->direct ? HAIL_OPEN_DIRECT : 0)));
    if (status->device != known->status.device || status->inode != known->status.inode)
        return FAIL(os, HAIL_EBUSY, "%s was replaced while it was open", path);

    if (settings->direct && status->direct_alignment_bytes == 0)
        return FAIL(os, HAIL_EUNSUPPORTED, "the filesystem of %s has no direct I/O", path);
    if (settings->direct && pool->block_bytes % status->direct_alignment_bytes != 0)
        return FAIL(os, HAIL_EUNSUPPORTED, "direct I/O on %s needs blocks of at least %u bytes",
                    path, status->direct_alignment_bytes);
    if (settings->full_block_writes &&
        status->fs_block_bytes > min_u64(pool->block_bytes, HEADER_SPACING_BYTES))
        return FAIL(os, HAIL_EUNSUPPORTED,
                    "full block writes cannot cover the filesystem's blocks of %u bytes: %s has "
                    "blocks of %u, and the most is %d",
                    status->fs_block_bytes, path, pool->block_bytes, HEADER_SPACING_BYTES);
    return HAIL_OK;
}

/* Direct I/O takes far longer than anyone should spin, and a reader may not write to the region. */
static bool uses_turnstile(const struct pool *pool)
{
    return !pool->shared->settings.direct && !pool->member->read_only;
}

static void enter_file(struct pool *pool, enum passage passage)
{
    if (uses_turnstile(pool))
        turnstile_enter(&pool->shared->file_turnstile, passage);
}

static void leave_file(struct pool *pool)
{
    if (uses_turnstile(pool))
        turnstile_leave(&pool->shared->file_turnstile);
}

int data_file_write(struct pool *pool, struct hail_transfer *writes, uint32_t count,
                    hail_reason reason)
{
    enter_file(pool, TO_WRITE);
    int result = queue_write(&pool->queue, &pool->file, writes, count, reason);
    leave_file(pool);
    return member_stop_on(pool->member, result);
}

int data_file_read(struct pool *pool, uint32_t number, struct block *block)
{
    struct os *os = pool->os;
    const char *path = pool->file.path;
    const uint32_t block_bytes = pool->block_bytes;
    struct block *packed = (void *)pool->io_buffer;
    size_t got = 0;
    COUNT(os, pool_misses, 1);
    enter_file(pool, TO_READ);
    int result = file_read_at(os, &pool->file, packed, block_bytes,
                              block_offset(block_bytes, number), HAIL_FOR_MISS, &got);
    leave_file(pool);
    TRY(result);
    COUNT(os, blocks_read, 1);
    if (!block_is_sound(packed, number, block_bytes)) {
        if (got < block_bytes)
            return FAIL(os, HAIL_ETRUNCATED, "%s is truncated at block %u", path, number);
        return FAIL(os, HAIL_ECORRUPT, "block %u of %s is damaged: wrong checksum", number, path);
    }
    if (packed->stamp > journal_end(pool->journal))
        return FAIL(os, HAIL_ECORRUPT, "block %u of %s is newer than the journal's end", number,
                    path);
    block_unpack(block, packed, block_bytes);
    if (!node_is_well_formed((struct node *)block, block_bytes))
        return FAIL(os, HAIL_ECORRUPT, "block %u of %s is damaged: bad layout", number, path);
    return HAIL_OK;
}

uint64_t data_file_growth_blocks(const struct pool *pool)
{
    return min_u64(max_u64(pool->shared->allocated_blocks / 8, MIN_GROWTH_BLOCKS),
                   MAX_GROWTH_BYTES / pool->block_bytes);
}

static int grow(struct pool *pool, uint64_t more)
{
    uint64_t have = pool->shared->allocated_blocks;
    more = min_u64(more, MAX_BLOCK_COUNT - have);
    TRY(file_allocate(pool->os, &pool->file, database_bytes(pool->block_bytes, have),
                      more * pool->block_bytes));
    pool->shared->allocated_blocks = (uint32_t)(have + more);
    return HAIL_OK;
}

/* The file grows ahead of need, in few extents, so a full disk shows before any change. */
int data_file_make_room(struct pool *pool, enum urgency urgency)
{
    uint64_t used = pool_block_count(pool);
    uint64_t have = pool->shared->allocated_blocks;
    if (used == MAX_BLOCK_COUNT)
        return FAIL(pool->os, HAIL_ELIMIT, "%s has reached its limit of blocks", pool->file.path);
    if (have == MAX_BLOCK_COUNT || used + (urgency == CAN_FAIL ? RESERVE_BLOCKS : 0) < have)
        return HAIL_OK;
    uint64_t more = data_file_growth_blocks(pool);
    int result = grow(pool, more);
    while (result == HAIL_ENOSPC && urgency == MUST_SUCCEED && (more /= 2) > 0)
        result = grow(pool, more);
    return result;
}

/*
 * If a block could not be written back, Linux may say so only to this call. Its frame is long since
 * clean or reused, so it cannot be written again; and that is why a death here stops the database.
 */
int data_file_sync(struct pool *pool, hail_reason reason)
{
    member_raise(pool->member, SYNCING_DATABASE);
    int result = member_stop_on(pool->member, file_sync(pool->os, &pool->file, reason));
    member_lower(pool->member, SYNCING_DATABASE);
    NOTE(pool->os, NOTE_FILE_SYNCED, 0);
    return result;
}

int data_file_trim(struct pool *pool)
{
    pool->shared->allocated_blocks = pool_block_count(pool);
    return file_resize(pool->os, &pool->file,
                       database_bytes(pool->block_bytes, pool_block_count(pool)));
}
