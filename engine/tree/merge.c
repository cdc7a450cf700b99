/*
 * Two neighbours under one parent are packed by moving entries from the right one into the left.
 * If all of them go, a block is freed. As in a split, the work is done on private copies.
 */
#include "engine/tree/merge.h"

#include "engine/pool/change.h"
#include "engine/shared/gate.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"
#include "engine/tree/space.h"

enum {
    LEFT,
    RIGHT,
    PARENT,
    FAMILY_SIZE
};
enum outcome {
    UNCHANGED,
    SHIFTED,
    MERGED,
    INTERRUPTED
};

struct family {
    struct view views[FAMILY_SIZE];
    struct node *copies[FAMILY_SIZE];
    uint32_t index; /* of the parent's entry for the left node */
};

static struct record child_entry(hail_bytes key, const uint32_t *child)
{
    return (struct record){RECORD_PUT, key, {child, sizeof *child}};
}

/* Copies the parent of the node for `key` at `level`. HAIL_ENOTFOUND if that is the root. */
static int copy_parent(hail_db *db, hail_bytes key, uint32_t level, struct family *family)
{
    *family = (struct family){.copies = {scratch(db, SCRATCH_LEFT), scratch(db, SCRATCH_RIGHT),
                                         scratch(db, SCRATCH_PARENT)}};
    struct path_end end;
    do {
        TRY(tree_find(db, key, level + 1, HEAT_INNER, &end));
        memcpy(family->copies[PARENT], end.view.block, db->block_bytes);
    } while (!view_is_valid(&end.view));
    family->views[PARENT] = end.view;
    family->index = end.place.index;
    return HAIL_OK;
}

/* Appends entries of `right` while they leave `spare` bytes, and returns how many. */
static uint32_t append_entries(hail_db *db, struct node *to, const struct node *right,
                               int64_t spare)
{
    uint8_t *key = scratch(db, SCRATCH_MOVING_KEY);
    copy_bytes(key, node_low(right));
    uint32_t moved = 0;
    for (; moved < right->count && node_room(to, db->block_bytes) > spare; moved++) {
        struct record put = {RECORD_PUT, node_next_key(right, moved, key),
                             node_value(right, moved)};
        if (!node_try_apply(db, to, &put))
            break;
    }
    return moved;
}

/* Builds the new left node, and the new right one unless that would be empty. */
static enum outcome build_children(hail_db *db, const struct family *family, bool may_shift)
{
    const struct node *left = family->copies[LEFT];
    const struct node *right = family->copies[RIGHT];
    struct node *merged = scratch(db, SCRATCH_NEW_RIGHT);
    struct slice both = whole_node(left);
    both.high = node_high(right);
    struct record left_link = child_entry(node_high(left), &left->link);
    if (!node_copy(db, merged, both) ||
        (left->block.level > 0 && !node_try_apply(db, merged, &left_link)))
        return UNCHANGED;
    merged->link = right->link;

    /* A tenth is left free, or the next insert would undo the work. */
    uint32_t moved = append_entries(db, merged, right, db->block_bytes / 10);
    if (moved == right->count)
        return MERGED;
    if (!may_shift || left->block.level > 0 || moved <= right->count / 16U)
        return UNCHANGED;
    hail_bytes separator = node_key(right, moved - 1, scratch(db, SCRATCH_MOVING_KEY));
    bool fits =
        node_copy(db, scratch(db, SCRATCH_NEW_LEFT),
                  (struct slice){merged, 0, merged->count, both.low, separator}) &&
        node_copy(db, merged, (struct slice){right, moved, right->count, separator, both.high});
    return fits ? SHIFTED : UNCHANGED;
}

/* Gives the parent's copy the new separator, or none. */
static bool build_parent(hail_db *db, const struct family *family, enum outcome outcome)
{
    struct node *parent = family->copies[PARENT];
    const struct node *left = family->copies[LEFT];
    struct record old = {.type = RECORD_DELETE, .body = node_high(left)};
    struct record new = child_entry(node_high(scratch(db, SCRATCH_NEW_LEFT)), &left->block.number);
    struct node *repacked = scratch(db, SCRATCH_NEW_PARENT);
    bool fits = node_copy(db, repacked, whole_node(parent)) && node_try_apply(db, repacked, &old) &&
                repacked->count + 1 == parent->count &&
                (outcome == MERGED || node_try_apply(db, repacked, &new));
    if (fits)
        change_replace(db, &parent->block, &repacked->block);
    return fits;
}

static int install(hail_db *db, const struct family *family, enum outcome outcome)
{
    uint64_t stamp = 0;
    TRY(change_log(db, family->views, FAMILY_SIZE, NULL, &stamp));
    change_replace(db, family->views[PARENT].block, &family->copies[PARENT]->block);
    change_replace(db, family->views[RIGHT].block, scratch(db, SCRATCH_NEW_RIGHT));
    if (outcome == SHIFTED) {
        change_replace(db, family->views[LEFT].block, scratch(db, SCRATCH_NEW_LEFT));
        return HAIL_OK;
    }
    COUNT(db, merges, 1);
    return space_give_back(db, &family->views[LEFT]);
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

/* Packs the parent's children `index` and `index + 1`. */
static int pack_pair(hail_db *db, struct family *family, bool may_shift, enum outcome *outcome)
{
    for (uint32_t side = LEFT; side <= RIGHT; side++) {
        TRY(pool_copy(db, node_child(family->copies[PARENT], family->index + side),
                      &family->copies[side]->block, &family->views[side]));
    }
    *outcome = INTERRUPTED;
    if (!view_is_valid(&family->views[PARENT]))
        return HAIL_OK;
    if (!are_neighbours(family))
        return tree_is_broken(db, family->copies[PARENT]->block.number);

    enum outcome planned = build_children(db, family, may_shift);
    if (planned == UNCHANGED || !build_parent(db, family, planned)) {
        *outcome = UNCHANGED;
        return HAIL_OK;
    }
    if (!views_try_latch(db, family->views, FAMILY_SIZE))
        return HAIL_OK;
    *outcome = planned;
    int result = install(db, family, planned);
    views_release(db, family->views, FAMILY_SIZE);
    return result;
}

int tree_lower_root(hail_db *db, uint64_t *blocks_freed)
{
    for (;;) {
        struct view views[2];
        struct node *root = scratch(db, SCRATCH_PARENT);
        TRY(pool_copy(db, HAIL_ROOT_BLOCK, &root->block, &views[0]));
        if (root->block.level == 0 || root->count > 0)
            return HAIL_OK;
        TRY(pool_view(db, root->link, HEAT_INNER, &views[1]));
        if (!views_try_latch(db, views, 2))
            return HAIL_OK; /* an only child is harmless; the next delete or reorg will see to it */

        const struct block *child = views[1].block;
        uint64_t stamp = 0;
        int result = child->kind == BLOCK_NODE && child->level + 1 == root->block.level
                         ? change_log(db, views, 2, NULL, &stamp)
                         : tree_is_broken(db, child->number);
        if (result == HAIL_OK) {
            change_replace(db, views[0].block, child);
            result = space_give_back(db, &views[1]);
        }
        views_release(db, views, 2);
        TRY(result);
        COUNT(db, merges, 1);
        ++*blocks_freed;
    }
}

int tree_shrink(hail_db *db, hail_bytes key)
{
    for (uint32_t level = 0;; level++) {
        struct family family;
        int result = copy_parent(db, key, level, &family);
        if (result == HAIL_ENOTFOUND)
            break;
        TRY(result);
        const struct node *parent = family.copies[PARENT];
        if (parent->count > 0) {
            enum outcome outcome = UNCHANGED;
            family.index = (uint32_t)min_u64(family.index, parent->count - 1U);
            TRY(pack_pair(db, &family, false, &outcome));
            if (outcome != MERGED || parent->count > 0)
                return HAIL_OK;
        }
    }
    uint64_t blocks_freed = 0;
    return tree_lower_root(db, &blocks_freed);
}

/* Moves `key` to the least key above `fence`. */
static void move_past(hail_db *db, hail_bytes fence, hail_bytes *key)
{
    uint8_t *buffer = scratch(db, SCRATCH_KEY);
    *copy_bytes(buffer, fence) = 0;
    *key = (hail_bytes){buffer, fence.size + 1};
}

/* Only a damaged node ends before the key that led to it. */
static int move_past_node(hail_db *db, const struct node *node, hail_bytes *key)
{
    if (node->high_bytes == 0) {
        key->size = 0;
        return HAIL_OK;
    }
    if (compare_bytes(node_high(node), *key) < 0)
        return tree_is_broken(db, node->block.number);
    move_past(db, node_high(node), key);
    return HAIL_OK;
}

/* Packs the node for `key` with its right neighbour. An empty key is the end of the level. */
static int pack_step(hail_db *db, uint32_t level, hail_bytes *key, hail_reorg_report *report)
{
    struct family family;
    TRY(copy_parent(db, *key, level, &family));
    const struct node *parent = family.copies[PARENT];
    if (family.index == parent->count) {
        report->nodes_visited++;
        return move_past_node(db, parent, key);
    }
    enum outcome outcome = UNCHANGED;
    TRY(pack_pair(db, &family, true, &outcome));
    report->nodes_visited += outcome != INTERRUPTED;
    report->blocks_freed += outcome == MERGED;
    if (outcome == SHIFTED)
        return move_past_node(db, scratch(db, SCRATCH_NEW_LEFT), key);
    return outcome == UNCHANGED ? move_past_node(db, family.copies[LEFT], key) : HAIL_OK;
}

int tree_pack_level(hail_db *db, uint32_t level, hail_reorg_report *report)
{
    hail_bytes key;
    move_past(db, (hail_bytes){0}, &key);
    while (key.size > 0) {
        TRY(region_check_running(db));
        TRY(gate_enter(db));
        int result = pack_step(db, level, &key, report);
        gate_leave(db);
        TRY(result);
    }
    return HAIL_OK;
}
