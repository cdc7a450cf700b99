/* Walks the tree's keys in order, through a private copy of one leaf at a time. */
#ifndef HAIL_WALKER_H
#define HAIL_WALKER_H

#include "engine/tree/find.h"

enum direction {
    BACKWARD = -1,
    FORWARD = 1
};

struct walker {
    struct tree *tree;
    struct node *leaf;
    struct view view; /* says whether the copy is still current */
    struct scan scan;
    uint32_t index;
    hail_bytes key;
    uint8_t *key_buffer; /* a block in size, like the leaf */

    /* Told of each leaf that the answer depends on. */
    int (*on_leaf)(void *context, const struct block *leaf);
    void *context;
};

/*
 * To the nearest key at or after `from`, or the nearest before it. `from` is in key_buffer.
 * HAIL_ENOTFOUND if there is none; HAIL_SESSION_ENDED.
 */
int walker_seek(struct walker *walker, size_t from_bytes, enum direction direction);

/* To the neighbour of the current key, as walker_seek(). */
int walker_step(struct walker *walker, enum direction direction);

#endif
