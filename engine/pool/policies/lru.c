/*
 * Least recently used: the block that has gone longest without a use leaves. Every use writes to
 * the set, so all readers of the root contend for one cache line. That is why few databases use it.
 */
#include "engine/pool/policy.h"

static void note_replacement(struct ways ways, uint32_t way, uint32_t number)
{
    (void)number;
    mark_with_time(ways, way);
}

const struct eviction_policy lru_policy = {
    .note_use = mark_with_time, .rank = rank_by_time, .note_replacement = note_replacement};
