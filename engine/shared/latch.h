/*
 * A latch is one word of shared memory: a version, and the owner if it is held.
 *
 * Writers take it exclusively, and every release advances the version. Readers write nothing:
 * they note the version, read, and check that the version is still the same. What they read
 * meanwhile may be nonsense, so they must survive that and act on none of it until it is checked.
 *
 * A waiter sleeps, and now and then asks the kernel whether the owner lives. It never gives up
 * because of time: a stopped process is not a dead one.
 */
#ifndef HAIL_LATCH_H
#define HAIL_LATCH_H

#include "hailstone.h"

#include <stdatomic.h>

struct latch {
    _Atomic uint64_t word;
};

#define LATCH_OWNER_MASK ((UINT64_C(1) << 23) - 1)
#define LATCH_HAS_WAITERS (UINT64_C(1) << 23)
#define LATCH_VERSION_STEP (UINT64_C(1) << 24)

static inline uint64_t latch_peek(const struct latch *latch)
{
    return atomic_load_explicit(&latch->word, memory_order_acquire);
}

static inline bool latch_word_is_held(uint64_t word)
{
    return (word & LATCH_OWNER_MASK) != 0;
}

/* Whether nobody has taken the latch since it was seen free with this version. */
static inline bool latch_unchanged(const struct latch *latch, uint64_t version)
{
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&latch->word, memory_order_relaxed) == version;
}

/* Takes the latch only if it is still free with this version. */
static inline bool latch_upgrade(struct latch *latch, uint64_t version, uint32_t owner)
{
    return atomic_compare_exchange_strong(&latch->word, &version, version | owner);
}

static inline bool latch_try(struct latch *latch, uint32_t owner)
{
    uint64_t word = latch_peek(latch);
    return !latch_word_is_held(word) && latch_upgrade(latch, word, owner);
}

/* Waits a limited time until the latch is no longer held as `seen`; the caller looks again. */
int latch_wait(hail_db *db, struct latch *latch, uint64_t seen);

/* Waits until the latch is free, and gives its version. */
static inline int latch_read(hail_db *db, struct latch *latch, uint64_t *version)
{
    while (latch_word_is_held(*version = latch_peek(latch))) {
        int result = latch_wait(db, latch, *version);
        if (result != HAIL_OK)
            return result;
    }
    return HAIL_OK;
}

int latch_acquire(hail_db *db, struct latch *latch);
void latch_release(hail_db *db, struct latch *latch);

/* Lets others run, for longer as `*rounds` grows. For waits that no latch stands for. */
void back_off(hail_db *db, unsigned *rounds);

#endif
