/* First in, first out: the block that has been in the pool longest leaves, used or not. */
#include "engine/pool/policy.h"

static void note_replacement(struct ways ways, uint32_t way, uint32_t number)
{
    (void)number;
    mark_with_time(ways, way);
}

const struct eviction_policy fifo_policy = {.rank = rank_by_time,
                                            .note_replacement = note_replacement};
