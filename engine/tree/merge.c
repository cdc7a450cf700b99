/*
 * Two neighbours under one parent are packed by moving entries from the right one into the left.
 * If all of them go, a block is freed.
 */
#include "engine/tree/merge.h"

#include "engine/format/edit.h"
#include "engine/pool/change.h"
#include "engine/tree/space.h"

/* Appends entries of `right` while they leave `spare` bytes, and returns how many. */
static uint32_t append_entries(struct tree *tree, struct node *to, const struct node *right,
                               int64_t spare)
{
    uint8_t *key = tree->work.moving_key;
    copy_bytes(key, node_low(right));
    uint32_t moved = 0;
    for (; moved < right->count && node_room(to, tree->block_bytes) > spare; moved++) {
        struct record put = node_entry(right, moved, node_next_key(right, moved, key));
        if (!node_try_apply(&tree->editor, to, &put))
            break;
    }
    return moved;
}

/* Builds the new left node, and the new right one unless that would be empty. */
static enum packing build_children(struct tree *tree, const struct family *family, bool may_shift)
{
    const struct node *left = family->copies[LEFT];
    const struct node *right = family->copies[RIGHT];
    struct node *merged = tree->work.new_right;
    struct slice both = whole_node(left);
    both.high = node_high(right);
    struct record left_link = child_entry(node_high(left), &left->link);
    if (!node_copy(&tree->editor, merged, both) ||
        (left->block.level > 0 && !node_try_apply(&tree->editor, merged, &left_link)))
        return UNCHANGED;
    merged->link = right->link;

    /* A tenth is left free, or the next insert would undo the work. */
    uint32_t moved = append_entries(tree, merged, right, tree->block_bytes / 10);
    if (moved == right->count)
        return MERGED;
    if (!may_shift || left->block.level > 0 || moved <= right->count / 16U)
        return UNCHANGED;
    hail_bytes separator = node_key(right, moved - 1, tree->work.moving_key);
    bool fits = node_copy(&tree->editor, tree->work.new_left,
                          (struct slice){merged, 0, merged->count, both.low, separator}) &&
                node_copy(&tree->editor, merged,
                          (struct slice){right, moved, right->count, separator, both.high});
    return fits ? SHIFTED : UNCHANGED;
}

static enum packing merge_only(struct tree *tree, const struct family *family)
{
    return build_children(tree, family, false);
}

enum packing merge_or_fill_left(struct tree *tree, const struct family *family)
{
    return build_children(tree, family, true);
}

int tree_lower_root(struct tree *tree, uint64_t *blocks_freed)
{
    for (;;) {
        struct view views[2];
        struct node *root = tree->work.parent;
        TRY(pool_copy(tree->pool, HAIL_ROOT_BLOCK, &root->block, &views[0]));
        if (root->block.level == 0 || root->count > 0)
            return HAIL_OK;
        pool_keep_none(tree->pool);
        pool_keep(tree->pool, views[0].frame);
        int result = pool_view(tree->pool, root->link, HEAT_INNER, &views[1]);
        pool_keep_none(tree->pool);
        TRY(result);
        if (!views_try_latch(tree->pool, views, 2))
            return HAIL_OK; /* an only child is harmless; the next delete or reorg will see to it */

        const struct block *child = views[1].block;
        uint64_t stamp = 0;
        result = child->kind == BLOCK_NODE && child->level + 1 == root->block.level
                     ? change_log(tree->pool, views, 2, &step_record, &stamp)
                     : tree_is_broken(tree, child->number);
        if (result == HAIL_OK) {
            block_replace(views[0].block, child, tree->block_bytes);
            result = space_give_back(tree, &views[1]);
        }
        views_release(tree->pool, views, 2);
        TRY(result);
        COUNT(tree->os, merges, 1);
        ++*blocks_freed;
    }
}

int tree_shrink(struct tree *tree, hail_bytes key)
{
    for (uint32_t level = 0;; level++) {
        struct family family;
        int result = family_find(tree, key, level, &family);
        if (result == HAIL_ABOVE_ROOT)
            break;
        TRY(result);
        const struct node *parent = family.copies[PARENT];
        if (parent->count > 0) {
            enum packing outcome = UNCHANGED;
            family.index = (uint32_t)min_u64(family.index, parent->count - 1U);
            TRY(family_change(tree, &family, merge_only, &outcome));
            if (outcome != MERGED || parent->count > 0)
                return HAIL_OK;
        }
    }
    uint64_t blocks_freed = 0;
    return tree_lower_root(tree, &blocks_freed);
}
