#include "engine/tree/tree.h"

#include "engine/format/search.h"
#include "engine/tree/hints.h"

enum {
    /* The workbench, and the editor's key and string moves. */
    PRIVATE_BLOCKS = sizeof(struct workbench) / sizeof(void *) + 1 + sizeof(uint16_t)
};

void tree_format(struct shared_tree *shared, const struct checkpoint *checkpoint)
{
    shared_store(&shared->free_head, checkpoint->free_head);
    shared_store(&shared->free_count, checkpoint->free_count);
    shared_store(&shared->large_values, checkpoint->large_values);
}

static void *take_block(uint8_t **memory, uint32_t block_bytes)
{
    *memory += block_bytes;
    return *memory - block_bytes;
}

int tree_attach(struct tree *tree, struct pool *pool, struct gate *gate, struct shared_tree *shared,
                bool portable)
{
    const uint32_t size = pool->block_bytes;
    *tree = (struct tree){
        .os = pool->os, .pool = pool, .gate = gate, .shared = shared, .block_bytes = size};
    size_t hints_bytes = round_up(sizeof *tree->hints, CACHE_LINE_BYTES);
    tree->hints = os_allocate_zeroed(tree->os, hints_bytes + (size_t)PRIVATE_BLOCKS * size);
    if (tree->hints == NULL)
        return HAIL_ENOMEM;

    uint8_t *memory = (uint8_t *)tree->hints + hints_bytes;
    struct workbench *work = &tree->work;
    work->left = take_block(&memory, size);
    work->right = take_block(&memory, size);
    work->parent = take_block(&memory, size);
    work->new_left = take_block(&memory, size);
    work->new_right = take_block(&memory, size);
    work->new_parent = take_block(&memory, size);
    work->moving_key = take_block(&memory, size);
    work->separator = take_block(&memory, size);
    work->reorg_key = take_block(&memory, size);
    uint8_t *key = take_block(&memory, size);
    tree->editor = (struct editor){size, !portable && search_has_vectors(), key, (void *)memory};
    return HAIL_OK;
}

void tree_detach(struct tree *tree)
{
    if (tree->hints != NULL)
        os_free(tree->os, tree->hints);
    tree->hints = NULL;
}
