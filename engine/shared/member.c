#include "engine/shared/member.h"

#include "engine/shared/patience.h"

#include <errno.h>

enum {
    ROUNDS_BETWEEN_LIVENESS_CHECKS = 16,
    HARMFUL_TO_DIE_IN = CHANGING | SYNCING_DATABASE,
};

void member_attach(struct member *member, struct os *os, struct shared_members *shared,
                   struct file *file, bool read_only)
{
    *member = (struct member){.os = os, .shared = shared, .file = file, .read_only = read_only};
}

/* ---- The stopped state ---- */

int member_stop_on(struct member *member, int result)
{
    if (result == HAIL_OK || member->read_only)
        return result;
    struct shared_members *shared = member->shared;
    if (shared_add(&shared->stops, 1) == 0) {
        shared->cause = member->os->error;
        shared_store(&shared->has_cause, true);
    }
    shared_store(&shared->state, SESSION_STOPPED);
    member->has_seen_stop = true;
    return result;
}

int member_check_running(struct member *member)
{
    struct shared_members *shared = member->shared;
    uint32_t state = shared_load(&shared->state);
    if (state <= SESSION_RUNNING) {
        CHECK(!member->has_seen_stop, "failure is sticky");
        return HAIL_OK;
    }
    if (state == SESSION_ENDED && member->read_only)
        return HAIL_SESSION_ENDED;
    member->has_seen_stop = true;
    static const hail_error unknown = {HAIL_ERECOVER, "recovery is needed"};
    const hail_error *cause = shared_load(&shared->has_cause) ? &shared->cause : &unknown;
    return FAIL(member->os, cause->code < 0 ? cause->code : HAIL_ERECOVER,
                "the database has stopped until every handle is closed and it is opened again: "
                "%.900s",
                cause->message);
}

/* ---- Deaths ---- */

static shared_u32 *presence_of(const struct member *member, uint32_t owner)
{
    return &member->shared->slots[owner % SLOT_COUNT].presence;
}

static int stop_if_death_did_harm(struct member *member, uint32_t last_presence)
{
    if ((last_presence & HARMFUL_TO_DIE_IN) == 0)
        return HAIL_OK;
    TRY(member_check_running(member));
    return member_stop_on(member, FAIL(member->os, HAIL_ERECOVER,
                                       "a process died while it was %s %s; recovery is needed",
                                       (last_presence & CHANGING) != 0 ? "changing" : "syncing",
                                       member->file->path));
}

bool owner_was_replaced(const struct member *member, uint32_t owner)
{
    return (shared_load(presence_of(member, owner)) & OWNER_MASK) != owner;
}

int owner_is_gone(struct member *member, uint32_t owner, bool *gone)
{
    *gone = owner_was_replaced(member, owner);
    if (!*gone && owner != member->owner) {
        bool locked = true;
        TRY(file_is_locked(member->os, member->file, FIRST_SLOT_LOCK_BYTE + owner % SLOT_COUNT, 1,
                           &locked));
        *gone = !locked;
    }
    if (!*gone)
        return HAIL_OK;

    /*
     * Only now are its last words final. If the slot has a new tenant, the activities in it are the
     * newcomer's and say nothing of the dead. But then the death did no harm: occupy() would have
     * stopped the database instead of moving in.
     */
    uint32_t presence = shared_load(presence_of(member, owner));
    if ((presence & OWNER_MASK) != owner)
        return HAIL_OK;
    TRY(stop_if_death_did_harm(member, presence));
    if (!member->read_only) /* so that nobody waits for it at the gate */
        (void)shared_replace(presence_of(member, owner), &presence, owner);
    return HAIL_OK;
}

int member_wait_for_slot(struct member *member, uint32_t index, unsigned *rounds)
{
    TRY(member_check_running(member));
    back_off(member->os, rounds);
    if (*rounds % ROUNDS_BETWEEN_LIVENESS_CHECKS != 0)
        return HAIL_OK;
    bool gone = false;
    return owner_is_gone(member, shared_load(presence_of(member, index)) & OWNER_MASK, &gone);
}

int members_await(struct member *member, enum activity activity)
{
    for (uint32_t index = 0; index < members_slots_used(member); index += SLOTS_PER_HANDLE) {
        for (unsigned rounds = 0; (shared_load(presence_of(member, index)) & activity) != 0;)
            TRY(member_wait_for_slot(member, index, &rounds));
    }
    return member_check_running(member); /* one of them may have left off because it failed */
}

bool members_any(const struct member *member, enum activity activity)
{
    for (uint32_t index = 0; index < members_slots_used(member); index += SLOTS_PER_HANDLE) {
        if ((shared_load(presence_of(member, index)) & activity) != 0)
            return true;
    }
    return false;
}

/* ---- Slots ---- */

/* We hold the slot's lock, so its last tenant has left or died. */
static int occupy(struct member *member, uint32_t index)
{
    struct slot *slot = &member->shared->slots[index];
    uint32_t last_presence = shared_load(&slot->presence);
    int result = stop_if_death_did_harm(member, last_presence);
    if (result != HAIL_OK)
        return file_unlock_after(member->os, member->file, FIRST_SLOT_LOCK_BYTE + index, result);

    uint32_t tenancy = (((last_presence & OWNER_MASK) / SLOT_COUNT + 1) * SLOT_COUNT) & OWNER_MASK;
    member->owner = (tenancy != 0 ? tenancy : SLOT_COUNT) + index; /* the count may have wrapped */
    member->slot = slot;
    member->os->counters = &slot->counters;
    shared_store(&slot->presence, member->owner);

    /* A helper moves in without the startup lock, so somebody else may be raising this too. */
    shared_raise(&member->shared->slots_used, index + 1);
    return HAIL_OK;
}

int member_take_slot(struct member *member)
{
    struct os *os = member->os;
    for (uint32_t index = 0; index < SLOT_COUNT; index += SLOTS_PER_HANDLE) {
        int result =
            SYSTEM(os, lock, member->file->descriptor, FIRST_SLOT_LOCK_BYTE + index, HAIL_LOCK_TRY);
        if (result == 0)
            return occupy(member, index);
        if (result != -EAGAIN)
            return fail_system(&os->error, result, "lock", member->file->path);
    }
    return FAIL(os, HAIL_ELIMIT, "%s already has its limit of %d handles", member->file->path,
                HAIL_MAX_HANDLES);
}

/* A dying process loses its locks one by one, so this one may still be held for a moment. */
int member_take_helper_slot(struct member *member, const struct member *master)
{
    uint32_t index = member_slot_index(master) + 1;
    TRY(file_lock(member->os, member->file, FIRST_SLOT_LOCK_BYTE + index));
    return occupy(member, index);
}

int member_give_up_slot(struct member *member, int result)
{
    if (member->slot == NULL)
        return result;
    CHECK(member->activities == 0, "a member leaves with nothing half done");
    uint64_t byte = FIRST_SLOT_LOCK_BYTE + member_slot_index(member);
    member->slot = NULL;
    member->owner = 0;
    member->os->counters = &member->os->private_counters;
    return file_unlock_after(member->os, member->file, byte, result);
}

int members_exist(struct os *os, struct file *file, bool *exist)
{
    return file_is_locked(os, file, FIRST_SLOT_LOCK_BYTE, SLOT_COUNT, exist);
}
