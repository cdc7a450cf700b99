/* One put or delete, from the gate to the disk. */
#ifndef HAIL_UPDATE_H
#define HAIL_UPDATE_H

#include "engine/tree/tree.h"

enum update_mode {
    UPDATE_SYNC,  /* journal it, and return when it is durable */
    UPDATE_ASYNC, /* journal it, and return at once */
    UPDATE_REDO,  /* a journal has it already, so it may not fail for want of space */
};

/*
 * The key is as for node_search(). Gives the record's position. HAIL_ENOTFOUND, with nothing
 * journaled, for the delete of a missing key.
 */
int tree_update(struct tree *tree, const struct record *update, enum update_mode mode,
                uint64_t *position);

#endif
