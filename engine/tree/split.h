/* Making room in a full node. A split changes no key or value, so it is never replayed. */
#ifndef HAIL_SPLIT_H
#define HAIL_SPLIT_H

#include "engine/journal/format.h"

/*
 * Takes one step towards room for `update` in its leaf: drops the leaf's unused strings, or splits
 * it or a full ancestor. The caller is inside the gate, holds no latch, and looks again afterwards.
 */
int tree_make_room(hail_db *db, const struct record *update);

#endif
