/* Choosing which block leaves the pool: a clock within each set. */
#ifndef HAIL_EVICTION_H
#define HAIL_EVICTION_H

#include "engine/pool/pool.h"

/* How much a use counts against eviction. Scans count for nothing, and cannot flush the pool. */
enum heat {
    HEAT_SCAN = 0,
    HEAT_LEAF = 1,
    HEAT_INNER = 3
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

/* An unused frame, or the first cold one, cooling the others. NULL if all are busy. */
struct frame *choose_victim(struct pool *pool, uint32_t set_index);

/* The frame that the set's clock would take after `skip` others, or NULL. */
struct frame *future_victim(const struct pool *pool, uint32_t set_index, uint32_t skip);

#endif
