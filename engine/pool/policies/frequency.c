/*
 * The default: of the blocks that were not used just now, the one used least often leaves.
 *
 * A frame with heat is spared, which lets a burst of uses run its course. A miss that finds a
 * frame's heat full adds one to its *uses*, so a burst counts once. The mark holds them. Now and
 * then all uses are halved, so that the past fades.
 *
 * A newcomer has no uses, and would always lose. So a block that leaves has its uses remembered, as
 * a *ghost*, and gets them back if it returns.
 */
#include "engine/pool/eviction.h"

enum {
    MISSES_PER_HALVING = 8 * POOL_WAYS,
    MAX_USES = UINT8_MAX
};

/* Heat counts most. Next, that evicting it would wait for a sync of the journal. Then uses. */
static void rank(struct ways ways, uint32_t claims[POOL_WAYS])
{
    for (uint32_t way = 0; way < POOL_WAYS; way++) {
        const struct frame *frame = &ways.frames[way];
        bool must_wait =
            !journal_is_durable(ways.pool->journal, shared_load_relaxed(&frame->stamp));
        claims[way] = (2 * shared_load_relaxed(&frame->heat) + must_wait) * (MAX_USES + 1) +
                      mark_of(ways, way);
    }
}

static void halve_uses(struct ways ways)
{
    for (uint32_t way = 0; way < POOL_WAYS; way++)
        set_mark(ways, way, mark_of(ways, way) / 2);
    for (size_t i = 0; i < POLICY_MEMORY_BYTES; i++)
        ways.set->memory[i] /= 2;
}

/* In a large database several blocks share a ghost, which is that of the last to leave. */
static uint8_t *ghost_of(struct ways ways, uint32_t number)
{
    return &ways.set->memory[number / ways.pool->set_count % POLICY_MEMORY_BYTES];
}

static void note_replacement(struct ways ways, uint32_t way, uint32_t number)
{
    for (uint32_t other = 0; other < POOL_WAYS; other++) {
        if (shared_load_relaxed(&ways.frames[other].heat) >= HEAT_LEAF)
            set_mark(ways, other, (uint32_t)min_u64(mark_of(ways, other) + 1, MAX_USES));
    }
    uint32_t misses = shared_load_relaxed(&ways.set->counter) + 1;
    shared_store_relaxed(&ways.set->counter, misses);
    if (misses % MISSES_PER_HALVING == 0)
        halve_uses(ways);

    uint8_t returning = *ghost_of(ways, number);
    *ghost_of(ways, shared_load_relaxed(&ways.set->blocks[way])) = (uint8_t)mark_of(ways, way);
    set_mark(ways, way, returning);
}

const struct eviction_policy frequency_policy = {.rank = rank,
                                                 .note_replacement = note_replacement};
