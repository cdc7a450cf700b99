/*
 * The members of a session: who is there, what each is in the middle of, and whether the database
 * has stopped.
 *
 *     member_attach(&member, os, shared, &file, read_only);
 *     TRY(member_take_slot(&member));
 *     member_raise(&member, CHANGING);  ...  member_lower(&member, CHANGING);
 *     TRY(member_give_up_slot(&member, HAIL_OK));
 *
 * Each handle that can write holds a slot in shared memory, and a lock on the byte of the database
 * file that stands for that slot. The kernel drops the lock when the process dies, which is how
 * the others find out.
 *
 * A process can die between any two instructions. Nearly all shared state is so arranged that this
 * does no harm: it changes by a single store, or it notes what is about to be done so that the next
 * comer can finish. There are two exceptions, and a member says in its slot when it is in one.
 * Its death there stops the database, and anywhere else the others go on.
 */
#ifndef HAIL_MEMBER_H
#define HAIL_MEMBER_H

#include "engine/os/file.h"
#include "engine/os/shared_word.h"

/* Slots come in pairs: a handle's, and then its helper thread's. */
enum {
    SLOTS_PER_HANDLE = 2,
    SLOT_COUNT = SLOTS_PER_HANDLE * HAIL_MAX_HANDLES
};

/* Lock bytes lie beyond any data, where they hinder no I/O. */
#define STARTUP_LOCK_BYTE (UINT64_C(1) << 62)
#define FIRST_SLOT_LOCK_BYTE (STARTUP_LOCK_BYTE + 2)

/*
 * An owner names one tenancy of a slot: the slot's index, plus SLOT_COUNT for each time that it has
 * been taken. So a newcomer is never mistaken for the dead tenant before it. 0 is nobody.
 */
#define OWNER_MASK ((UINT32_C(1) << 23) - 1)

enum activity {
    IN_GATE = 1 << 23,  /* see gate.h */
    CHANGING = 1 << 24, /* blocks, the free list or the journal's ring may be half changed */
    SYNCING_DATABASE = 1 << 25, /* the kernel may tell it, and it alone, that a block was lost */
};

struct slot {
    /* The owner and its activities, in one word so that they are always read as a pair. */
    _Alignas(CACHE_LINE_BYTES) shared_u32 presence;
    struct counters counters; /* they stay when the owner leaves */
};

enum session_state {
    SESSION_STARTING, /* its first writer is still alone in it */
    SESSION_RUNNING,
    SESSION_STOPPED, /* by a failure: every call is refused until the database is recovered */
    SESSION_ENDED,   /* its last writer has closed it, or a later session has taken its place */
};

/* All zero is a session that is starting. */
struct shared_members {
    _Alignas(CACHE_LINE_BYTES) shared_u32 state;
    shared_u32 slots_used; /* no slot from here on has ever been taken */
    shared_u32 stops;      /* only the first says why */
    shared_u32 has_cause;
    hail_error cause;
    struct slot slots[];
};

static inline size_t members_shared_bytes(uint32_t slot_count)
{
    return sizeof(struct shared_members) + slot_count * sizeof(struct slot);
}

struct member {
    struct os *os;
    struct shared_members *shared;
    struct slot *slot;   /* NULL until one is taken; a read-only handle never has one */
    uint32_t owner;      /* 0 without a slot */
    uint32_t activities; /* as in the slot */
    bool read_only;      /* it cannot write to shared memory */
    struct file *file;   /* the database, for its locks and its name */

    /* For assertions. */
    bool has_seen_stop;
    uint8_t latches_held[8]; /* of each class */
};

void member_attach(struct member *member, struct os *os, struct shared_members *shared,
                   struct file *file, bool read_only);

/* HAIL_ELIMIT if all are taken. */
int member_take_slot(struct member *member);
int member_take_helper_slot(struct member *member, const struct member *master);

/* Does nothing if there is no slot. Gives the first failure, `result` included. */
int member_give_up_slot(struct member *member, int result);

/* Whether any descriptor but this one holds a slot's lock. It needs no shared memory. */
int members_exist(struct os *os, struct file *file, bool *exist);

static inline uint32_t member_slot_index(const struct member *member)
{
    return member->owner % SLOT_COUNT;
}

static inline uint32_t members_slots_used(const struct member *member)
{
    return shared_load(&member->shared->slots_used);
}

/*
 * These words matter to others only after our death, or after they have seen a later store of
 * ours. So they need no more than to stay in order with what they surround.
 */
static inline void member_raise(struct member *member, enum activity activity)
{
    member->activities |= activity;
    shared_store_relaxed(&member->slot->presence, member->owner | member->activities);
    atomic_thread_fence(memory_order_release);
}

static inline void member_lower(struct member *member, enum activity activity)
{
    member->activities &= ~(uint32_t)activity;
    shared_store_release(&member->slot->presence, member->owner | member->activities);
}

static inline bool member_is(const struct member *member, enum activity activity)
{
    return (member->activities & activity) != 0;
}

/* ---- Deaths ---- */

/* Whether the slot has passed to somebody else. That takes no system call. */
bool owner_was_replaced(const struct member *member, uint32_t owner);

/* Whether the owner has left or died. If it died at a harmful moment, this stops the database. */
int owner_is_gone(struct member *member, uint32_t owner, bool *gone);

/* One round of waiting for a slot's owner to make progress. `*rounds` counts them, from 0. */
int member_wait_for_slot(struct member *member, uint32_t index, unsigned *rounds);

/* Returns once each handle has been seen, at least for a moment, outside this activity. */
int members_await(struct member *member, enum activity activity);

bool members_any(const struct member *member, enum activity activity);

/* ---- The stopped state ---- */

/* Unless `result` is HAIL_OK, stops the database for everyone, with the last error as the cause. */
int member_stop_on(struct member *member, int result);

/* Fails with the cause if the database has stopped. HAIL_SESSION_ENDED for a read-only handle. */
int member_check_running(struct member *member);

static inline bool members_are_running(const struct member *member)
{
    return shared_load_relaxed(&member->shared->state) == SESSION_RUNNING;
}

static inline bool members_have_begun(const struct member *member)
{
    return shared_load(&member->shared->state) != SESSION_STARTING;
}

static inline void members_begin_session(struct shared_members *shared)
{
    uint32_t state = SESSION_STARTING;
    (void)shared_replace(&shared->state, &state, SESSION_RUNNING);
}

/* Tells read-only handles that this region is out of date. */
static inline void members_end_session(struct shared_members *shared)
{
    shared_store(&shared->state, SESSION_ENDED);
}

#endif
