#include "engine/pool/cleaner.h"

#include "engine/pool/eviction.h"
#include "engine/pool/flush.h"

enum {
    LIST_ENTRIES = 8 * QUEUE_DEPTH
};

/* Enough to fill the queue, but so few that a set seldom has several misses meanwhile. */
static uint32_t misses_per_round(const struct pool *pool)
{
    return (uint32_t)min_u64(QUEUE_DEPTH, pool->set_count / 8 + 1);
}

void cleaner_wake(struct pool *pool)
{
    SYSTEM(pool->os, wake_all, &pool->shared->cleaner.requests);
}

void cleaner_note_miss(struct pool *pool, uint32_t set_index)
{
    if (!pool->shared->settings.async_io || !set_is_full(pool, set_index))
        return;
    shared_or(&pool->sets_to_clean[set_index / 64], UINT64_C(1) << set_index % 64);
    if (shared_add(&pool->shared->cleaner.requests, 1) + 1 == misses_per_round(pool))
        cleaner_wake(pool);
}

bool cleaner_take_job(struct pool *pool, uint64_t patience_ns)
{
    struct cleaner *cleaner = &pool->shared->cleaner;
    if (!pool->shared->settings.async_io)
        return false;
    uint32_t owner = shared_load(&cleaner->owner);
    uint64_t now = now_ns(pool->os);
    if (owner != pool->member->owner &&
        ((owner != 0 && now < shared_load(&cleaner->seen_ns) + patience_ns) ||
         !shared_replace(&cleaner->owner, &owner, pool->member->owner)))
        return false;
    shared_store(&cleaner->seen_ns, now);
    return true;
}

/* A frame with much heat is in use, and would be dirty again before its turn came. */
static void list_victims(const struct pool *pool, uint32_t set_index, uint64_t *list,
                         uint32_t *count)
{
    struct frame *victims[CLEAN_AHEAD];
    size_t found = next_victims(pool, set_index, victims, CLEAN_AHEAD);
    for (size_t i = 0; i < found && shared_load_relaxed(&victims[i]->heat) < HEAT_NEWCOMER; i++)
        flush_list_if_dirty(pool, victims[i], list, count);
}

static int write_list(struct pool *pool, uint64_t *list, uint32_t count)
{
    flush_sort_list(list, count);
    return flush_ahead(pool, list, count);
}

static int clean_marked_sets(struct pool *pool)
{
    uint64_t list[LIST_ENTRIES];
    uint32_t count = 0;
    shared_store(&pool->shared->cleaner.requests, 0);
    for (uint32_t word = 0; word < set_bitmap_words(pool->set_count); word++) {
        if (shared_load_relaxed(&pool->sets_to_clean[word]) == 0)
            continue;
        for (uint64_t marks = shared_exchange(&pool->sets_to_clean[word], 0); marks != 0;
             marks &= marks - 1)
            list_victims(pool, 64 * word + (uint32_t)__builtin_ctzll(marks), list, &count);
        if (count + 64 * CLEAN_AHEAD > LIST_ENTRIES) {
            TRY(write_list(pool, list, count));
            count = 0;
        }
    }
    return write_list(pool, list, count);
}

int cleaner_await_and_clean(struct pool *pool, uint64_t timeout_ns)
{
    shared_u32 *requests = &pool->shared->cleaner.requests;
    uint32_t seen = shared_load(requests);
    if (seen < misses_per_round(pool))
        SYSTEM(pool->os, wait, requests, seen, timeout_ns);
    return shared_load(requests) > 0 ? clean_marked_sets(pool) : HAIL_OK;
}

int cleaner_stand_in(struct pool *pool)
{
    bool is_due = !pool->has_helper &&
                  shared_load_relaxed(&pool->shared->cleaner.requests) >= misses_per_round(pool);
    return is_due ? clean_marked_sets(pool) : HAIL_OK;
}
