/*
 * A latch is one word of shared memory: a version, and the owner if it is held.
 *
 *     writer:  TRY(latch_acquire(member, latch, class));  ...  latch_release(member, latch, class);
 *     reader:  do { TRY(latch_read(member, latch, class, &version)); ...read... }
 *              while (!latch_unchanged(latch, version));
 *
 * Every release advances the version. A reader writes nothing: it notes the version, reads, and
 * checks that the version is still the same. What it reads meanwhile may be nonsense, so it must
 * survive that and act on none of it until the check.
 *
 * A waiter sleeps, and now and then asks whether the owner lives. It never gives up because of
 * time: a stopped process is not a dead one. A dead owner's latch is released on its behalf, unless
 * the death stops the database; member.h says when it does.
 */
#ifndef HAIL_LATCH_H
#define HAIL_LATCH_H

#include "engine/shared/member.h"

struct latch {
    shared_u64 word;
};

/*
 * The lock order. A member may wait only for a latch of a later class than all that it holds, so
 * no chain of waiters can come back to its beginning. To try a latch is not to wait for it.
 */
enum latch_class {
    LATCH_EPOCH,
    LATCH_GATE,
    LATCH_NOTICE,
    LATCH_FRAME_WRITE, /* only the epoch latch's holder waits for several, so they need no order */
    LATCH_FRAME,
    LATCH_TABLE, /* a set of frames, the file's size, the free list */
    LATCH_JOURNAL_WRITE,
    LATCH_JOURNAL_SYNC,
    LATCH_CLASSES
};

_Static_assert(LATCH_CLASSES <= sizeof((struct member){0}).latches_held, "each class is counted");

#define LATCH_HAS_WAITERS (UINT64_C(1) << 23)
#define LATCH_VERSION_STEP (UINT64_C(1) << 24)

static inline uint64_t latch_peek(const struct latch *latch)
{
    return shared_load_acquire(&latch->word);
}

/* 0 if the latch was free. */
static inline uint32_t latch_word_owner(uint64_t word)
{
    return (uint32_t)word & OWNER_MASK;
}

static inline bool latch_word_is_held(uint64_t word)
{
    return latch_word_owner(word) != 0;
}

static inline bool latch_is_ours(const struct member *member, const struct latch *latch)
{
    return latch_word_owner(latch_peek(latch)) == member->owner;
}

/* Whether nobody has taken the latch since it was seen with this version. */
static inline bool latch_unchanged(const struct latch *latch, uint64_t version)
{
    atomic_thread_fence(memory_order_acquire);
    return shared_load_relaxed(&latch->word) == version;
}

/* Takes the latch only if it is still free with this version. */
static inline bool latch_upgrade(struct member *member, struct latch *latch, enum latch_class class,
                                 uint64_t version)
{
    CHECK(member->owner != 0 && !latch_word_is_held(version), "only a member takes a free latch");
    if (!shared_replace(&latch->word, &version, version | member->owner))
        return false;
    /*
     * A reader that sees any of our coming writes must also see that the latch is held. Taking it
     * does not promise that, since later stores may overtake its store; this fence, paired with
     * the one in latch_unchanged(), does.
     */
    atomic_thread_fence(memory_order_release);
    member->latches_held[class] += HAIL_CHECKED;
    return true;
}

static inline bool latch_try(struct member *member, struct latch *latch, enum latch_class class)
{
    uint64_t word = latch_peek(latch);
    return !latch_word_is_held(word) && latch_upgrade(member, latch, class, word);
}

/* Whether the lock order lets the member wait for this class. Only a checked build can tell. */
bool latch_may_wait(const struct member *member, enum latch_class class);

/* Waits a limited time until the latch is no longer held as `seen`; the caller looks again. */
int latch_wait(struct member *member, struct latch *latch, enum latch_class class, uint64_t seen);

int latch_read_slowly(struct member *member, struct latch *latch, enum latch_class class,
                      uint64_t *version);

/*
 * Waits until the latch is free, and gives its version. A read-only handle cannot release a dead
 * owner's latch, so it gets the held word instead: while that stays, nothing under it changes.
 */
static inline int latch_read(struct member *member, struct latch *latch, enum latch_class class,
                             uint64_t *version)
{
    CHECK(latch_may_wait(member, class), "the lock order");
    *version = latch_peek(latch);
    return latch_word_is_held(*version) ? latch_read_slowly(member, latch, class, version)
                                        : HAIL_OK;
}

int latch_acquire(struct member *member, struct latch *latch, enum latch_class class);

/* Returns the new version. */
uint64_t latch_release(struct member *member, struct latch *latch, enum latch_class class);

/* Whether a living member holds it. It does not wait, and releases a dead owner's latch. */
int latch_is_in_use(struct member *member, struct latch *latch, bool *in_use);

#endif
