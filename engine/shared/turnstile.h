/*
 * A turnstile spaces out calls on one file, so that they seldom meet inside the kernel.
 *
 * A write to the page cache takes the file's lock, and on xfs so does a read. The call lasts a few
 * microseconds, but whoever finds the lock taken goes to sleep, and is handed it while still
 * asleep. The others then queue behind the sleeper, and the processors stand idle. It is far
 * cheaper to spin for those microseconds before the call.
 *
 * It is only a courtesy. Whoever has waited long enough goes in, and whoever comes out frees it. So
 * a slow call or a death delays nobody for long, and nothing depends on it for being right.
 */
#ifndef HAIL_TURNSTILE_H
#define HAIL_TURNSTILE_H

#include "engine/os/shared_word.h"

enum passage {
    TURNSTILE_FREE,
    TO_READ, /* beside other readers */
    TO_WRITE,
};

enum {
    /* Some 15 microseconds. On the tests' simulated machine nobody else runs meanwhile. */
    TURNSTILE_SPINS = HAIL_CHECKED ? 2 : 500
};

struct turnstile {
    shared_u32 passage;
};

static inline void turnstile_enter(struct turnstile *turnstile, enum passage passage)
{
    for (int spin = 0; spin < TURNSTILE_SPINS; spin++) {
        uint32_t inside = shared_load_relaxed(&turnstile->passage);
        bool admits = inside == TURNSTILE_FREE || (inside == TO_READ && passage == TO_READ);
        if (admits && shared_replace(&turnstile->passage, &inside, passage))
            return;
        relax_processor();
    }
}

static inline void turnstile_leave(struct turnstile *turnstile)
{
    shared_store_relaxed(&turnstile->passage, TURNSTILE_FREE);
}

#endif
