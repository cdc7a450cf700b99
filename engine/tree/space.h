/* Blocks for the tree: from the free list, or else from the end of the file. Inside the gate. */
#ifndef HAIL_SPACE_H
#define HAIL_SPACE_H

#include "engine/tree/tree.h"

/* A latched block, which the caller must log and then fill or give back. */
int space_take(struct tree *tree, enum urgency urgency, struct view *view);

/* Puts a latched and logged block on the free list. */
int space_give_back(struct tree *tree, const struct view *view);

struct free_list {
    uint32_t head;
    uint32_t count;
};

/* The two agree only while the gate is closed. */
static inline struct free_list space_free_list(const struct tree *tree)
{
    uint32_t head = shared_load(&tree->shared->free_head);
    return (struct free_list){head, shared_load(&tree->shared->free_count)};
}

#endif
