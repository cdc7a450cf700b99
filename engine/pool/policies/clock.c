/*
 * Clock, a cheap likeness of LRU. A use marks the frame. A hand goes round the set, taking the mark
 * from each frame that it passes, and stops at the first that has none. The counter is the hand.
 */
#include "engine/pool/policy.h"

static uint32_t steps_from_hand(struct ways ways, uint32_t way)
{
    return (way - shared_load_relaxed(&ways.set->counter)) % POOL_WAYS;
}

static void note_use(struct ways ways, uint32_t way)
{
    if (mark_of(ways, way) == 0)
        set_mark(ways, way, 1);
}

/* How far the hand would have to go: a marked frame falls only in the second round. */
static void rank(struct ways ways, uint32_t claims[POOL_WAYS])
{
    for (uint32_t way = 0; way < POOL_WAYS; way++)
        claims[way] = mark_of(ways, way) * POOL_WAYS + steps_from_hand(ways, way);
}

static void note_replacement(struct ways ways, uint32_t way, uint32_t number)
{
    (void)number;
    uint32_t travelled = mark_of(ways, way) * POOL_WAYS + steps_from_hand(ways, way);
    for (uint32_t other = 0; other < POOL_WAYS; other++) {
        if (steps_from_hand(ways, other) < travelled)
            set_mark(ways, other, 0);
    }
    shared_store_relaxed(&ways.set->counter, way + 1);
}

const struct eviction_policy clock_policy = {note_use, rank, note_replacement};
