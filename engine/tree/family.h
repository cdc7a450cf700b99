/*
 * Moving entries between two neighbours under one parent, which changes no key or value. As in a
 * split, the new nodes are built from private copies, and installed if the old ones have not
 * changed.
 */
#ifndef HAIL_FAMILY_H
#define HAIL_FAMILY_H

#include "engine/tree/find.h"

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
    SHIFTED, /* the tree's work.new_left and work.new_right are what the two become */
    MERGED,  /* work.new_right takes the place of both */
    INTERRUPTED
};

/* Copies the parent of the node for `key` at `level`. HAIL_ABOVE_ROOT if that is the root. */
int family_find(struct tree *tree, hail_bytes key, uint32_t level, struct family *family);

/* Builds the new children from the copies, and says what it has built. */
typedef enum packing family_plan(struct tree *tree, const struct family *family);

/* Inside the gate: changes the parent's children `index` and `index + 1` as the plan says. */
int family_change(struct tree *tree, struct family *family, family_plan *plan,
                  enum packing *outcome);

static inline struct record child_entry(hail_bytes key, const uint32_t *child)
{
    return (struct record){RECORD_PUT, key, {child, sizeof *child}};
}

#endif
