/*
 * Two neighbours under one parent are packed by moving entries from the right one into the left.
 * If all of them go, a block is freed. As in a split, the work is done on private copies.
 */
#include "engine/tree/merge.h"

#include "engine/format/edit.h"
#include "engine/pool/change.h"
#include "engine/tree/space.h"

static struct record child_entry(hail_bytes key, const uint32_t *child)
{
    return (struct record){RECORD_PUT, key, {child, sizeof *child}};
}

int family_find(struct tree *tree, hail_bytes key, uint32_t level, struct family *family)
{
    *family = (struct family){.copies = {tree->work.left, tree->work.right, tree->work.parent}};
    struct path_end end;
    TRY(tree_copy(tree, key, level + 1, family->copies[PARENT], &end));
    family->views[PARENT] = end.view;
    family->index = end.place.index;
    return HAIL_OK;
}

/* Appends entries of `right` while they leave `spare` bytes, and returns how many. */
static uint32_t append_entries(struct tree *tree, struct node *to, const struct node *right,
                               int64_t spare)
{
    uint8_t *key = tree->work.moving_key;
    copy_bytes(key, node_low(right));
    uint32_t moved = 0;
    for (; moved < right->count && node_room(to, tree->block_bytes) > spare; moved++) {
        struct record put = {RECORD_PUT, node_next_key(right, moved, key),
                             node_value(right, moved)};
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

/* Gives the parent's copy the new separator, or none. */
static bool build_parent(struct tree *tree, const struct family *family, enum packing outcome)
{
    struct node *parent = family->copies[PARENT];
    const struct node *left = family->copies[LEFT];
    struct record old = {.type = RECORD_DELETE, .body = node_high(left)};
    struct record new = child_entry(node_high(tree->work.new_left), &left->block.number);
    struct node *repacked = tree->work.new_parent;
    bool fits = node_copy(&tree->editor, repacked, whole_node(parent)) &&
                node_try_apply(&tree->editor, repacked, &old) &&
                repacked->count + 1 == parent->count &&
                (outcome == MERGED || node_try_apply(&tree->editor, repacked, &new));
    if (fits)
        block_replace(&parent->block, &repacked->block, tree->block_bytes);
    return fits;
}

static int install(struct tree *tree, const struct family *family, enum packing outcome)
{
    uint64_t stamp = 0;
    TRY(change_log(tree->pool, family->views, FAMILY_SIZE, &step_record, &stamp));
    block_replace(family->views[PARENT].block, &family->copies[PARENT]->block, tree->block_bytes);
    block_replace(family->views[RIGHT].block, &tree->work.new_right->block, tree->block_bytes);
    if (outcome == SHIFTED) {
        block_replace(family->views[LEFT].block, &tree->work.new_left->block, tree->block_bytes);
        return HAIL_OK;
    }
    COUNT(tree->os, merges, 1);
    return space_give_back(tree, &family->views[LEFT]);
}

static bool are_neighbours(const struct family *family)
{
    const struct node *left = family->copies[LEFT];
    const struct node *right = family->copies[RIGHT];
    return left->block.kind == BLOCK_NODE && right->block.kind == BLOCK_NODE &&
           left->block.level + 1 == family->copies[PARENT]->block.level &&
           left->block.level == right->block.level && left->block.number != right->block.number &&
           left->high_bytes > 0 && compare_bytes(node_high(left), node_low(right)) == 0;
}

static int copy_children(struct tree *tree, struct family *family)
{
    int result = HAIL_OK;
    pool_keep_none(tree->pool);
    for (uint32_t side = LEFT; side <= RIGHT && result == HAIL_OK; side++) {
        pool_keep(tree->pool, family->views[side == LEFT ? PARENT : LEFT].frame);
        result = pool_copy(tree->pool, node_child(family->copies[PARENT], family->index + side),
                           &family->copies[side]->block, &family->views[side]);
    }
    pool_keep_none(tree->pool);
    return result;
}

int family_pack(struct tree *tree, struct family *family, bool may_shift, enum packing *outcome)
{
    TRY(copy_children(tree, family));
    *outcome = INTERRUPTED;
    if (!view_is_valid(&family->views[PARENT]))
        return HAIL_OK;
    if (!are_neighbours(family))
        return tree_is_broken(tree, family->copies[PARENT]->block.number);

    enum packing planned = build_children(tree, family, may_shift);
    if (planned == UNCHANGED || !build_parent(tree, family, planned)) {
        *outcome = UNCHANGED;
        return HAIL_OK;
    }
    if (!views_try_latch(tree->pool, family->views, FAMILY_SIZE))
        return HAIL_OK;
    *outcome = planned;
    int result = install(tree, family, planned);
    views_release(tree->pool, family->views, FAMILY_SIZE);
    return result;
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
            TRY(family_pack(tree, &family, false, &outcome));
            if (outcome != MERGED || parent->count > 0)
                return HAIL_OK;
        }
    }
    uint64_t blocks_freed = 0;
    return tree_lower_root(tree, &blocks_freed);
}
