/* Making the tree smaller. Like a split, this changes no key or value. */
#ifndef HAIL_MERGE_H
#define HAIL_MERGE_H

#include "engine/handle.h"

/* Inside the gate, after the key's leaf has become empty: frees it, and ancestors likewise. */
int tree_shrink(hail_db *db, hail_bytes key);

/* One pass of hail_reorg() over one level. HAIL_ENOTFOUND if the level has no parents. */
int tree_pack_level(hail_db *db, uint32_t level, hail_reorg_report *report);

/* Inside the gate: while the root has only one child, it takes that child's place. */
int tree_lower_root(hail_db *db, uint64_t *blocks_freed);

#endif
