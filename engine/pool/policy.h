/*
 * An eviction policy says which block of a full set should leave. To add one, write a file in
 * policies/ that defines NAME_policy, and give it a row in HAIL_EVICTIONS of hailstone.h.
 *
 * A policy has a word of its own in each frame, `mark`. In each set it has another, `counter`, and
 * the bytes of `memory`. All start as zero.
 *
 * It only advises. The pool asks it for an order, and takes the first frame in it that is free to
 * go, so there is no wrong answer. One that keeps evicting what an update is about to need ends in
 * an error from try_again(). And if two processes race for a mark, a worse victim is chosen.
 */
#ifndef HAIL_POLICY_H
#define HAIL_POLICY_H

#include "engine/pool/pool.h"

/* One set. A frame's place in it, from 0 to POOL_WAYS - 1, is its *way*. */
struct ways {
    const struct pool *pool;
    struct frame_set *set;
    struct frame *frames;
};

struct eviction_policy {
    /* Optional, since it costs a call: after each hit, and after the miss that loads a block. */
    void (*note_use)(struct ways ways, uint32_t way);

    /* Gives each way its claim to stay. The least goes first, and of equals the lower way. */
    void (*rank)(struct ways ways, uint32_t claims[POOL_WAYS]);

    /* With the set's latch: block `number` is about to take this way, which may be empty. */
    void (*note_replacement)(struct ways ways, uint32_t way, uint32_t number);
};

#define DECLARE_POLICY(constant, name) extern const struct eviction_policy name##_policy;
HAIL_EVICTIONS(DECLARE_POLICY)

static inline uint32_t mark_of(struct ways ways, uint32_t way)
{
    return shared_load_relaxed(&ways.frames[way].mark);
}

static inline void set_mark(struct ways ways, uint32_t way, uint32_t mark)
{
    shared_store_relaxed(&ways.frames[way].mark, mark);
}

/* For a policy that orders frames by time: the mark becomes "now", by the set's counter. */
static inline void mark_with_time(struct ways ways, uint32_t way)
{
    set_mark(ways, way, shared_add(&ways.set->counter, 1) + 1);
}

/* Its rank(): the oldest mark goes first, even after the counter has wrapped round. */
static inline void rank_by_time(struct ways ways, uint32_t claims[POOL_WAYS])
{
    for (uint32_t way = 0; way < POOL_WAYS; way++) {
        uint32_t mark = mark_of(ways, way);
        claims[way] = UINT32_MAX - (shared_load_relaxed(&ways.set->counter) - mark);
    }
}

#endif
