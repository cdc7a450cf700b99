#include "engine/tree/integ.h"

#include "engine/format/block_set.h"
#include "engine/tree/space.h"

/* A node on the path from the root, and how far we are through its entries. */
struct step {
    struct node *node;
    uint32_t next_index;
    hail_bytes key;      /* the last one passed */
    hail_bytes previous; /* the one before that */
};

struct walk {
    struct tree *tree;
    hail_integ_report *report;
    uint32_t block_count;
    uint8_t *seen;
    uint8_t *buffers; /* two blocks for each step: the node, then its two keys */
    struct step path[HAIL_MAX_DEPTH];
};

static int damage(struct walk *walk, uint32_t block, const char *what)
{
    return FAIL(walk->tree->os, HAIL_ECORRUPT, "block %u of %s is damaged: %s", block,
                walk->tree->pool->file.path, what);
}

static int fetch(struct walk *walk, uint32_t block, enum block_kind kind, struct node *copy)
{
    struct view view;
    TRY(pool_copy(walk->tree->pool, block, &copy->block, &view));
    if (block > walk->block_count || block_set_has(walk->seen, block))
        return damage(walk, block, "it is referred to twice");
    block_set_add(walk->seen, block);
    if (copy->block.kind != kind)
        return damage(walk, block,
                      kind == BLOCK_FREE               ? "it is on the free list but in use"
                      : copy->block.kind == BLOCK_FREE ? "it is in the tree but free"
                                                       : "it is of the wrong kind for its place");
    if (!node_is_well_formed(copy, walk->tree->block_bytes))
        return damage(walk, block, "bad layout");
    return HAIL_OK;
}

/* Puts a node on the path, and checks it against what its parent says of it. */
static int enter(struct walk *walk, size_t depth, uint32_t block, hail_bytes low, hail_bytes high)
{
    size_t block_bytes = walk->tree->block_bytes;
    uint8_t *buffer = walk->buffers + 2 * depth * block_bytes;
    struct node *node = (void *)buffer;
    TRY(fetch(walk, block, BLOCK_NODE, node));
    if (depth > 0 && node->block.level + 1 != walk->path[depth - 1].node->block.level)
        return damage(walk, block, "its level is not one below its parent's");
    if (compare_bytes(node_low(node), low) != 0 || compare_bytes(node_high(node), high) != 0)
        return damage(walk, block, "its fences are not its parent's separators");

    copy_bytes(buffer + block_bytes, low);
    walk->path[depth] = (struct step){
        node, 0, {buffer + block_bytes, low.size}, {buffer + block_bytes + block_bytes / 2, 0}};
    hail_level_report *level = &walk->report->levels[node->block.level];
    level->nodes++;
    level->entries += node->count;
    struct node *live = walk->tree->work.new_left; /* without what deletes left behind */
    if (!node_copy(&walk->tree->editor, live, whole_node(node)))
        return damage(walk, block, "its strings overlap");
    level->used_bytes += block_used_bytes(&live->block);
    return HAIL_OK;
}

static int check_large_value(struct walk *walk, struct large_value value)
{
    const uint32_t block_bytes = walk->tree->block_bytes;
    struct node *copy = walk->tree->work.left;
    const struct overflow *overflow = (const void *)copy;
    uint32_t block = value.first_block;
    for (size_t offset = 0; offset < value.size; offset += overflow_capacity(block_bytes)) {
        TRY(fetch(walk, block, BLOCK_OVERFLOW, copy));
        if (!overflow_holds(overflow, value, offset, block_bytes))
            return damage(walk, block, "it is not the next piece of the value that leads to it");
        walk->report->overflow_blocks++;
        block = overflow->next;
    }
    walk->report->large_values++;
    walk->report->value_bytes += value.size;
    return HAIL_OK;
}

static int pass_entry(struct walk *walk, struct step *step, uint32_t index)
{
    const struct node *node = step->node;
    step->previous.size = step->key.size;
    copy_bytes((uint8_t *)step->previous.data, step->key);
    step->key = node_next_key(node, index, (uint8_t *)step->key.data);
    if (compare_bytes(step->previous, step->key) >= 0)
        return damage(walk, node->block.number, "its keys are out of order");
    if (min_u64(common_prefix(step->previous, step->key), MAX_SHARED_BYTES) !=
        code_shared_bytes(node_codes(node)[index]))
        return damage(walk, node->block.number, "a key's code is wrong");
    if (node->high_bytes > 0 && compare_bytes(step->key, node_high(node)) > 0)
        return damage(walk, node->block.number, "a key is above its high fence");
    if (node->block.level > 0)
        return HAIL_OK;
    walk->report->keys++;
    walk->report->key_bytes += step->key.size;
    if (node_value_is_large(node, index))
        return check_large_value(walk, node_large_value(node, index));
    walk->report->value_bytes += node_value(node, index).size;
    return HAIL_OK;
}

static int check_tree(struct walk *walk)
{
    const hail_bytes no_bound = {"", 0};
    TRY(enter(walk, 0, HAIL_ROOT_BLOCK, no_bound, no_bound));
    walk->report->depth = walk->path[0].node->block.level + 1U;
    for (size_t depth = 1; depth > 0;) {
        struct step *step = &walk->path[depth - 1];
        const struct node *node = step->node;
        bool is_inner = node->block.level > 0;
        uint32_t index = step->next_index++;
        if (index < node->count) {
            TRY(pass_entry(walk, step, index));
            if (is_inner)
                TRY(enter(walk, depth++, node_child(node, index), step->previous, step->key));
        } else if (index == node->count && is_inner) {
            TRY(enter(walk, depth++, node->link, step->key, node_high(node)));
        } else {
            depth--;
        }
    }
    return HAIL_OK;
}

static int check_free_list(struct walk *walk)
{
    struct free_list list = space_free_list(walk->tree);
    struct node *node = (void *)walk->buffers;
    for (uint32_t block = list.head; block != 0; block = node->link) {
        TRY(fetch(walk, block, BLOCK_FREE, node));
        walk->report->free_blocks++;
    }
    for (uint32_t block = HAIL_ROOT_BLOCK; block <= walk->block_count; block++) {
        if (!block_set_has(walk->seen, block))
            return damage(walk, block, "it is neither in the tree nor on the free list");
    }
    if (walk->report->free_blocks != list.count)
        return damage(walk, list.head, "the free list is not as long as the header says");
    if (walk->report->large_values != shared_load(&walk->tree->shared->large_values))
        return damage(walk, HAIL_ROOT_BLOCK, "the header miscounts the large values below it");
    return HAIL_OK;
}

int tree_check(struct tree *tree, hail_integ_report *report)
{
    struct walk walk = {
        .tree = tree, .report = report, .block_count = pool_block_count(tree->pool)};
    *report = (hail_integ_report){.block_bytes = tree->block_bytes, .blocks = walk.block_count};
    walk.seen = block_set_new(tree->os, walk.block_count);
    walk.buffers = os_allocate(tree->os, (size_t)2 * HAIL_MAX_DEPTH * tree->block_bytes);
    int result = walk.seen != NULL && walk.buffers != NULL ? check_tree(&walk) : HAIL_ENOMEM;
    if (result == HAIL_OK)
        result = check_free_list(&walk);
    os_free(tree->os, walk.seen);
    os_free(tree->os, walk.buffers);
    return result;
}
