/*
 * Each handle that can write holds a slot in the shared region, and a lock on one byte of the
 * database file that stands for it. The kernel drops that lock when the process dies, which is how
 * the others find out.
 */
#ifndef HAIL_SLOT_H
#define HAIL_SLOT_H

#include "engine/base/bytes.h"

#include <stdatomic.h>

enum {
    SLOT_COUNT = 2 * HAIL_MAX_HANDLES
}; /* a handle's helper thread has its own */

/* Lock bytes lie beyond any data, where they hinder no I/O. */
#define STARTUP_LOCK_BYTE (UINT64_C(1) << 62)
#define FIRST_SLOT_LOCK_BYTE (STARTUP_LOCK_BYTE + 2)

#define NOTHING_RESERVED UINT64_MAX

#define ATOMIC_COUNTER(field, meaning) _Atomic uint64_t field;
struct counters {
    HAIL_COUNTERS(ATOMIC_COUNTER)
};

/* Only its owner writes to a slot. */
struct slot {
    /* The slot's index and how often it has been taken, so that no later user is mistaken for a
     * dead one. Latches name their holder by this. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t owner;
    _Atomic bool changing;          /* inside the gate */
    _Atomic uint64_t reserved_from; /* the journal buffer may have a hole from here on */
    struct counters counters;       /* they stay when the owner leaves */
};

int slot_take(hail_db *db);

/* Does nothing if the handle has no slot. Gives the first failure, `result` included. */
int slot_give_up(hail_db *db, int result);

int slot_owner_is_alive(hail_db *db, uint32_t owner, bool *alive);

/* Whether any handle but this one holds a slot. */
int slot_others_exist(hail_db *db, bool *exist);

/* One round of waiting for a slot's owner to finish a change. Fails if it died in the middle. */
int slot_wait_for_change(hail_db *db, const struct slot *slot, unsigned *rounds);

#endif
