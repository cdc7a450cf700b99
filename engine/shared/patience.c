#include "engine/shared/patience.h"

enum {
    YIELDS_BEFORE_SLEEP = 4,
    MAX_DOUBLINGS = 8, /* or a crowd of waiters would keep the one they wait for from running */
    MAX_ATTEMPTS = 10000,
};

void count_wait(struct os *os, bool for_journal, uint64_t began_ns)
{
    uint64_t waited_ns = now_ns(os) - began_ns;
    if (for_journal)
        COUNT(os, journal_wait_ns, waited_ns);
    else
        COUNT(os, lock_wait_ns, waited_ns);
    if (os->is_helper)
        COUNT(os, helper_wait_ns, waited_ns);
}

void back_off(struct os *os, unsigned *rounds)
{
    uint64_t began_ns = now_ns(os);
    uint32_t never_changes = 0;
    if ((*rounds)++ < YIELDS_BEFORE_SLEEP)
        os->system->yield(os->system->context);
    else
        SYSTEM(os, wait, &never_changes, 0,
               SHORT_SLEEP_NS / 4 << min_u64(*rounds - YIELDS_BEFORE_SLEEP, MAX_DOUBLINGS));
    count_wait(os, false, began_ns);
}

int try_again_later(struct os *os, unsigned attempts)
{
    if (attempts >= MAX_ATTEMPTS)
        return FAIL(os, HAIL_ENOMEM,
                    "the blocks needed were changed or evicted %d times in a row: the buffer pool "
                    "is too small for so many handles, or for its eviction policy",
                    MAX_ATTEMPTS);
    unsigned rounds = attempts - EAGER_ATTEMPTS;
    back_off(os, &rounds);
    return HAIL_OK;
}
