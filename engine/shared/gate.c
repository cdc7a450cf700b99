#include "engine/shared/gate.h"

#include "engine/handle.h"

/*
 * A writer raises its flag and then looks at the gate; a closer takes the gate and then looks at
 * the flags. Both in sequentially consistent order, so at least one of them sees the other.
 */
int gate_enter(hail_db *db)
{
    struct latch *gate = &db->region->gate;
    for (;;) {
        atomic_store(&db->slot->changing, true);
        uint64_t word = atomic_load(&gate->word);
        if (!latch_word_is_held(word) || (word & LATCH_OWNER_MASK) == db->owner)
            return HAIL_OK;
        gate_leave(db);
        TRY(latch_wait(db, gate, word));
    }
}

void gate_leave(hail_db *db)
{
    atomic_store_explicit(&db->slot->changing, false, memory_order_release);
}

static int wait_for_writers_to_leave(hail_db *db)
{
    struct region *region = db->region;
    for (uint32_t index = 0; index < atomic_load(&region->slots_used); index++) {
        const struct slot *slot = &region->slots[index];
        for (unsigned rounds = 0; atomic_load(&slot->changing);)
            TRY(slot_wait_for_change(db, slot, &rounds));
    }
    return region_check_running(db); /* one of them may have left because it failed */
}

int gate_close(hail_db *db)
{
    TRY(latch_acquire(db, &db->region->gate));
    int result = wait_for_writers_to_leave(db);
    if (result != HAIL_OK)
        gate_open(db);
    return result;
}

void gate_open(hail_db *db)
{
    latch_release(db, &db->region->gate);
}
