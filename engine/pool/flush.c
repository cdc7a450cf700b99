#include "engine/pool/flush.h"

#include "engine/journal/commit.h"
#include "engine/pool/data_file.h"
#include "engine/shared/patience.h"

#include <stdlib.h>

/*
 * Blocks that go out together, in the order of their copies, after one wait for the journal. We
 * hold the write latch of each.
 */
struct bundle {
    struct frame *frames[QUEUE_DEPTH];
    uint32_t count;
};

static bool writes_whole_blocks(const struct pool *pool)
{
    return pool->shared->settings.full_block_writes || pool->shared->settings.direct;
}

static struct block *copy_in_bundle(const struct pool *pool, size_t index)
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

/* Comes with the frame's write latch, which keeps an older copy from landing after a newer one. */
static int add_to_bundle(struct pool *pool, struct bundle *bundle, struct frame *frame,
                         uint32_t number)
{
    bool copied = false;
    int result = copy_if_dirty(pool, frame, number, copy_in_bundle(pool, bundle->count), &copied);
    if (result == HAIL_OK && copied)
        bundle->frames[bundle->count++] = frame;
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

/* Seals the copies, and gives the number of writes. Whole blocks that are neighbours share one. */
static uint32_t plan_writes(struct pool *pool, const struct bundle *bundle,
                            struct hail_transfer *writes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < bundle->count; i++) {
        struct block *copy = copy_in_bundle(pool, i);
        block_seal(copy);
        size_t used = block_used_bytes(copy);
        size_t size = writes_whole_blocks(pool) ? pool->block_bytes : used;
        memset((uint8_t *)copy + used, 0, size - used);
        uint64_t offset = block_offset(pool->block_bytes, copy->number);
        if (count > 0 && writes[count - 1].offset + writes[count - 1].size == offset)
            writes[count - 1].size += size;
        else
            writes[count++] = (struct hail_transfer){.data = copy, .size = size, .offset = offset};
    }
    return count;
}

static int write_bundle(struct pool *pool, const struct bundle *bundle, hail_reason reason)
{
    struct hail_transfer writes[QUEUE_DEPTH];
    uint32_t write_count = plan_writes(pool, bundle, writes);
    uint64_t newest_stamp = 0;
    for (uint32_t i = 0; i < bundle->count; i++)
        newest_stamp = max_u64(newest_stamp, copy_in_bundle(pool, i)->stamp);

    /* THE WRITE-AHEAD RULE: first the records that explain these blocks, then the blocks. */
    TRY(journal_group_commit(pool->journal, newest_stamp, HAIL_FOR_WRITE_AHEAD));
    TRY(member_check_running(pool->member));
    CHECK(!pool->member->has_seen_stop, "failure is sticky");
    for (uint32_t i = 0; HAIL_CHECKED && i < bundle->count; i++) {
        CHECK(journal_is_durable(pool->journal, copy_in_bundle(pool, i)->stamp), "write ahead");
        CHECK(can_be_undone(pool, bundle->frames[i], copy_in_bundle(pool, i)->stamp),
              "image first");
    }
    TRY(data_file_write(pool, writes, write_count, reason));

    for (uint32_t i = 0; i < bundle->count; i++) {
        struct frame *frame = bundle->frames[i];
        shared_store(&frame->clean_stamp, copy_in_bundle(pool, i)->stamp);
        frame_count_as(pool, frame, frame_is_dirty(frame));
        NOTE(pool->os, NOTE_WRITTEN, copy_in_bundle(pool, i)->number);
    }
    count_written(pool, bundle->count, reason);
    return HAIL_OK;
}

static int finish_bundle(struct pool *pool, const struct bundle *bundle, hail_reason reason,
                         int result)
{
    if (result == HAIL_OK && bundle->count > 0)
        result = write_bundle(pool, bundle, reason);
    for (uint32_t i = 0; i < bundle->count; i++)
        (void)latch_release(pool->member, &bundle->frames[i]->write_latch, LATCH_FRAME_WRITE);
    return result;
}

int flush_frame(struct pool *pool, struct frame *frame, hail_reason reason)
{
    struct bundle bundle;
    bundle.count = 0;
    TRY(latch_acquire(pool->member, &frame->write_latch, LATCH_FRAME_WRITE));
    return finish_bundle(pool, &bundle, reason, add_to_bundle(pool, &bundle, frame, 0));
}

/* ---- Lists ---- */

static uint32_t listed_block(uint64_t entry)
{
    return (uint32_t)(entry >> 32);
}

static struct frame *listed_frame(const struct pool *pool, uint64_t entry)
{
    return &pool->frames[(uint32_t)entry];
}

void flush_list_if_dirty(const struct pool *pool, const struct frame *frame, uint64_t *list,
                         uint32_t *count)
{
    uint32_t block = shared_load(&frame->block);
    if (block != 0 && frame_is_dirty(frame))
        list[(*count)++] = (uint64_t)block << 32 | (uint64_t)(frame - pool->frames);
}

uint32_t flush_list_dirty(const struct pool *pool, uint64_t *list)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < pool_frame_count(pool); index++)
        flush_list_if_dirty(pool, &pool->frames[index], list, &count);
    return count;
}

static int compare_entries(const void *a, const void *b)
{
    return (load_u64(a) > load_u64(b)) - (load_u64(a) < load_u64(b));
}

void flush_sort_list(uint64_t *list, uint32_t count)
{
    qsort(list, count, sizeof *list, compare_entries);
}

static bool has_room(const struct pool *pool, const struct bundle *bundle)
{
    return bundle->count < min_u64(QUEUE_DEPTH, WRITE_BUFFER_BYTES / pool->block_bytes);
}

int flush_for_epoch(struct pool *pool, const uint64_t *list, uint32_t count, uint64_t position,
                    uint32_t *done, uint32_t *written)
{
    struct bundle bundle;
    bundle.count = 0;
    int result = HAIL_OK;
    uint32_t seen = 0;
    for (; result == HAIL_OK && seen < count && has_room(pool, &bundle); seen++) {
        struct frame *frame = listed_frame(pool, list[seen]);
        if (shared_load(&frame->clean_stamp) > position)
            continue; /* somebody else has written it since the epoch began */
        result = latch_acquire(pool->member, &frame->write_latch, LATCH_FRAME_WRITE);
        if (result == HAIL_OK)
            result = add_to_bundle(pool, &bundle, frame, listed_block(list[seen]));
    }
    TRY(finish_bundle(pool, &bundle, HAIL_FOR_EPOCH, result));
    *done += seen;
    *written += bundle.count;
    return HAIL_OK;
}

/* It only tries the write latches, so it may hold several without any order. */
int flush_ahead(struct pool *pool, const uint64_t *list, uint32_t count)
{
    for (uint32_t seen = 0; seen < count;) {
        struct bundle bundle;
        bundle.count = 0;
        int result = HAIL_OK;
        for (; result == HAIL_OK && seen < count && has_room(pool, &bundle); seen++) {
            struct frame *frame = listed_frame(pool, list[seen]);
            if (latch_try(pool->member, &frame->write_latch, LATCH_FRAME_WRITE))
                result = add_to_bundle(pool, &bundle, frame, listed_block(list[seen]));
        }
        TRY(finish_bundle(pool, &bundle, HAIL_FOR_BACKGROUND, result));
    }
    return HAIL_OK;
}
