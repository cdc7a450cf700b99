/*
 * Choosing which block leaves the pool: of those that were not used just now, the one used least
 * often.
 *
 * A use gives a frame *heat*, and each miss in its set takes some away. A frame with heat is
 * spared, which lets a burst of uses run its course. A miss that finds a frame's heat full also
 * adds one to its *uses*, so a burst counts once. Now and then all uses are halved, so that the
 * past fades.
 *
 * A newcomer has no uses, and would always lose. So a block that leaves has its uses remembered, as
 * a *ghost*, and gets them back if it returns.
 */
#ifndef HAIL_EVICTION_H
#define HAIL_EVICTION_H

#include "engine/pool/pool.h"

/* For how many misses a use spares a frame. Scans never count, and so cannot flush the pool. */
enum heat {
    HEAT_SCAN = 0,
    HEAT_NEWCOMER = 2,
    HEAT_LEAF = 3,
    HEAT_INNER = 12
};

enum {
    CLEAN_AHEAD = 3 /* with async_io, so many of a set's next victims are kept clean */
};

/* A hot frame is not written to again, so its readers share its cache line in peace. */
static inline void frame_warm(const struct pool *pool, struct frame *frame, enum heat heat)
{
    if (shared_load_relaxed(&frame->heat) < heat && !pool->member->read_only)
        shared_store_relaxed(&frame->heat, heat);
}

/*
 * A change of several blocks needs them all in the pool at once, and in a small pool the miss for
 * one could evict another, every time. So a handle can have its own misses spare a few frames.
 * Unlike a pin this binds nobody else, and so needs no undoing after a death.
 */
static inline void pool_keep(struct pool *pool, const struct frame *frame)
{
    CHECK(pool->kept_count < POOL_MAX_KEPT, "few frames are kept");
    pool->kept[pool->kept_count++] = frame;
}

static inline void pool_keep_none(struct pool *pool)
{
    pool->kept_count = 0;
}

/* The `count` frames that have least claim to stay, the next victim first. Fewer if some are busy.
 */
size_t next_victims(const struct pool *pool, uint32_t set_index, struct frame **victims,
                    size_t count);

/* An unused frame, or else the next victim. NULL if all are busy. */
struct frame *choose_victim(const struct pool *pool, uint32_t set_index);

/* With the set's latch, when `frame` is about to be listed for block `number`. */
void note_replacement(struct pool *pool, uint32_t set_index, struct frame *frame, uint32_t number);

#endif
