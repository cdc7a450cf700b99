/* Heat and the hand are only advice. If two processes race for them, a worse victim is chosen. */
#include "engine/pool/eviction.h"

static bool is_busy(const struct pool *pool, const struct frame *frame)
{
    for (unsigned i = 0; i < pool->kept_count; i++) {
        if (pool->kept[i] == frame)
            return true;
    }
    return latch_word_is_held(latch_peek(&frame->latch) | latch_peek(&frame->write_latch));
}

/*
 * A frame whose eviction would wait for a sync of the journal gets another lap. Only one: or the
 * few clean frames would be reused so fast that a change could never hold all its views at once.
 */
static bool try_spare(const struct pool *pool, struct frame *frame)
{
    uint64_t stamp = shared_load(&frame->stamp);
    return !journal_is_durable(pool->journal, stamp) &&
           shared_exchange(&frame->spared_stamp, stamp) != stamp;
}

struct frame *choose_victim(struct pool *pool, uint32_t set_index)
{
    struct frame *victim = find_in_set(pool, set_index, 0);
    struct frame_set *set = &pool->shared->sets[set_index];
    uint32_t hand = shared_load_relaxed(&set->hand);
    for (uint32_t step = 0; victim == NULL && step < (HEAT_INNER + 2) * POOL_WAYS; step++) {
        struct frame *frame = frames_of_set(pool, set_index) + hand++ % POOL_WAYS;
        uint32_t heat = shared_load_relaxed(&frame->heat);
        if (heat > 0)
            shared_store_relaxed(&frame->heat, heat - 1);
        else if (!is_busy(pool, frame) && !try_spare(pool, frame))
            victim = frame;
    }
    shared_store_relaxed(&set->hand, hand);
    return victim;
}

struct frame *future_victim(const struct pool *pool, uint32_t set_index, uint32_t skip)
{
    if (find_in_set(pool, set_index, 0) != NULL)
        return NULL; /* the set is not full yet */
    uint32_t hand = shared_load_relaxed(&pool->shared->sets[set_index].hand);
    for (uint32_t heat = 0; heat <= HEAT_LEAF; heat++) {
        for (uint32_t step = 0; step < POOL_WAYS; step++) {
            struct frame *frame = frames_of_set(pool, set_index) + (hand + step) % POOL_WAYS;
            if (shared_load_relaxed(&frame->heat) == heat && skip-- == 0)
                return frame;
        }
    }
    return NULL;
}
