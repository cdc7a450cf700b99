#include "engine/tree/family.h"

#include "engine/tree/space.h"

int family_find(struct tree *tree, hail_bytes key, uint32_t level, struct family *family)
{
    *family = (struct family){.copies = {tree->work.left, tree->work.right, tree->work.parent}};
    struct path_end end;
    TRY(tree_copy(tree, key, level + 1, family->copies[PARENT], &end));
    family->views[PARENT] = end.view;
    family->index = end.place.index;
    return HAIL_OK;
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

int family_change(struct tree *tree, struct family *family, family_plan *plan,
                  enum packing *outcome)
{
    TRY(copy_children(tree, family));
    *outcome = INTERRUPTED;
    if (!view_is_valid(&family->views[PARENT]))
        return HAIL_OK;
    if (!are_neighbours(family))
        return tree_is_broken(tree, family->copies[PARENT]->block.number);

    enum packing planned = plan(tree, family);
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
