/*
 * Looking at blocks. Nothing is pinned or locked:
 *
 *     do {
 *         TRY(pool_view(pool, number, heat, &view));
 *         ...read view.block, and believe none of it yet...
 *     } while (!view_is_valid(&view));
 *
 * Eviction advances a frame's version just as a change does, so the one check covers both.
 */
#ifndef HAIL_VIEW_H
#define HAIL_VIEW_H

#include "engine/pool/eviction.h"

struct view {
    struct block *block;
    struct frame *frame; /* NULL for a read-only handle's private copy, valid until its next miss */
    uint64_t version;
};

static inline bool view_is_valid(const struct view *view)
{
    return view->frame == NULL || latch_unchanged(&view->frame->latch, view->version);
}

/* Views a block, reading it from the file if need be. HAIL_SESSION_ENDED. */
int pool_view(struct pool *pool, uint32_t number, enum heat heat, struct view *view);

/* Views a block only if that takes no waiting and no I/O. */
bool pool_try_view(struct pool *pool, uint32_t number, struct view *view);

/* Views whichever block the frame holds. False if it is empty or busy. */
static inline bool pool_try_view_frame(struct pool *pool, struct frame *frame, struct view *view)
{
    *view = (struct view){frame_block(pool, frame), frame, latch_peek(&frame->latch)};
    return !latch_word_is_held(view->version) && shared_load_relaxed(&frame->block) != 0;
}

/* Copies a block as it was at one moment into `copy`. `view` says which moment. */
int pool_copy(struct pool *pool, uint32_t number, struct block *copy, struct view *view);

/* A latched frame for a block that the file does not have yet. The caller is inside a change. */
int pool_claim(struct pool *pool, uint32_t number, struct view *view);

/*
 * A view waits for memory three times in a row: for the set, the frame and the block. Whoever knows
 * the number early can ask for each ahead. The block, NULL if absent, is only good for prefetching.
 */
void pool_prefetch_set(const struct pool *pool, uint32_t number);
const struct block *pool_prefetch_frame(const struct pool *pool, uint32_t number);

#endif
