/* Changing a node that is latched or private. Nothing here can fail once there is room. */
#ifndef HAIL_EDIT_H
#define HAIL_EDIT_H

#include "engine/format/node.h"

/* What editing needs besides the node. The caller owns the buffers. */
struct editor {
    uint32_t block_bytes;
    bool vectors;           /* node_search() may use vector instructions */
    uint8_t *key;           /* a block in size, for a key that is being recoded */
    uint16_t *string_moves; /* one for each byte of a block: where a copied string has gone */
};

/* An empty node. */
void node_format(struct node *node, uint32_t block_bytes, uint8_t level, hail_bytes low,
                 hail_bytes high);
void node_format_free(struct node *node, uint32_t next_free);

/* The room that a put or delete may take at `place`. */
size_t node_need(const struct node *node, const struct place *place, const struct record *update);

/* The same, wherever it lands and whatever comes first, if no key is longer than `longest_key`. */
size_t node_need_anywhere(const struct node *node, size_t longest_key, const struct record *update);

static inline bool node_has_room(const struct node *node, uint32_t block_bytes,
                                 const struct place *place, const struct record *update)
{
    return (int64_t)node_need(node, place, update) <= node_room(node, block_bytes);
}

/* Puts or deletes. Deleting a key that is not there does nothing. */
void node_apply(const struct editor *editor, struct node *node, const struct place *place,
                const struct record *update);

/* Searches, and applies the update if there is room. The key is as for node_search(). */
bool node_try_apply(const struct editor *editor, struct node *node, const struct record *update);

/* The entries [first, end) of a node, between new fences. */
struct slice {
    const struct node *node;
    uint32_t first, end;
    hail_bytes low, high;
};

static inline struct slice whole_node(const struct node *node)
{
    return (struct slice){node, 0, node->count, node_low(node), node_high(node)};
}

/*
 * Builds a node from a slice, leaving out the strings that are no longer used. It is sure to fit
 * if each fence is the old one or one of the old keys; otherwise the result says.
 */
bool node_copy(const struct editor *editor, struct node *to, struct slice from);

/*
 * The same for a whole node but one entry. That nearly always fits. The exception is when the next
 * key must spell out what it borrowed from this one, and both their tails stay because other
 * entries share them.
 */
bool node_copy_without(const struct editor *editor, struct node *to, const struct node *from,
                       uint32_t index);

#endif
