#include "tools/program/lesson/optimum.h"

#include <glib.h>

/* For each use, when that block is next used; `count` if never. */
static size_t *find_next_uses(const uint32_t *uses, size_t count)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, uses[i]);
    g_autofree size_t *distance_from_end = g_new0(size_t, (size_t)highest + 1);
    size_t *next = g_new0(size_t, count + 1);
    for (size_t i = count; i-- > 0;) {
        next[i] = count - distance_from_end[uses[i]];
        distance_from_end[uses[i]] = count - i;
    }
    return next;
}

/* A frame is known by when its block is next needed, and the one needed last is given up. */
uint64_t optimum_misses(const uint32_t *uses, size_t count, size_t frames)
{
    g_autofree size_t *next = find_next_uses(uses, count);
    size_t needed_at[64];
    for (size_t frame = 0; frame < G_N_ELEMENTS(needed_at); frame++)
        needed_at[frame] = SIZE_MAX;
    uint64_t misses = 0;
    for (size_t now = 0; now < count; now++) {
        size_t chosen = 0;
        for (size_t frame = 1; frame < frames && needed_at[chosen] != now; frame++)
            if (needed_at[frame] == now || needed_at[frame] > needed_at[chosen])
                chosen = frame;
        misses += needed_at[chosen] != now;
        needed_at[chosen] = next[now];
    }
    return misses;
}
