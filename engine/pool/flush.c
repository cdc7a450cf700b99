#include "engine/pool/flush.h"

#include "engine/journal/commit.h"
#include "engine/shared/patience.h"

enum {
    MAX_RUN_BLOCKS = 64
};

/* Neighbouring blocks that go out in one write. We hold the write latch of each frame. */
struct run {
    struct frame *frames[MAX_RUN_BLOCKS];
    uint32_t count;
};

static bool writes_whole_blocks(const struct pool *pool)
{
    return pool->shared->settings.full_block_writes || pool->shared->settings.direct;
}

static struct block *copy_in_run(const struct pool *pool, size_t index)
{
    return (void *)(pool->io_buffer + index * pool->block_bytes);
}

/* Copies the frame as it was at one moment, if it is dirty and holds `number` (0 for any). */
static int copy_if_dirty(struct pool *pool, struct frame *frame, uint32_t number,
                         struct block *copy, bool *copied)
{
    for (unsigned attempts = 0;;) {
        uint64_t version = 0;
        TRY(latch_read(pool->member, &frame->latch, LATCH_FRAME, &version));
        *copied = frame_is_dirty(frame) && (number == 0 || shared_load(&frame->block) == number);
        if (*copied)
            block_pack(copy, frame_block(pool, frame), pool->block_bytes);
        if (latch_unchanged(&frame->latch, version))
            return HAIL_OK;
        TRY(try_again(pool->os, &attempts));
    }
}

/* The write latch keeps an older copy from landing in the file after a newer one. */
static int add_to_run(struct pool *pool, struct run *run, struct frame *frame, uint32_t number)
{
    TRY(latch_acquire(pool->member, &frame->write_latch, LATCH_FRAME_WRITE));
    bool copied = false;
    int result = copy_if_dirty(pool, frame, number, copy_in_run(pool, run->count), &copied);
    if (result == HAIL_OK && copied)
        run->frames[run->count++] = frame;
    else
        (void)latch_release(pool->member, &frame->write_latch, LATCH_FRAME_WRITE);
    return result;
}

/* Whether the block is as it was at the epoch, or has had its image journaled since. */
static bool can_be_undone(const struct pool *pool, const struct frame *frame, uint64_t stamp)
{
    uint64_t images_below = shared_load(&pool->shared->images_below);
    return stamp < images_below || shared_load(&frame->image_position) >= images_below;
}

static void count_written(struct pool *pool, uint32_t blocks, hail_reason reason)
{
    COUNT(pool->os, blocks_written, blocks);
    if (reason == HAIL_FOR_EPOCH)
        COUNT(pool->os, blocks_written_by_epoch, blocks);
    else if (reason == HAIL_FOR_BACKGROUND)
        COUNT(pool->os, blocks_written_by_background, blocks);
    else
        COUNT(pool->os, blocks_written_by_client, blocks);
}

static int write_run(struct pool *pool, const struct run *run, hail_reason reason)
{
    uint64_t newest_stamp = 0;
    size_t size = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        struct block *copy = copy_in_run(pool, i);
        block_seal(copy);
        newest_stamp = max_u64(newest_stamp, copy->stamp);
        size_t used = block_used_bytes(copy);
        size_t written = writes_whole_blocks(pool) ? pool->block_bytes : used;
        memset((uint8_t *)copy + used, 0, written - used);
        size += written;
    }

    /* THE WRITE-AHEAD RULE: first the records that explain these blocks, then the blocks. */
    TRY(journal_group_commit(pool->journal, newest_stamp, HAIL_FOR_WRITE_AHEAD));
    TRY(member_check_running(pool->member));
    CHECK(!pool->member->has_seen_stop, "failure is sticky");
    for (uint32_t i = 0; HAIL_CHECKED && i < run->count; i++) {
        CHECK(journal_is_durable(pool->journal, copy_in_run(pool, i)->stamp), "write ahead");
        CHECK(can_be_undone(pool, run->frames[i], copy_in_run(pool, i)->stamp), "image first");
    }
    uint64_t offset = block_offset(pool->block_bytes, copy_in_run(pool, 0)->number);
    TRY(member_stop_on(
        pool->member, file_write_at(pool->os, &pool->file, pool->io_buffer, size, offset, reason)));

    for (uint32_t i = 0; i < run->count; i++)
        shared_store(&run->frames[i]->clean_stamp, copy_in_run(pool, i)->stamp);
    count_written(pool, run->count, reason);
    return HAIL_OK;
}

static int finish_run(struct pool *pool, const struct run *run, hail_reason reason, int result)
{
    if (result == HAIL_OK && run->count > 0)
        result = write_run(pool, run, reason);
    for (uint32_t i = 0; i < run->count; i++)
        (void)latch_release(pool->member, &run->frames[i]->write_latch, LATCH_FRAME_WRITE);
    return result;
}

int flush_frame(struct pool *pool, struct frame *frame, hail_reason reason)
{
    struct run run;
    run.count = 0;
    int result = add_to_run(pool, &run, frame, 0);
    return finish_run(pool, &run, reason, result);
}

uint32_t flush_list_dirty(const struct pool *pool, uint64_t *list)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < pool_frame_count(pool); index++) {
        const struct frame *frame = &pool->frames[index];
        uint32_t block = shared_load(&frame->block);
        if (block != 0 && frame_is_dirty(frame))
            list[count++] = (uint64_t)block << 32 | index;
    }
    return count;
}

int flush_listed(struct pool *pool, const uint64_t *list, uint32_t count, uint64_t position,
                 uint32_t *done, uint32_t *written)
{
    uint32_t first = (uint32_t)(list[0] >> 32);
    uint64_t limit = writes_whole_blocks(pool) ? WRITE_BUFFER_BYTES / pool->block_bytes : 1;
    limit = min_u64(min_u64(limit, MAX_RUN_BLOCKS), count);

    struct run run;
    run.count = 0;
    int result = HAIL_OK;
    uint32_t seen = 0;
    while (result == HAIL_OK && seen == run.count && seen < limit &&
           list[seen] >> 32 == (uint64_t)first + seen) {
        struct frame *frame = &pool->frames[(uint32_t)list[seen]];
        uint32_t number = first + seen++;
        if (shared_load(&frame->clean_stamp) > position)
            break; /* somebody else has written it since the epoch began */
        result = add_to_run(pool, &run, frame, number);
    }
    TRY(finish_run(pool, &run, HAIL_FOR_EPOCH, result));
    *done += seen;
    *written += run.count;
    return HAIL_OK;
}
