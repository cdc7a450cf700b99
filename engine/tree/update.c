#include "engine/tree/update.h"

#include "engine/format/search.h"
#include "engine/journal/commit.h"
#include "engine/shared/patience.h"
#include "engine/tree/large.h"
#include "engine/tree/merge.h"
#include "engine/tree/reorg.h"
#include "engine/tree/shift.h"
#include "engine/tree/split.h"

enum {
    WORTHWHILE_REORG_SHARE = 1024
};

/* A latched leaf that the update is sure to fit. */
struct target {
    struct record entry; /* the update as the leaf takes it */
    struct path_end end;
    const struct node *rebuilt; /* what the leaf becomes, if it cannot be edited in place */

    /* The new value and the old, if they are large; otherwise their size is 0. */
    struct large_value stored, replaced;
};

/*
 * A reorg is the last resort when the tree cannot grow. Recovery needs it most: the crashed session
 * may have fitted its updates into the file only by a reorg of its own, which was not journaled.
 * One that frees next to nothing is not repeated, or each update would cost a pass over the tree.
 */
static int reorg_for_room(struct tree *tree, int obstacle)
{
    hail_error cause = tree->os->error;
    hail_reorg_report report = {0};
    TRY(tree_reorg(tree, &report));
    uint64_t worthwhile =
        obstacle == HAIL_ENOSPC ? report.nodes_visited / WORTHWHILE_REORG_SHARE : 0;
    if (report.blocks_freed > worthwhile)
        return HAIL_OK;
    if (obstacle == HAIL_TOO_DEEP)
        return FAIL(tree->os, HAIL_ELIMIT, "the tree of %s has reached its greatest depth",
                    tree->pool->file.path);
    tree->os->error = cause;
    return obstacle;
}

/* A full leaf may lack room even for a delete, if the next key borrowed bytes from this one. */
static const struct node *rebuild_without_key(struct tree *tree, const struct path_end *end)
{
    memcpy(tree->work.left, end->view.block, tree->block_bytes);
    return view_is_valid(&end->view) && node_copy_without(&tree->editor, tree->work.new_left,
                                                          tree->work.left, end->place.index)
               ? tree->work.new_left
               : NULL;
}

static enum urgency urgency_of(const struct record *update, enum update_mode mode)
{
    return mode == UPDATE_REDO || update->type == RECORD_DELETE ? MUST_SUCCEED : CAN_FAIL;
}

static int make_room(struct tree *tree, const struct record *update, enum update_mode mode,
                     const struct path_end *end, bool is_first_try)
{
    bool shifted = false;
    if (is_first_try && !end->place.found && pool_is_outgrown(tree->pool))
        TRY(tree_shift(tree, update->body, &shifted));
    if (shifted)
        return HAIL_OK;

    enum urgency urgency = urgency_of(update, mode);
    struct leaf_split split;
    int result = tree_make_room(tree, end, update, urgency, &split);
    if (result == HAIL_TOO_DEEP || (result == HAIL_ENOSPC && urgency == MUST_SUCCEED))
        return reorg_for_room(tree, result);
    return result;
}

static bool is_place_of(const struct tree *tree, const struct path_end *end, hail_bytes key)
{
    struct place place;
    return node_search(node_of(&end->view), key, tree->editor.vectors, &place) &&
           place.index == end->place.index && place.found == end->place.found;
}

/* Puts the value in overflow blocks. On success the caller is inside a change. */
static int store_large_value(struct tree *tree, enum update_mode mode, struct target *target)
{
    struct record *entry = &target->entry;
    enum urgency urgency = urgency_of(entry, mode);
    struct large_value stored;
    int result = HAIL_OK;
    if (mode != UPDATE_REDO)
        journal_expect_large_values(tree->pool->journal);
    change_begin(tree->pool);
    do
        result = large_value_store(tree, entry->value, urgency, &stored);
    while (result == HAIL_ENOSPC && urgency == MUST_SUCCEED &&
           (result = reorg_for_room(tree, result)) == HAIL_OK);
    if (result != HAIL_OK) {
        change_end(tree->pool);
        return result;
    }
    target->stored = stored;
    *entry = (struct record){RECORD_PUT_REFERENCE, entry->body, {&target->stored, sizeof stored}};
    return HAIL_OK;
}

/*
 * Notes the large value that the update will replace, and reads it through. Damage in it must show
 * now: once the update is journaled, every recovery would meet that damage again. HAIL_RETRY.
 */
static int inspect_replaced(struct tree *tree, struct target *target, struct large_reading *reading)
{
    const struct path_end *end = &target->end;
    if (!end->place.found || !node_value_is_large(node_of(&end->view), end->place.index)) {
        target->replaced.size = 0;
        return HAIL_OK;
    }
    struct large_value old = node_large_value(node_of(&end->view), end->place.index);
    if (!view_is_valid(&end->view))
        return HAIL_RETRY;
    if (target->replaced.size == 0 || target->replaced.identity != old.identity)
        TRY(large_value_read(tree, old, HEAT_SCAN, reading, NULL));
    target->replaced = old;
    return HAIL_OK;
}

/* Finds the key's leaf and latches it, once it has room for the update. */
static int latch_leaf(struct tree *tree, enum update_mode mode, struct target *target)
{
    const struct record *update = &target->entry;
    struct path_end *end = &target->end;
    struct large_reading reading = {0};
    for (unsigned attempts = 0;;) {
        TRY(tree_find_leaf(tree, update->body, HEAT_SCAN, end));
        if (update->type == RECORD_DELETE && !end->place.found)
            return HAIL_ENOTFOUND;
        int result = inspect_replaced(tree, target, &reading);
        if (result == HAIL_RETRY) {
            TRY(try_again(tree->os, &attempts));
            continue;
        }
        TRY(result);
        /* Two lines that we are about to write, and that are seldom in our cache. */
        __builtin_prefetch(&tree->pool->journal->shared->reserved, 1);
        __builtin_prefetch((uint8_t *)end->view.block + tree->block_bytes - CACHE_LINE_BYTES, 1);

        bool fits = node_has_room(node_of(&end->view), tree->block_bytes, &end->place, update);
        target->rebuilt =
            !fits && update->type == RECORD_DELETE ? rebuild_without_key(tree, end) : NULL;
        if (!fits && target->rebuilt == NULL) {
            TRY(make_room(tree, update, mode, end, attempts == 0));
        } else if (view_try_latch(tree->pool, &end->view)) {
            CHECK(is_place_of(tree, end, update->body), "a node knows its own range");
            frame_warm(tree->pool, end->view.frame, HEAT_LEAF);
            return HAIL_OK;
        }
        TRY(try_again(tree->os, &attempts));
    }
}

static void edit_leaf(struct tree *tree, const struct target *target)
{
    if (target->rebuilt != NULL)
        block_replace(target->end.view.block, &target->rebuilt->block, tree->block_bytes);
    else
        node_apply(&tree->editor, node_of(&target->end.view), &target->end.place, &target->entry);
}

/* After an update that gave `result`: frees the large value that is no longer the key's. */
static int drop_large_value(struct tree *tree, const struct target *target, int result)
{
    struct large_value unwanted = result == HAIL_OK ? target->replaced : target->stored;
    int freed = unwanted.size > 0 ? large_value_free(tree, unwanted) : HAIL_OK;
    change_end(tree->pool);
    return first_failure(freed, result);
}

/* The recipe of an update. Every other change to a block is a variation on it. */
int tree_update(struct tree *tree, const struct record *update, enum update_mode mode,
                uint64_t *position)
{
    struct pool *pool = tree->pool;
    struct target target;
    target.entry = *update;
    target.stored.size = target.replaced.size = 0;
    const struct view *leaf = &target.end.view;

    /* 1. Enter the gate, so that no epoch begins in the middle of this update. */
    TRY(gate_enter(tree->gate));

    /* 2. Find the leaf, make room in it, and latch it. Every miss and split happens here. */
    int result = value_is_large(update->value.size, tree->block_bytes)
                     ? store_large_value(tree, mode, &target)
                     : HAIL_OK;
    if (result == HAIL_OK)
        result = latch_leaf(tree, mode, &target);
    pool_keep_none(pool);
    if (result != HAIL_OK) {
        if (target.stored.size > 0)
            result = drop_large_value(tree, &target, result);
        gate_leave(tree->gate);
        return result;
    }

    /* 3. If this is its first change since the epoch, journal what it looked like: the undo. */
    if (change_needs_image(pool, leaf))
        result = change_journal_image(pool, leaf);

    /*
     * 4. Journal the update: the redo. Whoever changes this leaf next must wait for our latch, and
     *    so gets a later position. That is why replay in journal order gives the same result.
     */
    if (result == HAIL_OK)
        result =
            journal_append(pool->journal, mode == UPDATE_REDO ? &step_record : update, position);

    /* 5. Stamp the leaf with that position, for the write-ahead rule, and change it. */
    if (result == HAIL_OK) {
        NOTE(tree->os, NOTE_JOURNALED, leaf->block->number);
        change_stamp(pool, leaf, *position);
        edit_leaf(tree, &target);
        NOTE(tree->os, NOTE_CHANGED, leaf->block->number);
    }

    /* 6. Let go. From here every process sees the update, although it is only in memory. */
    bool is_empty = node_of(leaf)->count == 0;
    if (target.stored.size == 0 && target.replaced.size > 0)
        change_begin(pool); /* which goes on until that value is freed */
    view_release(pool, leaf);
    if (target.stored.size > 0 || target.replaced.size > 0)
        result = drop_large_value(tree, &target, result);
    if (result == HAIL_OK && is_empty)
        result = tree_shrink(tree, update->body);
    gate_leave(tree->gate);
    TRY(result);

    /* 7. Only now, holding nothing, wait for the disk. The commit point is in journal_sync(). */
    return mode == UPDATE_SYNC ? journal_group_commit(pool->journal, *position, HAIL_FOR_COMMIT)
                               : journal_keep_up(pool->journal, *position);
}
