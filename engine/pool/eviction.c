#include "engine/pool/eviction.h"

#define POLICY_ROW(constant, name) [constant] = &name##_policy,
static const struct eviction_policy *const policies[] = {HAIL_EVICTIONS(POLICY_ROW)};

int eviction_attach(struct pool *pool)
{
    hail_eviction chosen = pool->shared->settings.eviction;
    if ((unsigned)chosen >= HAIL_EVICTION_COUNT)
        return FAIL(pool->os, HAIL_EVERSION, "%s is open with an eviction policy that we lack",
                    pool->member->file->path);
    pool->policy = policies[chosen];
    if (pool->policy->rank == NULL || pool->policy->note_replacement == NULL)
        return FAIL(pool->os, HAIL_EINVAL, "the eviction policy lacks rank or note_replacement");
    pool->reports_uses = !pool->member->read_only &&
                         (pool->policy->note_use != NULL || pool->os->system->note != NULL);
    return HAIL_OK;
}

static struct ways ways_of(const struct pool *pool, uint32_t set_index)
{
    return (struct ways){pool, &pool->shared->sets[set_index], frames_of_set(pool, set_index)};
}

void report_use(const struct pool *pool, const struct frame *frame)
{
    uint32_t index = (uint32_t)(frame - pool->frames);
    if (pool->policy->note_use != NULL)
        pool->policy->note_use(ways_of(pool, index / POOL_WAYS), index % POOL_WAYS);
    NOTE(pool->os, NOTE_USED, shared_load_relaxed(&frame->block));
}

static bool is_busy(const struct pool *pool, const struct frame *frame)
{
    for (unsigned i = 0; i < pool->kept_count; i++) {
        if (pool->kept[i] == frame)
            return true;
    }
    return latch_word_is_held(latch_peek(&frame->latch) | latch_peek(&frame->write_latch));
}

size_t next_victims(const struct pool *pool, uint32_t set_index, struct frame **victims,
                    size_t count)
{
    struct frame *frames = frames_of_set(pool, set_index);
    prefetch_bytes(frames, POOL_WAYS * sizeof *frames);
    uint32_t ranked[POOL_WAYS] = {0};
    pool->policy->rank(ways_of(pool, set_index), ranked);
    uint64_t claims[POOL_WAYS];
    for (size_t way = 0; way < POOL_WAYS; way++)
        claims[way] = (uint64_t)ranked[way] * POOL_WAYS + way;

    size_t found = 0;
    for (size_t tried = 0; tried < POOL_WAYS && found < count; tried++) {
        uint64_t least = UINT64_MAX;
        for (size_t way = 0; way < POOL_WAYS; way++)
            least = claims[way] < least ? claims[way] : least;
        claims[least % POOL_WAYS] = UINT64_MAX;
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

void replace_in_set(struct pool *pool, uint32_t set_index, struct frame *frame, uint32_t number)
{
    struct ways ways = ways_of(pool, set_index);
    pool->policy->note_replacement(ways, (uint32_t)(frame - ways.frames), number);
    for (size_t way = 0; way < POOL_WAYS; way++) {
        uint32_t heat = shared_load_relaxed(&ways.frames[way].heat);
        if (heat > 0)
            shared_store_relaxed(&ways.frames[way].heat, heat - 1);
    }
    shared_store_relaxed(&frame->heat, HEAT_NEWCOMER);
}
