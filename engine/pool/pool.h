/*
 * The buffer pool: the blocks of the database file that are in memory, shared by all processes.
 *
 *     TRY(pool_view(pool, number, heat, &view));             view.h: look at a block
 *     if (view_try_latch(pool, &view)) { ...change it... }   change.h
 *     TRY(flush_frame(pool, frame, reason));                 flush.h: write it back
 *
 * It is set-associative, like a processor's cache. A block's number picks a set of sixteen frames,
 * so finding a block reads one cache line, and eviction looks only at that set. There is no
 * global list or lock.
 *
 * Rules:
 *   1. Never wait for a frame, or ask the pool for one, while holding a frame's latch. Collect
 *      views first, then try to latch them all. As nobody waits, frame latches need no order.
 *   2. A block is written only after the journal is durable up to its stamp. Otherwise a crash
 *      could leave a change in the file that the journal can neither undo nor explain.
 *   3. A frame is given to another block only while it is clean. So a block that is not in the pool
 *      is current in the file, and a process that dies while it loads one has lost nothing.
 */
#ifndef HAIL_POOL_H
#define HAIL_POOL_H

#include "engine/format/block.h"
#include "engine/format/header.h"
#include "engine/journal/journal.h"
#include "engine/os/queue.h"
#include "engine/shared/turnstile.h"

enum {
    POOL_WAYS = 16,
    POOL_MAX_KEPT = 2,
    POLICY_MEMORY_BYTES = 8 * POOL_WAYS,
    WRITE_BUFFER_BYTES = 256 * 1024,
};

/* The pool's record of one block in memory. */
struct frame {
    _Alignas(CACHE_LINE_BYTES) struct latch latch; /* guards the block's bytes and identity */
    struct latch write_latch;                      /* held while a copy is on its way to the file */
    shared_u64 stamp;                              /* as in the block */
    shared_u64 clean_stamp;      /* of the block in the file; dirty while the two differ */
    shared_u64 image_position;   /* of its last before-image; kept only for assertions */
    shared_u32 block;            /* whose bytes it holds, whole; 0 if none */
    shared_u32 heat;             /* eviction.h's */
    shared_u32 mark;             /* the policy's */
    shared_u32 is_counted_dirty; /* in the pool's dirty_count */
};

/* A block can live only in the frames of one set. */
struct frame_set {
    /* Where each block is, or is being loaded. Only the frame says whether it has arrived. */
    _Alignas(CACHE_LINE_BYTES) shared_u32 blocks[POOL_WAYS];
    struct latch latch; /* held to change that list */
    shared_u32 counter; /* these two are the policy's, the second under that latch */
    uint8_t memory[POLICY_MEMORY_BYTES];
};

struct pool_settings {
    uint32_t block_bytes;
    uint32_t set_count; /* 0: there is no session, and a reader takes each block from the file */
    bool direct;
    bool full_block_writes;
    bool async_io;
    hail_eviction eviction;
    uint32_t background_max_blocks;
    uint64_t background_delay_ns;
    double background_multiplier;
};

/* Under the epoch latch. */
struct background {
    uint64_t last_round_ns;
    uint64_t buffers_allocated; /* as of the last round */
    double demand;              /* frames needed per round, smoothed */
    uint32_t next_set;
};

/* All of it is only advice: see cleaner.h. */
struct cleaner {
    shared_u32 requests; /* the cleaner sleeps on this */
    shared_u32 owner;    /* the helper that has the job */
    shared_u64 seen_ns;  /* when that last looked */
};

struct shared_pool {
    _Alignas(CACHE_LINE_BYTES) struct pool_settings settings;
    shared_u64 images_below;  /* a block with a lower stamp gets a before-image; 0 for none */
    uint64_t header_sequence; /* when the pool was made */

    _Alignas(CACHE_LINE_BYTES) struct latch size_latch;
    shared_u32 block_count;    /* the highest block number in use */
    uint32_t allocated_blocks; /* that the file has room for */

    /* Sums that would otherwise take a pass over all frames. */
    _Alignas(CACHE_LINE_BYTES) shared_u32 dirty_count;
    shared_u64 image_bytes; /* journaled in this session */

    _Alignas(CACHE_LINE_BYTES) struct turnstile file_turnstile;
    _Alignas(CACHE_LINE_BYTES) struct cleaner cleaner;
    _Alignas(CACHE_LINE_BYTES) struct background background;
    struct frame_set sets[]; /* then a bit for each, the frames, and their blocks */
};

struct read_ahead {
    uint64_t io_ns;       /* the handle's time in the database file's I/O, as of its last miss */
    uint32_t misses_left; /* for which it goes on announcing reads */
};

struct pool {
    struct os *os;
    struct member *member;
    struct journal *journal;
    struct shared_pool *shared;
    shared_u64 *sets_to_clean; /* a bit for each */
    struct frame *frames;
    uint8_t *blocks;
    uint32_t block_bytes; /* these two as in the settings, but nearer to hand */
    uint32_t set_count;

    const struct eviction_policy *policy;
    bool reports_uses; /* to the policy, or to a machine that is watching */

    unsigned changes; /* begun and not ended */
    unsigned kept_count;
    const struct frame *kept[POOL_MAX_KEPT];
    struct read_ahead read_ahead;
    bool has_helper;

    struct queue queue;
    uint8_t *io_buffer;        /* WRITE_BUFFER_BYTES, for blocks on their way in or out */
    struct block *spare_block; /* a writer's before-image, or a read-only handle's last miss */
    struct file file;          /* the database file, for its blocks: perhaps direct */
};

/* `options` is NULL for a pool of no frames. */
uint32_t pool_frames_for(const hail_options *options);
size_t pool_shared_bytes(const hail_options *options);

/* Makes an empty pool for the file that has this header, in zeroed memory. */
void pool_format(struct shared_pool *shared, const hail_options *options,
                 const struct header *header);

/* Opens the member's file again, for its blocks. Detach whatever this returns. */
int pool_attach(struct pool *pool, struct journal *journal, struct shared_pool *shared);

/* Gives the first failure, `result` included. */
int pool_detach(struct pool *pool, int result);

/* Fills in the pool's share of the figures "at this moment". */
void pool_report(const struct pool *pool, hail_statistics *statistics);

/* How often a frame has been given to a block in this session, by anyone. */
uint64_t pool_frames_allocated(const struct pool *pool);

/* Backs the pool with huge pages as it fills. For each frame's first use. */
void pool_ask_for_huge_pages(struct pool *pool, const struct frame *frame);

static inline uint32_t pool_frame_count(const struct pool *pool)
{
    return pool->set_count * POOL_WAYS;
}

static inline uint32_t pool_block_count(const struct pool *pool)
{
    return shared_load_acquire(&pool->shared->block_count);
}

/* Whether the database has more blocks than the pool has frames. */
static inline bool pool_is_outgrown(const struct pool *pool)
{
    return pool_block_count(pool) > pool_frame_count(pool);
}

/* At a stride of a power of two, the blocks' headers would all fight for a few cache sets. */
static inline size_t frame_stride_bytes(uint32_t block_bytes)
{
    return (size_t)block_bytes + CACHE_LINE_BYTES;
}

/* Memory holds every set's first way, then every second: a growing database fills it in order. */
static inline struct block *frame_block(const struct pool *pool, const struct frame *frame)
{
    size_t index = (size_t)(frame - pool->frames);
    size_t place = index % POOL_WAYS * pool->set_count + index / POOL_WAYS;
    return (void *)(pool->blocks + place * frame_stride_bytes(pool->block_bytes));
}

static inline bool frame_is_dirty(const struct frame *frame)
{
    return shared_load(&frame->block) != 0 &&
           shared_load(&frame->stamp) != shared_load(&frame->clean_stamp);
}

/*
 * After a change or a write. If the two race, the count is out by one until the frame's next
 * write, so it is for reports alone.
 */
static inline void frame_count_as(const struct pool *pool, struct frame *frame, bool dirty)
{
    if (shared_load_relaxed(&frame->is_counted_dirty) != dirty &&
        shared_exchange(&frame->is_counted_dirty, dirty) != dirty)
        shared_add(&pool->shared->dirty_count, dirty ? 1U : -1U);
}

static inline uint32_t set_bitmap_words(uint32_t set_count)
{
    return (set_count + 63) / 64;
}

static inline struct frame *frames_of_set(const struct pool *pool, uint32_t set_index)
{
    return &pool->frames[(size_t)set_index * POOL_WAYS];
}

/* The frame that the set lists for the block, or NULL. Block 0 finds one that was never used. */
static inline struct frame *find_in_set(const struct pool *pool, uint32_t set_index,
                                        uint32_t number)
{
    const shared_u32 *blocks = pool->shared->sets[set_index].blocks;
    uint32_t matches = 0;
    SHARED_STEP(); /* one for all sixteen loads, since only one can match */
    for (uint32_t way = 0; way < POOL_WAYS; way++)
        matches |=
            (uint32_t)(atomic_load_explicit(&blocks[way].raw, memory_order_relaxed) == number)
            << way;
    return matches != 0 ? frames_of_set(pool, set_index) + __builtin_ctz(matches) : NULL;
}

static inline bool set_is_full(const struct pool *pool, uint32_t set_index)
{
    return find_in_set(pool, set_index, 0) == NULL;
}

#endif
