/*
 * The B+tree: keys and values in leaves, and above them inner nodes that say which child holds
 * which keys. Each node is one block of the pool; format/node.h has the layout.
 *
 *     TRY(tree_find_leaf(tree, key, heat, &end));            find.h; walker.h for a scan
 *     TRY(tree_update(tree, &record, mode, &position));      update.h
 *
 * Only puts and deletes are journaled. Splits and merges change no key or value, so recovery does
 * not repeat them: it makes its own as it needs them.
 */
#ifndef HAIL_TREE_H
#define HAIL_TREE_H

#include "engine/format/edit.h"
#include "engine/pool/change.h"
#include "engine/shared/gate.h"

struct shared_tree {
    /* The free blocks, each of which names the next. */
    _Alignas(CACHE_LINE_BYTES) struct latch free_latch;
    shared_u32 free_head;
    shared_u32 free_count;

    shared_u32 large_values; /* exact while the gate is closed */
};

/* Private memory, a block for each, so that new nodes can be built with nothing latched. */
struct workbench {
    struct node *left, *right, *parent;             /* copies of the old nodes */
    struct node *new_left, *new_right, *new_parent; /* what they will become */
    uint8_t *moving_key;                            /* on its way from one node to another */
    uint8_t *separator;                             /* on its way up to a parent */
    uint8_t *reorg_key;                             /* where a reorg has got to */
};

struct tree {
    struct os *os;
    struct pool *pool;
    struct gate *gate;
    struct shared_tree *shared;
    uint32_t block_bytes;
    struct hints *hints;
    struct editor editor;
    struct workbench work;
};

void tree_format(struct shared_tree *shared, const struct checkpoint *checkpoint);

/* `portable` forbids vector instructions. Detach whatever this returns. */
int tree_attach(struct tree *tree, struct pool *pool, struct gate *gate, struct shared_tree *shared,
                bool portable);
void tree_detach(struct tree *tree);

#endif
