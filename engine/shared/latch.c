#include "engine/shared/latch.h"

#include "engine/shared/patience.h"

enum {
    SPINS_BEFORE_SLEEP = 100, /* a few microseconds: longer than most changes to a leaf */
    LIVENESS_INTERVAL_MS = 100,
};

/* These are held across I/O, so spinning for them is in vain. Their waits are counted apart. */
static bool is_of_journal(enum latch_class class)
{
    return class == LATCH_JOURNAL_WRITE || class == LATCH_JOURNAL_SYNC;
}

bool latch_may_wait(const struct member *member, enum latch_class class)
{
    bool takes_several = class == LATCH_FRAME_WRITE && member->latches_held[LATCH_EPOCH] > 0;
    for (unsigned later = class + takes_several; later < LATCH_CLASSES; later++) {
        if (member->latches_held[later] > 0)
            return false;
    }
    /* Whoever has closed the gate is waiting for those inside, as if they held it too. */
    return class > LATCH_GATE || !member_is(member, IN_GATE);
}

static uint64_t next_version(uint64_t word)
{
    return (word & ~(LATCH_VERSION_STEP - 1)) + LATCH_VERSION_STEP;
}

static bool is_same_hold(uint64_t word, uint64_t seen)
{
    return (word | LATCH_HAS_WAITERS) == (seen | LATCH_HAS_WAITERS);
}

/* The flag makes the owner wake us. The kernel sleeps only if the word is still what we saw. */
static void sleep_on(struct member *member, struct latch *latch, uint64_t seen)
{
    if (member->read_only) { /* it cannot ask to be woken */
        SYSTEM(member->os, wait, &latch->word, (uint32_t)seen, SHORT_SLEEP_NS);
        return;
    }
    uint64_t flagged = seen | LATCH_HAS_WAITERS;
    if (shared_replace(&latch->word, &seen, flagged) || seen == flagged)
        SYSTEM(member->os, wait, &latch->word, (uint32_t)flagged, LIVENESS_INTERVAL_MS * NS_PER_MS);
}

/* If the owner released the latch and left in good order, the version has moved on: no match. */
static int release_if_abandoned(struct member *member, struct latch *latch, uint64_t seen,
                                bool *abandoned)
{
    TRY(owner_is_gone(member, latch_word_owner(seen), abandoned));
    if (*abandoned && !member->read_only && shared_replace(&latch->word, &seen, next_version(seen)))
        SYSTEM(member->os, wake_all, &latch->word);
    return HAIL_OK;
}

static int wait_once(struct member *member, struct latch *latch, enum latch_class class,
                     uint64_t seen, bool *abandoned)
{
    CHECK(latch_may_wait(member, class), "the lock order");
    for (int spin = 0; !is_of_journal(class) && spin < SPINS_BEFORE_SLEEP; spin++) {
        if (!is_same_hold(latch_peek(latch), seen))
            return HAIL_OK;
        relax_processor();
    }
    TRY(member_check_running(member));

    if (!owner_was_replaced(member, latch_word_owner(seen))) {
        uint64_t began_ns = now_ns(member->os);
        sleep_on(member, latch, seen);
        count_wait(member->os, is_of_journal(class), began_ns);
    }
    uint64_t word = latch_peek(latch);
    return is_same_hold(word, seen) ? release_if_abandoned(member, latch, word, abandoned)
                                    : HAIL_OK;
}

int latch_wait(struct member *member, struct latch *latch, enum latch_class class, uint64_t seen)
{
    bool abandoned = false;
    return wait_once(member, latch, class, seen, &abandoned);
}

int latch_read_slowly(struct member *member, struct latch *latch, enum latch_class class,
                      uint64_t *version)
{
    while (latch_word_is_held(*version)) {
        bool abandoned = false;
        uint64_t seen = *version;
        TRY(wait_once(member, latch, class, seen, &abandoned));
        *version = latch_peek(latch);
        if (abandoned && member->read_only && *version == seen)
            break;
    }
    return HAIL_OK;
}

int latch_acquire(struct member *member, struct latch *latch, enum latch_class class)
{
    uint64_t version = 0;
    do
        TRY(latch_read(member, latch, class, &version));
    while (!latch_upgrade(member, latch, class, version));
    return HAIL_OK;
}

uint64_t latch_release(struct member *member, struct latch *latch, enum latch_class class)
{
    uint64_t held = shared_load_relaxed(&latch->word);
    CHECK(latch_word_owner(held) == member->owner && member->latches_held[class] > 0,
          "only its owner releases a latch");
    member->latches_held[class] -= HAIL_CHECKED;
    if ((shared_exchange(&latch->word, next_version(held)) & LATCH_HAS_WAITERS) != 0)
        SYSTEM(member->os, wake_all, &latch->word);
    return next_version(held);
}

int latch_is_in_use(struct member *member, struct latch *latch, bool *in_use)
{
    uint64_t word = latch_peek(latch);
    bool is_free = !latch_word_is_held(word);
    if (!is_free)
        TRY(release_if_abandoned(member, latch, word, &is_free));
    *in_use = !is_free;
    return HAIL_OK;
}
