/*
 * Waiting where there is no latch to sleep on, and the bound on every optimistic loop:
 *
 *     for (unsigned attempts = 0;;) {
 *         ...look, and return if nobody got in the way...
 *         TRY(try_again(os, &attempts));
 *     }
 */
#ifndef HAIL_PATIENCE_H
#define HAIL_PATIENCE_H

#include "engine/os/os.h"

enum {
    SHORT_SLEEP_NS = 100000,
    EAGER_ATTEMPTS = 4 * HAIL_MAX_DEPTH, /* more than the longest honest run of splits */
};

/* Lets others run, for longer as `*rounds` grows. */
void back_off(struct os *os, unsigned *rounds);

/* Counts the time since `began_ns` as spent waiting, for the journal or for anything else. */
void count_wait(struct os *os, bool for_journal, uint64_t began_ns);

int try_again_later(struct os *os, unsigned attempts);

/*
 * An attempt fails only because somebody else did something, so the next usually succeeds. But
 * processes that evict each other's blocks can go on foiling one another. Then each pauses to let
 * the others finish, and after about a minute of nothing but failures it gives up: HAIL_ENOMEM.
 */
static inline int try_again(struct os *os, unsigned *attempts)
{
    return ++*attempts < EAGER_ATTEMPTS ? HAIL_OK : try_again_later(os, *attempts);
}

#endif
