#include "engine/tree/reorg.h"

#include "engine/shared/patience.h"
#include "engine/tree/merge.h"
#include "engine/tree/space.h"

/* Moves `key` to the least key above `fence`. */
static void move_past(struct tree *tree, hail_bytes fence, hail_bytes *key)
{
    uint8_t *buffer = tree->work.reorg_key;
    *copy_bytes(buffer, fence) = 0;
    *key = (hail_bytes){buffer, fence.size + 1};
}

/* Only a damaged node ends before the key that led to it. */
static int move_past_node(struct tree *tree, const struct node *node, hail_bytes *key)
{
    if (node->high_bytes == 0) {
        key->size = 0;
        return HAIL_OK;
    }
    if (compare_bytes(node_high(node), *key) < 0)
        return tree_is_broken(tree, node->block.number);
    move_past(tree, node_high(node), key);
    return HAIL_OK;
}

/* Packs the node for `key` with its right neighbour. An empty key is the end of the level. */
static int pack_step(struct tree *tree, uint32_t level, hail_bytes *key, hail_reorg_report *report)
{
    struct family family;
    TRY(family_find(tree, *key, level, &family));
    const struct node *parent = family.copies[PARENT];
    if (family.index == parent->count) {
        report->nodes_visited++;
        return move_past_node(tree, parent, key);
    }
    enum packing outcome = UNCHANGED;
    TRY(family_change(tree, &family, merge_or_fill_left, &outcome));
    if (outcome == INTERRUPTED)
        return HAIL_RETRY;
    report->nodes_visited++;
    report->blocks_freed += outcome == MERGED;
    if (outcome == SHIFTED)
        return move_past_node(tree, tree->work.new_left, key);
    return outcome == UNCHANGED ? move_past_node(tree, family.copies[LEFT], key) : HAIL_OK;
}

/* HAIL_ABOVE_ROOT if the level has no parents. */
static int pack_level(struct tree *tree, uint32_t level, hail_reorg_report *report)
{
    hail_bytes key;
    move_past(tree, (hail_bytes){0}, &key);
    for (unsigned attempts = 0; key.size > 0;) {
        TRY(member_check_running(tree->pool->member));
        TRY(gate_enter(tree->gate));
        int result = pack_step(tree, level, &key, report);
        gate_leave(tree->gate);
        if (result == HAIL_RETRY)
            result = try_again(tree->os, &attempts);
        else
            attempts = 0;
        TRY(result);
    }
    return HAIL_OK;
}

static int pack_once(struct tree *tree, hail_reorg_report *report)
{
    int result = HAIL_OK;
    for (uint32_t level = 0; result == HAIL_OK; level++)
        result = pack_level(tree, level, report);
    if (result != HAIL_ABOVE_ROOT)
        return result;
    TRY(gate_enter(tree->gate));
    result = tree_lower_root(tree, &report->blocks_freed);
    gate_leave(tree->gate);
    return result;
}

/* Whether it has fewer nodes than a binary tree of its depth. Release 1.0 could build such trees.
 */
static int is_too_tall(struct tree *tree, bool *too_tall)
{
    struct view view;
    TRY(pool_copy(tree->pool, HAIL_ROOT_BLOCK, &tree->work.parent->block, &view));
    uint64_t nodes = pool_block_count(tree->pool) - space_free_list(tree).count;
    *too_tall = nodes >> tree->work.parent->block.level == 0;
    return HAIL_OK;
}

/* Only siblings are merged. But merging parents makes siblings of cousins, for another pass. */
int tree_reorg(struct tree *tree, hail_reorg_report *report)
{
    for (unsigned pass = 0; pass < 2 * HAIL_MAX_DEPTH; pass++) {
        uint64_t freed_before = report->blocks_freed;
        bool too_tall = false;
        TRY(pack_once(tree, report));
        TRY(is_too_tall(tree, &too_tall));
        if (!too_tall || report->blocks_freed == freed_before)
            break;
    }
    return HAIL_OK;
}
