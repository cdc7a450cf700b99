#include "engine/pool/view.h"

#include "engine/pool/cleaner.h"
#include "engine/pool/data_file.h"
#include "engine/pool/flush.h"
#include "engine/pool/read_ahead.h"
#include "engine/shared/patience.h"

static uint32_t set_index_of(const struct pool *pool, uint32_t number)
{
    return (number - HAIL_ROOT_BLOCK) % pool->set_count;
}

static struct frame *find(const struct pool *pool, uint32_t number)
{
    return find_in_set(pool, set_index_of(pool, number), number);
}

bool pool_try_view(struct pool *pool, uint32_t number, struct view *view)
{
    struct frame *frame = find(pool, number);
    return frame != NULL && pool_try_view_frame(pool, frame, view) &&
           shared_load(&frame->block) == number;
}

/* Views the block if the pool has it, waiting for whoever is loading or changing it. */
static inline int view_if_present(struct pool *pool, uint32_t number, struct view *view,
                                  bool *present)
{
    struct frame *frame = find(pool, number);
    *present = false;
    if (frame == NULL)
        return HAIL_OK;
    *view = (struct view){frame_block(pool, frame), frame, 0};
    __builtin_prefetch(view->block);
    TRY(latch_read(pool->member, &frame->latch, LATCH_FRAME, &view->version));
    *present = shared_load(&frame->block) == number;
    return HAIL_OK;
}

void pool_prefetch_set(const struct pool *pool, uint32_t number)
{
    __builtin_prefetch(&pool->shared->sets[set_index_of(pool, number)]);
}

const struct block *pool_prefetch_frame(const struct pool *pool, uint32_t number)
{
    const struct frame *frame = find(pool, number);
    if (frame == NULL)
        return NULL;
    __builtin_prefetch(frame);
    return frame_block(pool, frame);
}

/* ---- A writer's miss ---- */

/* With every frame busy, waiting on each in turn also frees those of owners that have died. */
static int wait_for_set(struct pool *pool, uint32_t set_index)
{
    uint64_t version = 0;
    for (size_t way = 0; way < POOL_WAYS; way++) {
        struct frame *frame = frames_of_set(pool, set_index) + way;
        TRY(latch_read(pool->member, &frame->latch, LATCH_FRAME, &version));
        TRY(latch_read(pool->member, &frame->write_latch, LATCH_FRAME_WRITE, &version));
    }
    return HAIL_RETRY;
}

/* A load that failed or died has left its frame listed and empty, and that one must be reused. */
static bool may_give(const struct pool *pool, const struct frame *frame, uint32_t number)
{
    const struct frame *listed = find(pool, number);
    return (listed == NULL || listed == frame) && shared_load(&frame->block) != number;
}

/* Gives a clean frame to block `number`, latched and empty. HAIL_RETRY. */
static int take_frame(struct pool *pool, uint32_t number, bool to_read, struct view *view)
{
    struct member *member = pool->member;
    uint32_t set_index = set_index_of(pool, number);
    struct frame *frame = find_in_set(pool, set_index, number);
    if (frame == NULL && (frame = choose_victim(pool, set_index)) == NULL)
        return wait_for_set(pool, set_index);
    if (frame_is_dirty(frame) && shared_load(&frame->block) != number) {
        read_ahead_of_eviction(pool, set_index, frame, to_read ? number : 0);
        TRY(flush_frame(pool, frame, HAIL_FOR_EVICTION));
    }
    uint64_t version = 0;
    TRY(latch_read(member, &frame->latch, LATCH_FRAME, &version));

    /* The set's latch keeps two processes from giving one block two frames. */
    struct frame_set *set = &pool->shared->sets[set_index];
    TRY(latch_acquire(member, &set->latch, LATCH_TABLE));
    bool taken = may_give(pool, frame, number) && !frame_is_dirty(frame) &&
                 latch_upgrade(member, &frame->latch, LATCH_FRAME, version);
    if (taken) {
        CHECK(!frame_is_dirty(frame), "only a clean frame is reused");
        shared_store_release(&frame->block, 0);
        replace_in_set(pool, set_index, frame, number);
        shared_store_release(&set->blocks[frame - frames_of_set(pool, set_index)], number);
    }
    (void)latch_release(member, &set->latch, LATCH_TABLE);
    if (!taken)
        return HAIL_RETRY;

    COUNT(pool->os, buffers_allocated, 1);
    if (version == 0)
        pool_ask_for_huge_pages(pool, frame);
    cleaner_note_miss(pool, set_index);
    *view = (struct view){frame_block(pool, frame), frame, version};
    return HAIL_OK;
}

/* The number comes last: until then, a death leaves a frame that is simply empty. */
static void mark_loaded(struct frame *frame, uint32_t number, uint64_t stamp)
{
    shared_store_relaxed(&frame->stamp, stamp);
    shared_store_relaxed(&frame->clean_stamp, stamp);
    shared_store_relaxed(&frame->image_position, stamp);
    shared_store_release(&frame->block, number);
}

static int load(struct pool *pool, uint32_t number, enum heat heat, struct view *view)
{
    TRY(cleaner_stand_in(pool));
    TRY(take_frame(pool, number, true, view));
    int result = data_file_read(pool, number, view->block);
    if (result == HAIL_OK)
        mark_loaded(view->frame, number, view->block->stamp);
    view->version = latch_release(pool->member, &view->frame->latch, LATCH_FRAME);
    frame_warm(pool, view->frame, heat);
    read_ahead_note_miss(pool);
    NOTE(pool->os, NOTE_LOADED, number);
    return result;
}

int pool_claim(struct pool *pool, uint32_t number, struct view *view)
{
    for (unsigned attempts = 0;;) {
        /* Only a damaged tree can have sent somebody looking for this block already. */
        if (pool_try_view(pool, number, view))
            return FAIL(pool->os, HAIL_ECORRUPT, "block %u of %s is used twice", number,
                        pool->file.path);
        int result = take_frame(pool, number, false, view);
        if (result == HAIL_OK)
            mark_loaded(view->frame, number, 0);
        if (result != HAIL_RETRY)
            return result;
        TRY(member_check_running(pool->member));
        TRY(try_again(pool->os, &attempts));
    }
}

/* ---- A read-only handle's miss ---- */

/*
 * The file's copy is current and at rest for as long as the block is not in the pool. Nobody can
 * bring it in without the set's latch, so the set's version shows whether it stayed out.
 */
static int load_privately(struct pool *pool, uint32_t number, struct view *view)
{
    struct latch *set_latch = &pool->shared->sets[set_index_of(pool, number)].latch;
    uint64_t version = 0;
    bool present = false;
    TRY(latch_read(pool->member, set_latch, LATCH_TABLE, &version));
    TRY(view_if_present(pool, number, view, &present));
    if (present)
        return HAIL_RETRY;
    *view = (struct view){.block = pool->spare_block};
    int result = data_file_read(pool, number, view->block);
    TRY(member_check_running(pool->member));
    return latch_unchanged(set_latch, version) ? result : HAIL_RETRY;
}

/* With no session there is no pool. A writer changes the header before it changes any block. */
static int load_unshared(struct pool *pool, uint32_t number, struct view *view)
{
    *view = (struct view){.block = pool->spare_block};
    int result = data_file_read(pool, number, view->block);
    struct header header;
    TRY(header_read(pool->os, &pool->file, &header));
    if (header.sequence == pool->shared->header_sequence)
        return result;
    members_end_session(pool->member->shared);
    return HAIL_SESSION_ENDED;
}

/* ---- Views ---- */

int pool_view(struct pool *pool, uint32_t number, enum heat heat, struct view *view)
{
    if (number == 0 || number > pool_block_count(pool))
        return FAIL(pool->os, HAIL_ECORRUPT, "%s refers to block %u, which it does not have",
                    pool->file.path, number);
    if (pool->set_count == 0)
        return load_unshared(pool, number, view);

    for (unsigned attempts = 0;;) {
        bool present = false;
        TRY(view_if_present(pool, number, view, &present));
        if (present) {
            COUNT(pool->os, pool_hits, 1);
            frame_warm(pool, view->frame, heat);
            return HAIL_OK;
        }
        int result = pool->member->read_only ? load_privately(pool, number, view)
                                             : load(pool, number, heat, view);
        if (result != HAIL_RETRY)
            return result;
        TRY(member_check_running(pool->member));
        TRY(try_again(pool->os, &attempts));
    }
}

int pool_copy(struct pool *pool, uint32_t number, struct block *copy, struct view *view)
{
    for (unsigned attempts = 0;;) {
        TRY(pool_view(pool, number, HEAT_SCAN, view));
        memcpy(copy, view->block, pool->block_bytes);
        if (view_is_valid(view))
            return HAIL_OK;
        TRY(try_again(pool->os, &attempts));
    }
}
