/*
 * The new nodes are built from a private copy, with nothing latched, and then installed in one
 * short step if nobody has changed the old ones meanwhile.
 */
#include "engine/tree/split.h"

#include "engine/format/edit.h"
#include "engine/format/strings.h"
#include "engine/pool/change.h"
#include "engine/tree/find.h"
#include "engine/tree/space.h"

enum {
    REPACK_MARGIN_SHARE = 16,
    MIN_SEPARATORS_TO_SPLIT = 3, /* one stays on each side, and one moves up */
};

/*
 * An inner node is never too full for its third separator, so one that is split has at least three.
 * The worst case is the smallest block and the longest keys. Six of those are counted: two fences,
 * three entries, and a new tail for the third one's neighbour. Then come the entries' own bytes,
 * the header, the dictionary and the margin.
 */
_Static_assert(6 * HAIL_MAX_KEY_BYTES(HAIL_MIN_BLOCK_BYTES) +
                       MIN_SEPARATORS_TO_SPLIT *
                           (ENTRY_BYTES + 3 * STRING_HEAD_BYTES + sizeof(uint32_t)) +
                       sizeof(struct node) + HAIL_MIN_BLOCK_BYTES / 16 +
                       HAIL_MIN_BLOCK_BYTES / REPACK_MARGIN_SHARE <=
                   HAIL_MIN_BLOCK_BYTES,
               "an inner node holds three separators");

/* A node that is full, and what it is too full for. */
struct crowded {
    struct path_end end;
    const struct node *copy;
    struct record update;
    uint32_t level;
};

/* What stays the same all the way up from the leaf. */
struct errand {
    enum urgency urgency;
    struct leaf_split *split;
};

/* Builds the node without its unused strings. True if that makes enough room to last a while. */
static bool build_repacked(struct tree *tree, const struct crowded *crowded)
{
    struct node *packed = tree->work.new_left;
    if (!node_copy(&tree->editor, packed, whole_node(crowded->copy)))
        return false;
    size_t margin = packed->count > 1 ? tree->block_bytes / REPACK_MARGIN_SHARE : 0;
    size_t need = node_need(packed, &crowded->end.place, &crowded->update);
    return node_room(packed, tree->block_bytes) >= (int64_t)(need + margin);
}

/*
 * The entries are the same, so a leaf keeps its stamp, and no transaction that read it conflicts.
 * An inner node is logged all the same. If it stayed clean it could be evicted before the split
 * that it makes room for, and come back as full as it was, again and again.
 */
static int install_repacked(struct tree *tree, const struct crowded *crowded)
{
    const struct view *view = &crowded->end.view;
    if (!view_try_latch(tree->pool, view))
        return HAIL_OK;
    uint64_t stamp = 0;
    int result =
        crowded->level > 0 ? change_log(tree->pool, view, 1, &step_record, &stamp) : HAIL_OK;
    if (result == HAIL_OK)
        block_replace(view->block, &tree->work.new_left->block, tree->block_bytes);
    view_release(tree->pool, view);
    return result;
}

static size_t entry_weight(const struct node *node, uint32_t index)
{
    return ENTRY_BYTES + node_tail(node, index).size + node_value(node, index).size;
}

/*
 * How many entries make about half of the node's bytes: at least one, and never all. The new entry
 * counts on its side, which matters when only a few fit.
 */
static uint32_t middle_by_weight(const struct crowded *crowded)
{
    const struct node *node = crowded->copy;
    const struct place *place = &crowded->end.place;
    size_t newcomer =
        crowded->update.body.size - place->shared_with_previous + crowded->update.value.size;
    size_t total = newcomer;
    for (uint32_t i = 0; i < node->count; i++)
        total += entry_weight(node, i);
    uint32_t split = 1;
    for (size_t left = entry_weight(node, 0); split + 1 < node->count; split++) {
        size_t next = entry_weight(node, split);
        if (2 * (left + (place->index <= split ? newcomer : 0)) + next >= total)
            break;
        left += next;
    }
    return split;
}

/* How many entries go left. */
static uint32_t choose_split(const struct crowded *crowded)
{
    const struct node *node = crowded->copy;
    uint32_t count = node->count;
    if (count <= 1)
        return crowded->end.place.index;
    /* Keys that arrive in order will not come back, so the left node stays full. */
    bool in_order = node->high_bytes == 0 || node->block.appends >= count / 2;
    uint32_t split =
        crowded->end.place.index == count && in_order ? count : middle_by_weight(crowded);

    /*
     * Each half of an inner node keeps a separator, and so two children. Then every level has at
     * least twice the nodes of the one above, and the depth is logarithmic. A half with a single
     * child would leave its twin all but full, and the right order of keys would split that again
     * at once, at every level: the tree would gain a level for every few keys.
     */
    return crowded->level == 0 ? split : (uint32_t)min_u64(split, count - 2);
}

static bool build_halves(struct tree *tree, const struct node *node, uint32_t split,
                         hail_bytes separator)
{
    /* An inner node's separator moves up, and its child becomes the left node's link. */
    uint32_t right_first = node->block.level == 0 ? split : split + 1;
    return right_first <= node->count &&
           node_copy(&tree->editor, tree->work.new_left,
                     (struct slice){node, 0, split, node_low(node), separator}) &&
           node_copy(&tree->editor, tree->work.new_right,
                     (struct slice){node, right_first, node->count, separator, node_high(node)});
}

/* Builds the two halves. The separator is the left one's high fence. */
static bool build_split(struct tree *tree, const struct crowded *crowded)
{
    const struct node *node = crowded->copy;
    uint8_t *buffer = tree->work.moving_key;
    uint32_t split = choose_split(crowded);
    if (crowded->level > 0)
        return node->count >= MIN_SEPARATORS_TO_SPLIT &&
               build_halves(tree, node, split, node_key(node, split, buffer));
    if (split == 0)
        return build_halves(tree, node, 0, crowded->update.body);

    if (split < node->count) {
        /* The shortest separator: the right node's first key, up to where it differs. */
        hail_bytes first = node_key(node, split, buffer);
        size_t shared = code_shared_bytes(node_codes(node)[split]);
        if (shared < MAX_SHARED_BYTES && shared + 1 < first.size &&
            build_halves(tree, node, split, (hail_bytes){buffer, shared + 1}))
            return true;
    }
    return build_halves(tree, node, split, node_key(node, split - 1, buffer));
}

/*
 * Adds a new block to `views[0]`, ahead of the `count` that follow it, then latches and logs them
 * all. `*ready` is false, and nothing is latched, if one of them has changed.
 */
static int latch_with_new_block(struct tree *tree, enum urgency urgency, struct view *views,
                                size_t count, bool *ready)
{
    TRY(space_take(tree, urgency, &views[0]));
    *ready = views_try_latch(tree->pool, views + 1, count);
    size_t latched = *ready ? count + 1 : 1;
    uint64_t stamp = 0;
    int result = change_log(tree->pool, views, latched, &step_record, &stamp);
    if (result == HAIL_OK && !*ready)
        result = space_give_back(tree, &views[0]);
    if (result != HAIL_OK || !*ready)
        views_release(tree->pool, views, latched);
    return result;
}

static void report_split(struct errand errand, const struct crowded *crowded,
                         const struct block *new_block)
{
    const struct block *old = &crowded->copy->block;
    if (crowded->level == 0)
        *errand.split =
            (struct leaf_split){old->number, new_block->number, old->stamp, new_block->stamp};
}

/* The root never moves. Its contents go down into a new only child, which can then be split. */
static int grow_tree(struct tree *tree, struct errand errand, const struct crowded *root)
{
    if (root->level + 1 == HAIL_MAX_DEPTH)
        return HAIL_TOO_DEEP;
    struct view views[2] = {[1] = root->end.view};
    bool ready = false;
    TRY(latch_with_new_block(tree, errand.urgency, views, 1, &ready));
    if (!ready)
        return HAIL_OK;
    block_replace(views[0].block, &root->copy->block, tree->block_bytes);
    struct node *node = node_of(&views[1]);
    node_format(node, tree->block_bytes, (uint8_t)(root->level + 1), (hail_bytes){0},
                (hail_bytes){0});
    node->link = views[0].block->number;
    report_split(errand, root, views[0].block);
    NOTE(tree->os, NOTE_DEEPENED, views[0].block->number);
    views_release(tree->pool, views, 2);
    return HAIL_OK;
}

/* The old block keeps the right half, so the parent's entry for it stays right. */
static int install_split(struct tree *tree, struct errand errand, const struct crowded *crowded,
                         const struct path_end *parent, struct record separator)
{
    struct view views[3] = {[1] = crowded->end.view, [2] = parent->view};
    bool ready = false;
    TRY(latch_with_new_block(tree, errand.urgency, views, 2, &ready));
    if (!ready)
        return HAIL_OK;
    block_replace(views[0].block, &tree->work.new_left->block, tree->block_bytes);
    block_replace(views[1].block, &tree->work.new_right->block, tree->block_bytes);
    CHECK(compare_bytes(node_high(node_of(&views[0])), node_low(node_of(&views[1]))) == 0,
          "a node knows its own range: the halves meet at the separator");
    separator.value.data = &views[0].block->number;
    node_apply(&tree->editor, node_of(&parent->view), &parent->place, &separator);
    frame_warm(tree->pool, views[0].frame, crowded->level == 0 ? HEAT_LEAF : HEAT_INNER);
    report_split(errand, crowded, views[0].block);
    NOTE(tree->os, NOTE_SPLIT, views[0].block->number);
    views_release(tree->pool, views, 3);
    COUNT(tree->os, splits, 1);
    return HAIL_OK;
}

/* Splits the node, unless its parent is full too: then `*climb` is set, and `crowded` is that. */
static int split_or_climb(struct tree *tree, struct errand errand, struct crowded *crowded,
                          bool *climb)
{
    uint32_t number = crowded->copy->block.number;
    if (number == HAIL_ROOT_BLOCK)
        return grow_tree(tree, errand, crowded);
    if (!build_split(tree, crowded))
        return tree_is_broken(tree, number);

    uint8_t *key = tree->work.separator;
    hail_bytes fence = node_high(tree->work.new_left);
    struct record separator = {RECORD_PUT, {key, fence.size}, {NULL, sizeof(uint32_t)}};
    copy_bytes(key, fence);
    struct path_end parent;
    int result = tree_find(tree, separator.body, crowded->level + 1, HEAT_INNER, &parent);
    if (result != HAIL_OK)
        return result == HAIL_ABOVE_ROOT ? HAIL_OK : result;
    pool_keep(tree->pool, parent.view.frame);

    const struct node *node = node_of(&parent.view);
    bool is_parent = !parent.place.found && node_child(node, parent.place.index) == number;
    bool fits = node_has_room(node, tree->block_bytes, &parent.place, &separator);
    if (!view_is_valid(&parent.view) || !view_is_valid(&crowded->end.view))
        return HAIL_OK;
    if (!is_parent)
        return tree_is_broken(tree, number);
    if (fits)
        return install_split(tree, errand, crowded, &parent, separator);
    *crowded = (struct crowded){.end = parent, .update = separator, .level = crowded->level + 1};
    *climb = true;
    return HAIL_OK;
}

int tree_make_room(struct tree *tree, const struct path_end *leaf, const struct record *update,
                   enum urgency urgency, struct leaf_split *split)
{
    *split = (struct leaf_split){0};
    struct crowded crowded = {.end = *leaf, .update = *update};
    frame_warm(tree->pool, leaf->view.frame, HEAT_LEAF);
    for (bool climb = true; climb;) {
        struct node *copy = tree->work.left;
        memcpy(copy, crowded.end.view.block, tree->block_bytes);
        crowded.copy = copy;
        if (!view_is_valid(&crowded.end.view) ||
            node_has_room(copy, tree->block_bytes, &crowded.end.place, &crowded.update))
            break;
        pool_keep_none(tree->pool);
        pool_keep(tree->pool, crowded.end.view.frame);
        if (build_repacked(tree, &crowded))
            return install_repacked(tree, &crowded);
        climb = false;
        TRY(split_or_climb(tree, (struct errand){urgency, split}, &crowded, &climb));
    }
    return HAIL_OK;
}
