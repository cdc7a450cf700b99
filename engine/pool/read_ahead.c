#include "engine/pool/read_ahead.h"

#include "engine/pool/pool.h"

enum {
    SLOW_MISS_NS = 50000, /* far longer than the page cache takes */
    MISSES_TO_FORGET = 8,
};

static void announce(hail_db *db, uint32_t number)
{
    if (number != 0)
        SYSTEM(db, will_read, db->data.descriptor, block_offset(db->block_bytes, number),
               db->block_bytes);
}

void read_ahead_of_eviction(hail_db *db, uint32_t set_index, const struct frame *victim,
                            uint32_t wanted)
{
    const hail_options *settings = &db->region->settings;
    if (db->read_ahead.misses_left == 0 || settings->direct || db->system->will_read == NULL)
        return;
    announce(db, wanted);
    if (settings->full_block_writes)
        return;
    announce(db, atomic_load(&victim->block));
    const struct frame *next = pool_future_victim(db, set_index, 0);
    if (next != NULL && next != victim && frame_is_dirty(next))
        announce(db, atomic_load(&next->block));
}

void read_ahead_note_miss(hail_db *db)
{
    struct read_ahead *state = &db->read_ahead;
    uint64_t io_ns = db->slot->counters.read_ns + db->slot->counters.database_write_ns;
    if (io_ns - state->io_ns > SLOW_MISS_NS)
        state->misses_left = MISSES_TO_FORGET;
    else if (state->misses_left > 0)
        state->misses_left--;
    state->io_ns = io_ns;
}
