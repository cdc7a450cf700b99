/* Making room in a full node. A split changes no key or value, so it is never replayed. */
#ifndef HAIL_SPLIT_H
#define HAIL_SPLIT_H

#include "engine/tree/find.h"

/* The entries of leaf `block` are now in it and `new_block`, and both have the new stamp. */
struct leaf_split {
    uint32_t block; /* 0 if no leaf was split */
    uint32_t new_block;
    uint64_t old_stamp;
    uint64_t new_stamp;
};

/*
 * Takes one step towards room for `update` in its leaf: drops a node's unused strings, or splits
 * the leaf or a full ancestor. The caller is inside the gate, holds no latch, looks again
 * afterwards, and in the end calls pool_keep_none(). HAIL_TOO_DEEP.
 */
int tree_make_room(struct tree *tree, const struct path_end *leaf, const struct record *update,
                   enum urgency urgency, struct leaf_split *split);

#endif
