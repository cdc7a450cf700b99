/*
 * Choosing which block leaves the pool. A policy puts a set's frames in order (see policy.h), and
 * the first that nobody is using goes.
 *
 * Whatever the policy, a use gives a frame *heat*, and each miss in its set takes some away. So
 * heat tells the frames that are in use just now, at almost no cost to a reader.
 */
#ifndef HAIL_EVICTION_H
#define HAIL_EVICTION_H

#include "engine/pool/policy.h"

/* For how many misses a use is felt. A scan gives none, so by default it cannot flush the pool. */
enum heat {
    HEAT_SCAN = 0,
    HEAT_NEWCOMER = 2,
    HEAT_LEAF = 3,
    HEAT_INNER = 12
};

enum {
    CLEAN_AHEAD = 3 /* with async_io, so many of a set's next victims are kept clean */
};

int eviction_attach(struct pool *pool);
void report_use(const struct pool *pool, const struct frame *frame);

/* A hot frame is not written to again, so its readers share its cache line in peace. */
static inline void frame_warm(const struct pool *pool, struct frame *frame, enum heat heat)
{
    if (shared_load_relaxed(&frame->heat) < heat && !pool->member->read_only)
        shared_store_relaxed(&frame->heat, heat);
    if (pool->reports_uses)
        report_use(pool, frame);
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
void replace_in_set(struct pool *pool, uint32_t set_index, struct frame *frame, uint32_t number);

#endif
