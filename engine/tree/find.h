/*
 * Finding the node for a key. The descent holds no latch and writes no shared memory: it reads a
 * child's number, validates the parent, and lets the child's fences say whether a split or merge
 * came between. If one did, it starts again.
 */
#ifndef HAIL_FIND_H
#define HAIL_FIND_H

#include "engine/tree/tree.h"

struct path_end {
    struct view view;
    struct place place;
};

static inline struct node *node_of(const struct view *view)
{
    return (struct node *)view->block;
}

/*
 * The key is as for node_search(). The result was valid a moment ago; whoever reads more of the
 * node must validate the view again. HAIL_SESSION_ENDED.
 */
int tree_find_leaf(struct tree *tree, hail_bytes key, enum heat heat, struct path_end *end);

/* The same for any level. HAIL_ABOVE_ROOT if the tree is not that tall. */
int tree_find(struct tree *tree, hail_bytes key, uint32_t level, enum heat heat,
              struct path_end *end);

/* Copies the node that tree_find() finds. `end` says which moment the copy is of. */
int tree_copy(struct tree *tree, hail_bytes key, uint32_t level, struct node *copy,
              struct path_end *end);

/* Where a forward scan has got to. All zero before it begins. */
struct scan {
    struct path_end parent;   /* of its leaf */
    const struct block *next; /* probably the leaf after that, or NULL; only for prefetching */
};

/* As tree_find_leaf(), for the least key beyond the leaf that the scan found last. */
int tree_find_next_leaf(struct tree *tree, hail_bytes key, struct scan *scan, struct path_end *end);

/* Describes a tree whose blocks have good checksums and do not fit together. HAIL_ECORRUPT. */
int tree_is_broken(struct tree *tree, uint32_t block);

#endif
