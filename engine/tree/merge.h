/* Making the tree smaller. Like a split, this changes no key or value. */
#ifndef HAIL_MERGE_H
#define HAIL_MERGE_H

#include "engine/tree/find.h"

/* Inside the gate, after the key's leaf has become empty: frees it, and ancestors likewise. */
int tree_shrink(struct tree *tree, hail_bytes key);

/* Inside the gate: while the root has only one child, it takes that child's place. */
int tree_lower_root(struct tree *tree, uint64_t *blocks_freed);

/* ---- One step, which the reorg takes too ---- */

enum {
    LEFT,
    RIGHT,
    PARENT,
    FAMILY_SIZE
};

/* Two neighbours and their parent. */
struct family {
    struct view views[FAMILY_SIZE];
    struct node *copies[FAMILY_SIZE];
    uint32_t index; /* of the parent's entry for the left node */
};

enum packing {
    UNCHANGED,
    SHIFTED, /* some entries moved left; the tree's work.new_left is what that node became */
    MERGED,
    INTERRUPTED
};

/* Copies the parent of the node for `key` at `level`. HAIL_ABOVE_ROOT if that is the root. */
int family_find(struct tree *tree, hail_bytes key, uint32_t level, struct family *family);

/* Inside the gate: packs the parent's children `index` and `index + 1`. */
int family_pack(struct tree *tree, struct family *family, bool may_shift, enum packing *outcome);

#endif
