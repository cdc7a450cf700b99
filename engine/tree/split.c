/*
 * The new nodes are built from a private copy, with nothing latched, and then installed in one
 * short step if nobody has changed the old ones meanwhile.
 */
#include "engine/tree/split.h"

#include "engine/pool/change.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"
#include "engine/tree/search.h"
#include "engine/tree/space.h"

/* A node that is full, and what it is too full for. */
struct crowded {
    struct path_end end;
    const struct node *copy;
    struct record update;
    uint32_t level;
};

/* Installs the node without its unused strings, if that makes enough room to last a while. */
static bool try_repack(hail_db *db, const struct crowded *crowded)
{
    struct node *packed = scratch(db, SCRATCH_NEW_LEFT);
    if (!node_copy(db, packed, whole_node(crowded->copy)))
        return false;
    size_t margin = packed->count > 1 ? db->block_bytes / 16 : 0;
    size_t need = node_need(packed, &crowded->end.place, &crowded->update);
    if (node_room(packed, db->block_bytes) < (int64_t)(need + margin))
        return false;
    /* The entries are the same, so there is nothing to journal, and nothing to write. */
    if (view_try_latch(db, &crowded->end.view)) {
        change_replace(db, crowded->end.view.block, &packed->block);
        views_release(db, &crowded->end.view, 1);
    }
    return true;
}

static size_t entry_weight(const struct node *node, uint32_t index)
{
    return ENTRY_BYTES + node_tail(node, index).size + node_value(node, index).size;
}

/* How many entries go left. */
static uint32_t choose_split(const struct crowded *crowded)
{
    const struct node *node = crowded->copy;
    uint32_t count = node->count;
    bool is_leaf = crowded->level == 0;
    if (count <= 1)
        return is_leaf ? crowded->end.place.index : 0;
    /* Keys that arrive in order will not come back, so the left node stays full. */
    bool in_order = node->high_bytes == 0 || node->block.appends >= count / 2;
    if (crowded->end.place.index == count && in_order)
        return is_leaf ? count : count - 1;

    size_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += entry_weight(node, i);
    uint32_t split = 1;
    for (size_t left = entry_weight(node, 0); split + 1 < count && 2 * left < total; split++)
        left += entry_weight(node, split);
    return split;
}

static bool build_halves(hail_db *db, const struct node *node, uint32_t split, hail_bytes separator)
{
    /* An inner node's separator moves up, and its child becomes the left node's link. */
    uint32_t right_first = node->block.level == 0 ? split : split + 1;
    return right_first <= node->count &&
           node_copy(db, scratch(db, SCRATCH_NEW_LEFT),
                     (struct slice){node, 0, split, node_low(node), separator}) &&
           node_copy(db, scratch(db, SCRATCH_NEW_RIGHT),
                     (struct slice){node, right_first, node->count, separator, node_high(node)});
}

/* Builds the two halves. The separator is the left one's high fence. */
static bool build_split(hail_db *db, const struct crowded *crowded)
{
    const struct node *node = crowded->copy;
    uint8_t *buffer = scratch(db, SCRATCH_RIGHT);
    uint32_t split = choose_split(crowded);
    if (crowded->level > 0)
        return split < node->count && build_halves(db, node, split, node_key(node, split, buffer));
    if (split == 0)
        return build_halves(db, node, 0, crowded->update.body);

    if (split < node->count) {
        /* The shortest separator: the right node's first key, up to where it differs. */
        hail_bytes first = node_key(node, split, buffer);
        size_t shared = code_shared_bytes(node_codes(node)[split]);
        if (shared < MAX_SHARED_BYTES && shared + 1 < first.size &&
            build_halves(db, node, split, (hail_bytes){buffer, shared + 1}))
            return true;
    }
    return build_halves(db, node, split, node_key(node, split - 1, buffer));
}

/*
 * Adds a new block to `views[0]`, ahead of the `count` that follow it, then latches and logs them
 * all. `*ready` is false, and nothing is latched, if one of them has changed.
 */
static int latch_with_new_block(hail_db *db, struct view *views, size_t count, bool *ready)
{
    TRY(space_take(db, &views[0]));
    *ready = views_try_latch(db, views + 1, count);
    size_t latched = *ready ? count + 1 : 1;
    uint64_t stamp = 0;
    uint64_t old_stamp = *ready ? views[1].block->stamp : 0;
    int result = change_log(db, views, latched, NULL, &stamp);
    if (result == HAIL_OK && *ready)
        db->last_split =
            (struct leaf_split){views[1].block->number, views[0].block->number, old_stamp, stamp};
    if (result == HAIL_OK && !*ready)
        result = space_give_back(db, &views[0]);
    if (result != HAIL_OK || !*ready)
        views_release(db, views, latched);
    return result;
}

/* The root never moves. Its contents go down into a new only child, which can then be split. */
static int grow_tree(hail_db *db, const struct crowded *root)
{
    if (root->level + 1 == HAIL_MAX_DEPTH)
        return FAIL(db, HAIL_ELIMIT, "the tree of %s has reached its greatest depth",
                    db->data.path);
    struct view views[2] = {[1] = root->end.view};
    bool ready = false;
    TRY(latch_with_new_block(db, views, 1, &ready));
    if (!ready)
        return HAIL_OK;
    change_replace(db, views[0].block, &root->copy->block);
    struct node *node = node_of(&views[1]);
    node_format(node, db->block_bytes, (uint8_t)(root->level + 1), (hail_bytes){0},
                (hail_bytes){0});
    node->link = views[0].block->number;
    views_release(db, views, 2);
    return HAIL_OK;
}

/* The old block keeps the right half, so the parent's entry for it stays right. */
static int install_split(hail_db *db, const struct crowded *crowded, const struct path_end *parent,
                         struct record separator)
{
    struct view views[3] = {[1] = crowded->end.view, [2] = parent->view};
    bool ready = false;
    TRY(latch_with_new_block(db, views, 2, &ready));
    if (!ready)
        return HAIL_OK;
    change_replace(db, views[0].block, scratch(db, SCRATCH_NEW_LEFT));
    change_replace(db, views[1].block, scratch(db, SCRATCH_NEW_RIGHT));
    separator.value.data = &views[0].block->number;
    node_apply(db, node_of(&parent->view), &parent->place, &separator);
    frame_warm(db, views[0].frame, crowded->level == 0 ? HEAT_LEAF : HEAT_INNER);
    views_release(db, views, 3);
    COUNT(db, splits, 1);
    return HAIL_OK;
}

static bool has_room(const hail_db *db, const struct node *node, const struct place *place,
                     const struct record *update)
{
    return (int64_t)node_need(node, place, update) <= node_room(node, db->block_bytes);
}

/* Splits the node, unless its parent is full too: then `*climb` is set, and `crowded` is that. */
static int split_or_climb(hail_db *db, struct crowded *crowded, bool *climb)
{
    uint32_t number = crowded->copy->block.number;
    if (number == HAIL_ROOT_BLOCK)
        return grow_tree(db, crowded);
    if (!build_split(db, crowded))
        return tree_is_broken(db, number);

    uint8_t *key = scratch(db, SCRATCH_PARENT);
    hail_bytes fence = node_high(scratch(db, SCRATCH_NEW_LEFT));
    struct record separator = {RECORD_PUT, {key, fence.size}, {NULL, sizeof(uint32_t)}};
    copy_bytes(key, fence);
    struct path_end parent;
    int result = tree_find(db, separator.body, crowded->level + 1, HEAT_INNER, &parent);
    if (result != HAIL_OK)
        return result == HAIL_ENOTFOUND ? HAIL_OK : result;

    const struct node *node = node_of(&parent.view);
    bool is_parent = !parent.place.found && node_child(node, parent.place.index) == number;
    bool fits = has_room(db, node, &parent.place, &separator);
    if (!view_is_valid(&parent.view) || !view_is_valid(&crowded->end.view))
        return HAIL_OK;
    if (!is_parent)
        return tree_is_broken(db, number);
    if (fits)
        return install_split(db, crowded, &parent, separator);
    *crowded = (struct crowded){.end = parent, .update = separator, .level = crowded->level + 1};
    *climb = true;
    return HAIL_OK;
}

int tree_make_room(hail_db *db, const struct record *update)
{
    struct crowded crowded = {.update = *update};
    TRY(tree_find_leaf(db, update->body, HEAT_LEAF, &crowded.end));
    for (bool climb = true; climb;) {
        struct node *copy = scratch(db, SCRATCH_LEFT);
        memcpy(copy, crowded.end.view.block, db->block_bytes);
        crowded.copy = copy;
        if (!view_is_valid(&crowded.end.view) ||
            has_room(db, copy, &crowded.end.place, &crowded.update) || try_repack(db, &crowded))
            break;
        climb = false;
        TRY(split_or_climb(db, &crowded, &climb));
    }
    return HAIL_OK;
}
