#include "engine/tree/space.h"

#include "engine/shared/patience.h"
#include "engine/tree/find.h"

static int lock_free_list(struct tree *tree)
{
    return latch_acquire(tree->pool->member, &tree->shared->free_latch, LATCH_TABLE);
}

static void unlock_free_list(struct tree *tree)
{
    (void)latch_release(tree->pool->member, &tree->shared->free_latch, LATCH_TABLE);
}

/* HAIL_RETRY if the latched block is no longer the first. */
static int unlink_first(struct tree *tree, const struct view *view)
{
    struct free_list list = space_free_list(tree);
    if (list.head != view->block->number)
        return HAIL_RETRY;
    if (view->block->kind != BLOCK_FREE || list.count == 0)
        return tree_is_broken(tree, list.head);
    shared_store(&tree->shared->free_head, node_of(view)->link);
    shared_add(&tree->shared->free_count, -1U);
    return HAIL_OK;
}

static int take_free_block(struct tree *tree, uint32_t number, struct view *view)
{
    TRY(pool_view(tree->pool, number, HEAT_SCAN, view));
    if (!view_try_latch(tree->pool, view))
        return HAIL_RETRY;
    int result = lock_free_list(tree);
    if (result == HAIL_OK) {
        result = unlink_first(tree, view);
        unlock_free_list(tree);
    }
    if (result != HAIL_OK)
        view_release(tree->pool, view);
    return result;
}

int space_take(struct tree *tree, enum urgency urgency, struct view *view)
{
    for (unsigned attempts = 0;;) {
        uint32_t head = shared_load(&tree->shared->free_head);
        if (head == 0)
            return change_add_block(tree->pool, urgency, view);
        int result = take_free_block(tree, head, view);
        if (result != HAIL_RETRY)
            return result;
        TRY(try_again(tree->os, &attempts));
    }
}

int space_give_back(struct tree *tree, const struct view *view)
{
    TRY(member_stop_on(tree->pool->member, lock_free_list(tree)));
    node_format_free(node_of(view), shared_load(&tree->shared->free_head));
    shared_store(&tree->shared->free_head, view->block->number);
    shared_add(&tree->shared->free_count, 1);
    unlock_free_list(tree);
    return HAIL_OK;
}
