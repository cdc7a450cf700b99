#include "engine/tree/hints.h"

enum {
    LEAVES_PER_LESSON = 1024,
    MAX_PREFIX_BYTES = 64
};

void hints_learn(struct hints *hints, const struct node *leaf)
{
    hints->common_bytes_met += (uint32_t)common_prefix(node_low(leaf), node_high(leaf));
    if (++hints->leaves_met < LEAVES_PER_LESSON)
        return;
    uint32_t best = hints->common_bytes_met / LEAVES_PER_LESSON * 7 / 8;
    best = (uint32_t)min_u64(best, MAX_PREFIX_BYTES);
    /* A change makes every hint useless, so it must be worth it. */
    uint32_t tolerance = hints->prefix_bytes / 8;
    if (best > hints->prefix_bytes + tolerance || best + tolerance < hints->prefix_bytes)
        hints->prefix_bytes = best;
    hints->leaves_met = 0;
    hints->common_bytes_met = 0;
}
