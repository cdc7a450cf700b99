/* Heat and uses are only advice. If two processes race for them, a worse victim is chosen. */
#include "engine/pool/eviction.h"

enum {
    MISSES_PER_HALVING = 8 * POOL_WAYS,
    MAX_USES = UINT8_MAX
};

static bool is_busy(const struct pool *pool, const struct frame *frame)
{
    for (unsigned i = 0; i < pool->kept_count; i++) {
        if (pool->kept[i] == frame)
            return true;
    }
    return latch_word_is_held(latch_peek(&frame->latch) | latch_peek(&frame->write_latch));
}

/* Heat counts most. Next, that evicting it would wait for a sync of the journal. Then uses. */
static uint32_t claim_to_stay(const struct pool *pool, const struct frame *frame)
{
    bool must_wait = !journal_is_durable(pool->journal, shared_load_relaxed(&frame->stamp));
    return (2 * shared_load_relaxed(&frame->heat) + must_wait) * (MAX_USES + 1) +
           shared_load_relaxed(&frame->uses);
}

size_t next_victims(const struct pool *pool, uint32_t set_index, struct frame **victims,
                    size_t count)
{
    struct frame *frames = frames_of_set(pool, set_index);
    prefetch_bytes(frames, POOL_WAYS * sizeof *frames);
    uint32_t claims[POOL_WAYS];
    for (size_t way = 0; way < POOL_WAYS; way++)
        claims[way] = claim_to_stay(pool, &frames[way]) * POOL_WAYS + (uint32_t)way;

    size_t found = 0;
    for (size_t tried = 0; tried < POOL_WAYS && found < count; tried++) {
        uint32_t least = UINT32_MAX;
        for (size_t way = 0; way < POOL_WAYS; way++)
            least = claims[way] < least ? claims[way] : least;
        claims[least % POOL_WAYS] = UINT32_MAX;
        if (!is_busy(pool, &frames[least % POOL_WAYS]))
            victims[found++] = &frames[least % POOL_WAYS];
    }
    return found;
}

struct frame *choose_victim(const struct pool *pool, uint32_t set_index)
{
    struct frame *victims[CLEAN_AHEAD] = {find_in_set(pool, set_index, 0)};
    if (victims[0] != NULL)
        return victims[0];
    size_t count =
        next_victims(pool, set_index, victims, pool->shared->settings.async_io ? CLEAN_AHEAD : 1);
    for (size_t i = 0; i < count; i++) {
        if (!frame_is_dirty(victims[i]) && shared_load_relaxed(&victims[i]->heat) == 0)
            return victims[i];
    }
    return victims[0];
}

static void cool(struct frame *frame)
{
    uint32_t heat = shared_load_relaxed(&frame->heat);
    if (heat >= HEAT_LEAF)
        shared_store_relaxed(&frame->uses,
                             min_u64(shared_load_relaxed(&frame->uses) + 1, MAX_USES));
    if (heat > 0)
        shared_store_relaxed(&frame->heat, heat - 1);
}

static void halve_uses(struct frame_set *set, struct frame *frames)
{
    for (size_t way = 0; way < POOL_WAYS; way++)
        shared_store_relaxed(&frames[way].uses, shared_load_relaxed(&frames[way].uses) / 2);
    for (size_t i = 0; i < GHOSTS_PER_SET; i++)
        set->ghosts[i] /= 2;
}

/* In a large database several blocks share a ghost, which is that of the last to leave. */
static uint8_t *ghost_of(const struct pool *pool, struct frame_set *set, uint32_t number)
{
    return &set->ghosts[number / pool->set_count % GHOSTS_PER_SET];
}

void note_replacement(struct pool *pool, uint32_t set_index, struct frame *frame, uint32_t number)
{
    struct frame_set *set = &pool->shared->sets[set_index];
    struct frame *frames = frames_of_set(pool, set_index);
    for (size_t way = 0; way < POOL_WAYS; way++)
        cool(&frames[way]);
    if (++set->misses % MISSES_PER_HALVING == 0)
        halve_uses(set, frames);

    uint8_t returning = *ghost_of(pool, set, number);
    uint32_t leaving = shared_load_relaxed(&set->blocks[frame - frames]);
    *ghost_of(pool, set, leaving) = (uint8_t)shared_load_relaxed(&frame->uses);
    shared_store_relaxed(&frame->uses, returning);
    shared_store_relaxed(&frame->heat, HEAT_NEWCOMER);
}
