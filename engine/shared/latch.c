#include "engine/shared/latch.h"

#include "engine/handle.h"

enum {
    SPINS_BEFORE_SLEEP = 100, /* a few microseconds: longer than most changes to a leaf */
    YIELDS_BEFORE_SLEEP = 4,
    MAX_DOUBLINGS = 8, /* or a crowd of waiters would keep the one they wait for from running */
    LIVENESS_INTERVAL_MS = 100,
    SHORT_SLEEP_NS = 100000,
};

static uint64_t next_version(uint64_t word)
{
    return (word & ~(LATCH_VERSION_STEP - 1)) + LATCH_VERSION_STEP;
}

static bool still_held_as(const struct latch *latch, uint64_t seen)
{
    return (latch_peek(latch) | LATCH_HAS_WAITERS) == (seen | LATCH_HAS_WAITERS);
}

static void relax_processor(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void count_wait(hail_db *db, bool for_journal, uint64_t began_ns)
{
    uint64_t waited_ns = now_ns(db) - began_ns;
    if (for_journal)
        COUNT(db, journal_wait_ns, waited_ns);
    else
        COUNT(db, lock_wait_ns, waited_ns);
    if (db->is_helper)
        COUNT(db, helper_wait_ns, waited_ns);
}

static void sleep_on(hail_db *db, struct latch *latch, uint64_t seen)
{
    if (db->read_only) { /* it cannot ask to be woken */
        SYSTEM(db, wait, &latch->word, (uint32_t)seen, SHORT_SLEEP_NS);
        return;
    }
    uint64_t flagged = seen | LATCH_HAS_WAITERS;
    if (atomic_compare_exchange_strong(&latch->word, &seen, flagged) || seen == flagged)
        SYSTEM(db, wait, &latch->word, (uint32_t)flagged, LIVENESS_INTERVAL_MS * NS_PER_MS);
}

/*
 * The gate and the epoch latch guard nothing that can be left half changed, so the others can go
 * on without their owner. Under any other latch the damage is unknown.
 */
static int outlive_owner(hail_db *db, struct latch *latch, uint64_t seen)
{
    struct region *region = db->region;
    uint32_t owner = (uint32_t)(seen & LATCH_OWNER_MASK);
    bool harmless = latch == &region->gate || latch == &region->epoch.latch;
    if (!harmless || db->read_only || atomic_load(&slot_of(region, owner)->changing))
        return region_stop_for_death(db);
    seen |= LATCH_HAS_WAITERS;
    if (atomic_compare_exchange_strong(&latch->word, &seen, next_version(seen)))
        SYSTEM(db, wake_all, &latch->word);
    return HAIL_OK;
}

int latch_wait(hail_db *db, struct latch *latch, uint64_t seen)
{
    const struct shared_journal *journal = &db->region->journal;
    bool for_journal = latch == &journal->write_latch || latch == &journal->sync_latch;
    for (int spin = 0; !for_journal && spin < SPINS_BEFORE_SLEEP; spin++) {
        if (!still_held_as(latch, seen))
            return HAIL_OK;
        relax_processor();
    }
    TRY(region_check_running(db));

    uint64_t began_ns = now_ns(db);
    sleep_on(db, latch, seen);
    count_wait(db, for_journal, began_ns);
    if (!still_held_as(latch, seen))
        return HAIL_OK;

    bool alive = true;
    TRY(slot_owner_is_alive(db, (uint32_t)(seen & LATCH_OWNER_MASK), &alive));
    /* Look once more: the owner may have released the latch and left in good order. */
    return alive || !still_held_as(latch, seen) ? HAIL_OK : outlive_owner(db, latch, seen);
}

int latch_acquire(hail_db *db, struct latch *latch)
{
    uint64_t version = 0;
    do
        TRY(latch_read(db, latch, &version));
    while (!latch_upgrade(latch, version, db->owner));
    return HAIL_OK;
}

void latch_release(hail_db *db, struct latch *latch)
{
    uint64_t held = atomic_load_explicit(&latch->word, memory_order_relaxed);
    if ((atomic_exchange(&latch->word, next_version(held)) & LATCH_HAS_WAITERS) != 0)
        SYSTEM(db, wake_all, &latch->word);
}

void back_off(hail_db *db, unsigned *rounds)
{
    uint64_t began_ns = now_ns(db);
    uint32_t never_changes = 0;
    if ((*rounds)++ < YIELDS_BEFORE_SLEEP)
        db->system->yield(db->system->context);
    else
        SYSTEM(db, wait, &never_changes, 0,
               SHORT_SLEEP_NS / 4 << min_u64(*rounds - YIELDS_BEFORE_SLEEP, MAX_DOUBLINGS));
    count_wait(db, false, began_ns);
}
