#include "engine/tree/shift.h"

#include "engine/tree/family.h"

enum {
    WORTHWHILE_ROOM_SHARE = 5
};

/* Of entries [first, end) of `giver`. */
static bool add_entries(struct tree *tree, struct node *to, const struct node *giver,
                        uint32_t first, uint32_t end)
{
    uint8_t *key = tree->work.moving_key;
    bool fits = true;
    for (uint32_t i = first; i < end && fits; i++) {
        hail_bytes moving = i == first ? node_key(giver, i, key) : node_next_key(giver, i, key);
        struct record put = node_entry(giver, i, moving);
        fits = node_try_apply(&tree->editor, to, &put);
    }
    return fits;
}

static enum packing even_out(struct tree *tree, const struct family *family)
{
    const struct node *left = family->copies[LEFT];
    const struct node *right = family->copies[RIGHT];
    int64_t surplus = node_room(right, tree->block_bytes) - node_room(left, tree->block_bytes);
    bool rightwards = surplus > 0;
    const struct node *giver = rightwards ? left : right;
    uint32_t moving =
        (uint32_t)(giver->count * (rightwards ? surplus : -surplus) / 2 / tree->block_bytes);
    if (moving == 0)
        return UNCHANGED;

    /* The giver is cut in two at this entry, and the part beside the other node goes there. */
    uint32_t cut = rightwards ? giver->count - moving : moving;
    hail_bytes separator = node_key(giver, cut - 1, tree->work.separator);
    struct slice new_left = {left, 0, rightwards ? cut : left->count, node_low(left), separator};
    struct slice new_right = {right, rightwards ? 0 : cut, right->count, separator,
                              node_high(right)};
    bool fits = node_copy(&tree->editor, tree->work.new_left, new_left) &&
                node_copy(&tree->editor, tree->work.new_right, new_right) &&
                (rightwards ? add_entries(tree, tree->work.new_right, left, cut, left->count)
                            : add_entries(tree, tree->work.new_left, right, 0, cut));
    return fits ? SHIFTED : UNCHANGED;
}

/* Only a guess, since the child may be changing. To read it from the file would cost too much. */
static int64_t room_of_child(struct tree *tree, const struct node *parent, uint32_t index)
{
    struct view view;
    bool is_at_hand =
        index <= parent->count && pool_try_view(tree->pool, node_child(parent, index), &view);
    return is_at_hand ? node_room(node_of(&view), tree->block_bytes) : 0;
}

int tree_shift(struct tree *tree, hail_bytes key, bool *shifted)
{
    struct family family;
    *shifted = false;
    int result = family_find(tree, key, 0, &family);
    if (result != HAIL_OK)
        return result == HAIL_ABOVE_ROOT ? HAIL_OK : result;
    const struct node *parent = family.copies[PARENT];
    int64_t on_left = family.index > 0 ? room_of_child(tree, parent, family.index - 1) : 0;
    int64_t on_right = room_of_child(tree, parent, family.index + 1);
    if ((on_left > on_right ? on_left : on_right) < tree->block_bytes / WORTHWHILE_ROOM_SHARE)
        return HAIL_OK;

    enum packing outcome = UNCHANGED;
    family.index -= on_left > on_right;
    TRY(family_change(tree, &family, even_out, &outcome));
    *shifted = outcome == SHIFTED;
    COUNT(tree->os, shifts, *shifted);
    return HAIL_OK;
}
