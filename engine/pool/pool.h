/*
 * The shared buffer pool. It is set-associative, like a processor's cache: a block's number
 * picks a set of sixteen frames, so finding a block reads one cache line, and eviction is a small
 * clock within the set. There is no global list or lock.
 *
 * Nothing is pinned. A reader gets a view, and validates it when it has finished: eviction
 * advances the frame's version just as a change does.
 *
 * Rules:
 *   1. Never wait for a frame, or ask the pool for one, while holding a frame's latch. Collect
 *      views first, then try to latch them all; so frame latches need no order.
 *   2. A block is written only after the journal is durable up to its stamp.
 *   3. A frame is given to another block only while it is clean.
 */
#ifndef HAIL_POOL_H
#define HAIL_POOL_H

#include "engine/handle.h"
#include "engine/pool/block.h"

/* An optimistic look at one block. */
struct view {
    struct block *block;
    struct frame *frame; /* NULL for a read-only handle's private copy, valid until its next miss */
    uint64_t version;
};

/* How much a use counts against eviction. Scans count for nothing, and cannot flush the pool. */
enum heat {
    HEAT_SCAN = 0,
    HEAT_LEAF = 1,
    HEAT_INNER = 3
};

/* Memory holds every set's first way, then every second: a growing database fills it in order. */
static inline struct block *frame_block(const hail_db *db, const struct frame *frame)
{
    size_t index = (size_t)(frame - db->arrays.frames);
    size_t place = index % POOL_WAYS * db->region->set_count + index / POOL_WAYS;
    return (void *)(db->arrays.blocks + place * frame_stride_bytes(db->block_bytes));
}

static inline bool frame_is_dirty(const struct frame *frame)
{
    return atomic_load(&frame->stamp) != atomic_load(&frame->clean_stamp);
}

static inline bool view_is_valid(const struct view *view)
{
    return view->frame == NULL || latch_unchanged(&view->frame->latch, view->version);
}

/* Latches the frame if the view is still valid. */
static inline bool view_try_latch(hail_db *db, const struct view *view)
{
    return latch_upgrade(&view->frame->latch, view->version, db->owner);
}

/* A hot frame is not written to again, so its readers share its cache line in peace. */
static inline void frame_warm(const hail_db *db, struct frame *frame, enum heat heat)
{
    if (atomic_load_explicit(&frame->heat, memory_order_relaxed) < heat && !db->read_only)
        atomic_store_explicit(&frame->heat, (uint8_t)heat, memory_order_relaxed);
}

/* Views a block, reading it from the file if need be. HAIL_RETRY as region_check_running(). */
int pool_view(hail_db *db, uint32_t number, enum heat heat, struct view *view);

/* Views a block only if that takes no waiting and no I/O. */
bool pool_try_view(hail_db *db, uint32_t number, struct view *view);

/*
 * A view waits for memory three times in a row: for the set, the frame and the block. Whoever knows
 * the number early can ask for each ahead. The block, NULL if absent, is only good for prefetching.
 */
void pool_prefetch_set(const hail_db *db, uint32_t number);
const struct block *pool_prefetch_frame(const hail_db *db, uint32_t number);

/* Copies a block as it was at one moment into `copy`. `view` says which moment. */
int pool_copy(hail_db *db, uint32_t number, struct block *copy, struct view *view);

/* A latched frame for a block that the file does not have yet. */
int pool_claim(hail_db *db, uint32_t number, struct view *view);

/* The frame that the set's clock would take after `skip` others, or NULL. */
struct frame *pool_future_victim(const hail_db *db, uint32_t set_index, uint32_t skip);

/* Latches every view, or none. */
bool views_try_latch(hail_db *db, const struct view *views, size_t count);
void views_release(hail_db *db, const struct view *views, size_t count);

#endif
