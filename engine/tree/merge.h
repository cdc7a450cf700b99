/* Making the tree smaller. Like a split, this changes no key or value. */
#ifndef HAIL_MERGE_H
#define HAIL_MERGE_H

#include "engine/tree/family.h"

/* Inside the gate, after the key's leaf has become empty: frees it, and ancestors likewise. */
int tree_shrink(struct tree *tree, hail_bytes key);

/* Inside the gate: while the root has only one child, it takes that child's place. */
int tree_lower_root(struct tree *tree, uint64_t *blocks_freed);

/* The reorg's plan for each pair of neighbours. */
family_plan merge_or_fill_left;

#endif
