#include "engine/pool/read_ahead.h"

#include "engine/pool/eviction.h"

enum {
    SLOW_MISS_NS = 50000, /* far longer than the page cache takes */
    MISSES_TO_FORGET = 8,
};

static void announce(struct pool *pool, uint32_t number)
{
    if (number != 0)
        SYSTEM(pool->os, will_read, pool->file.descriptor, block_offset(pool->block_bytes, number),
               pool->block_bytes);
}

void read_ahead_of_eviction(struct pool *pool, uint32_t set_index, const struct frame *victim,
                            uint32_t wanted)
{
    const struct pool_settings *settings = &pool->shared->settings;
    if (pool->read_ahead.misses_left == 0 || settings->direct ||
        pool->os->system->will_read == NULL)
        return;
    announce(pool, wanted);
    if (settings->full_block_writes)
        return;
    announce(pool, shared_load(&victim->block));
    struct frame *next[2];
    if (next_victims(pool, set_index, next, 2) == 2 && next[1] != victim && frame_is_dirty(next[1]))
        announce(pool, shared_load(&next[1]->block));
}

void read_ahead_note_miss(struct pool *pool)
{
    struct read_ahead *state = &pool->read_ahead;
    uint64_t io_ns = pool->os->counters->read_ns + pool->os->counters->database_write_ns;
    if (io_ns - state->io_ns > SLOW_MISS_NS)
        state->misses_left = MISSES_TO_FORGET;
    else if (state->misses_left > 0)
        state->misses_left--;
    state->io_ns = io_ns;
}
