/*
 * A split leaves two half-empty leaves, so a tree that grows at random is about 70% full. If a full
 * leaf first gives entries to a neighbour that has room, the same keys take fewer blocks, and more
 * of them are in the pool. It costs about as much as a split, so it pays only where misses are
 * made.
 */
#ifndef HAIL_SHIFT_H
#define HAIL_SHIFT_H

#include "engine/tree/tree.h"

/* Inside the gate: evens out the key's leaf with a neighbour, if one with room is in the pool. */
int tree_shift(struct tree *tree, hail_bytes key, bool *shifted);

#endif
