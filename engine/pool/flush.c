#include "engine/pool/flush.h"

#include "engine/journal/buffer.h"

enum {
    MAX_RUN_BLOCKS = 64
};

/* Neighbouring blocks that go out in one write. We hold the write latch of each frame. */
struct run {
    struct frame *frames[MAX_RUN_BLOCKS];
    uint32_t count;
};

static bool writes_whole_blocks(const hail_db *db)
{
    return db->region->settings.full_block_writes || db->region->settings.direct;
}

static struct block *copy_in_run(const hail_db *db, size_t index)
{
    return (void *)(db->write_buffer + index * db->block_bytes);
}

/*
 * Adds a frame whose write latch we hold to the run, if it is dirty and holds block `number` (0
 * for any). Otherwise it releases the latch.
 */
static int add_to_run(hail_db *db, struct run *run, struct frame *frame, uint32_t number)
{
    uint64_t version = 0;
    bool wanted = false;
    int result = HAIL_OK;
    do {
        result = latch_read(db, &frame->latch, &version);
        wanted = result == HAIL_OK && frame_is_dirty(frame) &&
                 (number == 0 || atomic_load(&frame->block) == number);
        if (wanted)
            block_pack(copy_in_run(db, run->count), frame_block(db, frame), db->block_bytes);
    } while (result == HAIL_OK && !latch_unchanged(&frame->latch, version));

    if (wanted)
        run->frames[run->count++] = frame;
    else
        latch_release(db, &frame->write_latch);
    return result;
}

static void count_written(hail_db *db, uint32_t blocks, hail_reason reason)
{
    COUNT(db, blocks_written, blocks);
    if (reason == HAIL_FOR_EPOCH)
        COUNT(db, blocks_written_by_epoch, blocks);
    else if (reason == HAIL_FOR_BACKGROUND)
        COUNT(db, blocks_written_by_background, blocks);
    else
        COUNT(db, blocks_written_by_client, blocks);
}

static int write_run(hail_db *db, const struct run *run, hail_reason reason)
{
    uint64_t newest_stamp = 0;
    size_t size = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        struct block *copy = copy_in_run(db, i);
        block_seal(copy);
        newest_stamp = max_u64(newest_stamp, copy->stamp);
        size_t used = block_used_bytes(copy);
        size_t written = writes_whole_blocks(db) ? db->block_bytes : used;
        memset((uint8_t *)copy + used, 0, written - used);
        size += written;
    }

    /* The write-ahead rule. */
    TRY(journal_make_durable(db, newest_stamp, HAIL_FOR_WRITE_AHEAD));
    TRY(region_check_running(db));
    uint64_t offset = block_offset(db->block_bytes, copy_in_run(db, 0)->number);
    TRY(region_stop_on(db, file_write(db, &db->data, db->write_buffer, size, offset, reason)));

    for (uint32_t i = 0; i < run->count; i++)
        atomic_store(&run->frames[i]->clean_stamp, copy_in_run(db, i)->stamp);
    count_written(db, run->count, reason);
    return HAIL_OK;
}

static int finish_run(hail_db *db, const struct run *run, hail_reason reason, int result)
{
    if (result == HAIL_OK && run->count > 0)
        result = write_run(db, run, reason);
    for (uint32_t i = 0; i < run->count; i++)
        latch_release(db, &run->frames[i]->write_latch);
    return result;
}

int flush_frame(hail_db *db, struct frame *frame, hail_reason reason)
{
    struct run run;
    run.count = 0;
    TRY(latch_acquire(db, &frame->write_latch));
    int result = add_to_run(db, &run, frame, 0);
    return finish_run(db, &run, reason, result);
}

int flush_listed(hail_db *db, const uint64_t *list, uint32_t count, uint64_t position,
                 uint32_t *done)
{
    uint32_t first = (uint32_t)(list[0] >> 32);
    uint64_t limit = writes_whole_blocks(db) ? WRITE_BUFFER_BYTES / db->block_bytes : 1;
    limit = min_u64(min_u64(limit, MAX_RUN_BLOCKS), count);

    struct run run;
    run.count = 0;
    int result = HAIL_OK;
    uint32_t seen = 0;
    while (result == HAIL_OK && seen == run.count && seen < limit &&
           list[seen] >> 32 == (uint64_t)first + seen) {
        struct frame *frame = &db->arrays.frames[(uint32_t)list[seen]];
        uint32_t number = first + seen++;
        if (atomic_load(&frame->clean_stamp) > position)
            break; /* somebody else has written it since the epoch began */
        result = latch_acquire(db, &frame->write_latch);
        if (result == HAIL_OK)
            result = add_to_run(db, &run, frame, number);
    }
    TRY(finish_run(db, &run, HAIL_FOR_EPOCH, result));
    *done += seen;
    return HAIL_OK;
}
