/*
 * Storing, reading and freeing large values; format/overflow.h has their layout.
 *
 * A value is never changed in place. The new one is stored first, where nobody can see it; one
 * change to the leaf then makes it the key's value; and last the old one is freed. All three happen
 * inside the gate, so no epoch sees a chain without its key.
 *
 * The journal has only the put, with the whole value. Like a split, a chain is not replayed:
 * recovery makes its own.
 */
#ifndef HAIL_TREE_LARGE_H
#define HAIL_TREE_LARGE_H

#include "engine/tree/tree.h"

/*
 * The caller of these two is inside a change, from before the one until after the other: a death
 * in between would leave blocks that belong to nobody. A store that fails leaves none.
 */
int large_value_store(struct tree *tree, hail_bytes bytes, enum urgency urgency,
                      struct large_value *value);
int large_value_free(struct tree *tree, struct large_value value);

/* What one call has learnt from its earlier attempts. It starts as all zero. */
struct large_reading {
    uint64_t missed_identity;
};

/*
 * Copies the value into `buffer`, or with NULL only checks it. HAIL_RETRY if it has been replaced
 * since its reference was read; HAIL_SESSION_ENDED.
 */
int large_value_read(struct tree *tree, struct large_value value, enum heat heat,
                     struct large_reading *reading, struct buffer *buffer);

#endif
