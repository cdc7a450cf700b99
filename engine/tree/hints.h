/*
 * Leaf hints: each handle remembers which frames held the leaves for keys that began like this
 * one. A leaf's fences say whether a hint is right, so a wrong one costs only time, and a right
 * one saves the whole descent.
 *
 * How much of a key's beginning counts is learnt from the leaves met: a little less than what the
 * keys of one leaf have in common.
 *
 * A read is often followed by an update of the same key. So the latest reads also leave their
 * exact place in the leaf, which holds for as long as the leaf's version does.
 */
#ifndef HAIL_HINTS_H
#define HAIL_HINTS_H

#include "engine/tree/find.h"

enum {
    HINT_SETS = 2048,
    HINT_WAYS = 2,
    RECENT_READS = 32,
    RECENT_KEY_BYTES = 96
};

struct hint_set {
    uint32_t tags[HINT_WAYS]; /* 0: none */
    uint32_t frames[HINT_WAYS];
};

struct recent_read {
    uint32_t tag;
    uint32_t key_bytes;
    struct path_end end;
    uint8_t key[RECENT_KEY_BYTES];
};

struct hints {
    struct recent_read recent[RECENT_READS];
    struct hint_set sets[HINT_SETS];
    uint32_t prefix_bytes;
    uint32_t leaves_met;
    uint32_t common_bytes_met;
};

/* Never 0. The key is as for node_search(). */
static inline uint32_t hint_tag(const struct hints *hints, hail_bytes key)
{
    const uint64_t scatter = UINT64_C(0x9e3779b97f4a7c15);
    const uint8_t *bytes = key.data;
    size_t left = min_u64(key.size, hints->prefix_bytes);
    uint64_t hash = 1;
    for (; left >= 8; left -= 8, bytes += 8) {
        hash = (hash ^ load_u64(bytes)) * scatter;
        hash ^= hash >> 32;
    }
    hash ^= load_u64(bytes) & ((UINT64_C(1) << 8 * left) - 1);
    return (uint32_t)(hash * scatter >> 32) | 1;
}

static inline struct hint_set *hint_set_of(struct hints *hints, uint32_t tag)
{
    return &hints->sets[(uint64_t)tag * HINT_SETS >> 32];
}

/* Makes this the set's first hint. */
static inline void hint_remember(struct hint_set *set, uint32_t tag, uint32_t frame)
{
    *set = (struct hint_set){{tag, set->tags[0]}, {frame, set->frames[0]}};
}

/* Learns from a leaf that had to be found by descent. It may be changing. */
void hints_learn(struct hints *hints, const struct node *leaf);

#endif
