#include "engine/shared/slot.h"

#include "engine/handle.h"

#include <errno.h>

enum {
    ROUNDS_BETWEEN_LIVENESS_CHECKS = 16
};

static int is_locked(hail_db *db, uint64_t first_slot, uint64_t slots, bool *locked)
{
    int answer =
        SYSTEM(db, is_locked, db->control.descriptor, FIRST_SLOT_LOCK_BYTE + first_slot, slots);
    if (answer < 0)
        return fail_system(&db->error, answer, "test the locks of", db->control.path);
    *locked = answer != 0;
    return HAIL_OK;
}

static int occupy(hail_db *db, uint32_t index)
{
    struct region *region = db->region;
    struct slot *slot = &region->slots[index];
    if (atomic_load(&slot->changing))
        return file_unlock_after(db, &db->control, FIRST_SLOT_LOCK_BYTE + index,
                                 region_stop_for_death(db));

    uint32_t owner = (atomic_load(&slot->owner) - index + SLOT_COUNT) & LATCH_OWNER_MASK;
    if (owner < SLOT_COUNT || atomic_load(&slot->owner) == 0)
        owner = SLOT_COUNT; /* the first use, or the count has wrapped; 0 would mean nobody */
    db->owner = owner + index;
    db->slot = slot;
    atomic_store(&slot->reserved_from, NOTHING_RESERVED);
    atomic_store(&slot->owner, db->owner);
    if (index >= atomic_load(&region->slots_used))
        atomic_store(&region->slots_used, index + 1);
    return HAIL_OK;
}

int slot_take(hail_db *db)
{
    for (uint32_t index = 0; index < SLOT_COUNT; index++) {
        int result =
            SYSTEM(db, lock, db->control.descriptor, FIRST_SLOT_LOCK_BYTE + index, HAIL_LOCK_TRY);
        if (result == 0)
            return occupy(db, index);
        if (result != -EAGAIN)
            return fail_system(&db->error, result, "lock", db->control.path);
    }
    return FAIL(db, HAIL_ELIMIT, "%s already has its limit of %d handles", db->control.path,
                HAIL_MAX_HANDLES);
}

int slot_give_up(hail_db *db, int result)
{
    if (db->owner == 0)
        return result;
    uint64_t byte = FIRST_SLOT_LOCK_BYTE + db->owner % SLOT_COUNT;
    db->owner = 0;
    return file_unlock_after(db, &db->control, byte, result);
}

int slot_owner_is_alive(hail_db *db, uint32_t owner, bool *alive)
{
    *alive = owner == db->owner;
    if (*alive || atomic_load(&slot_of(db->region, owner)->owner) != owner)
        return HAIL_OK;
    return is_locked(db, owner % SLOT_COUNT, 1, alive);
}

int slot_others_exist(hail_db *db, bool *exist)
{
    return is_locked(db, 0, SLOT_COUNT, exist);
}

int slot_wait_for_change(hail_db *db, const struct slot *slot, unsigned *rounds)
{
    TRY(region_check_running(db));
    back_off(db, rounds);
    if (*rounds % ROUNDS_BETWEEN_LIVENESS_CHECKS != 0)
        return HAIL_OK;
    uint32_t owner = atomic_load(&slot->owner);
    bool alive = true;
    TRY(slot_owner_is_alive(db, owner, &alive));
    if (!alive && atomic_load(&slot->changing) && atomic_load(&slot->owner) == owner)
        return region_stop_for_death(db);
    return HAIL_OK;
}
