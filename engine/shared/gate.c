#include "engine/shared/gate.h"

/*
 * A writer raises its flag and then looks at the gate; a closer takes the gate and then looks at
 * the flags. All four steps are sequentially consistent, so they fall into one order. If the
 * writer's look comes before the closer's taking, its flag came earlier still, and the closer will
 * see it. So they cannot both miss each other.
 */
int gate_enter(struct gate *gate)
{
    struct member *member = gate->member;
    struct latch *latch = &gate->shared->latch;
    CHECK(member_slot_index(member) < members_slots_used(member), "every slot in use is counted");
    CHECK(!member->os->is_helper, "only handles change the tree");
    while (gate->entries == 0) {
        member->activities |= IN_GATE;
        shared_store(&member->slot->presence, member->owner | member->activities);
        uint64_t word = shared_load(&latch->word);
        if (!latch_word_is_held(word) || gate->closures > 0)
            break;
        member_lower(member, IN_GATE);
        TRY(latch_wait(member, latch, LATCH_GATE, word));
    }
    gate->entries++;
    return HAIL_OK;
}

void gate_leave(struct gate *gate)
{
    if (--gate->entries == 0)
        member_lower(gate->member, IN_GATE);
}

int gate_close(struct gate *gate)
{
    if (gate->closures == 0)
        TRY(latch_acquire(gate->member, &gate->shared->latch, LATCH_GATE));
    int result = gate->closures++ == 0 ? members_await(gate->member, IN_GATE) : HAIL_OK;
    if (result != HAIL_OK)
        gate_open(gate);
    return result;
}

void gate_open(struct gate *gate)
{
    if (--gate->closures == 0)
        (void)latch_release(gate->member, &gate->shared->latch, LATCH_GATE);
}
