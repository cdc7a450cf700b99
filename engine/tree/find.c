#include "engine/tree/find.h"

#include "engine/format/search.h"
#include "engine/shared/patience.h"
#include "engine/tree/hints.h"

#define ANY_LEVEL UINT32_MAX

int tree_is_broken(struct tree *tree, uint32_t block)
{
    return FAIL(tree->os, HAIL_ECORRUPT,
                "block %u of %s is damaged: it does not fit its place in the tree", block,
                tree->pool->file.path);
}

static bool search_view(const struct tree *tree, hail_bytes key, uint32_t level,
                        struct path_end *end)
{
    const struct block *block = end->view.block;
    return block->kind == BLOCK_NODE && (block->level == level || level == ANY_LEVEL) &&
           node_search(node_of(&end->view), key, tree->editor.vectors, &end->place);
}

/* One try, from the root. `*stray` names the block, if one turned out not to hold the key. */
static int descend(struct tree *tree, hail_bytes key, uint32_t level, enum heat heat,
                   struct path_end *end, uint32_t *stray)
{
    uint32_t number = HAIL_ROOT_BLOCK;
    uint32_t expected = ANY_LEVEL;
    for (unsigned attempts = 0;;) {
        TRY(pool_view(tree->pool, number, expected == 0 ? heat : HEAT_INNER, &end->view));
        if (expected <= 1) /* a search follows offsets, and would miss one line after another */
            prefetch_bytes(end->view.block, min_u64(tree->block_bytes, PAGE_BYTES));
        const struct node *node = node_of(&end->view);
        bool holds_key = search_view(tree, key, expected, end);
        uint32_t found_level = node->block.level;
        uint32_t child = holds_key && found_level > level ? node_child(node, end->place.index) : 0;
        if (!view_is_valid(&end->view)) {
            TRY(try_again(tree->os, &attempts));
            continue;
        }
        if (!holds_key) {
            *stray = number;
            return HAIL_OK;
        }
        if (found_level <= level)
            return found_level == level ? HAIL_OK : HAIL_ABOVE_ROOT;
        number = child;
        expected = found_level - 1;
    }
}

int tree_find(struct tree *tree, hail_bytes key, uint32_t level, enum heat heat,
              struct path_end *end)
{
    /*
     * A descent goes astray when a split or merge comes between parent and child, and each of those
     * moves the journal on. To go astray twice while the journal stands still is damage.
     */
    uint64_t journal_before = UINT64_MAX;
    for (unsigned attempts = 0;;) {
        uint32_t stray = 0;
        TRY(descend(tree, key, level, heat, end, &stray));
        if (stray == 0)
            return HAIL_OK;
        uint64_t journal_now = journal_end(tree->pool->journal);
        if (journal_now == journal_before)
            return tree_is_broken(tree, stray);
        journal_before = journal_now;
        TRY(try_again(tree->os, &attempts));
    }
}

int tree_copy(struct tree *tree, hail_bytes key, uint32_t level, struct node *copy,
              struct path_end *end)
{
    for (unsigned attempts = 0;;) {
        TRY(tree_find(tree, key, level, HEAT_INNER, end));
        memcpy(copy, end->view.block, tree->block_bytes);
        if (view_is_valid(&end->view))
            return HAIL_OK;
        TRY(try_again(tree->os, &attempts));
    }
}

static bool try_hint(struct tree *tree, uint32_t frame_index, hail_bytes key, struct path_end *end)
{
    struct frame *frame = &tree->pool->frames[frame_index];
    prefetch_bytes(frame_block(tree->pool, frame), HAIL_MIN_BLOCK_BYTES);
    return pool_try_view_frame(tree->pool, frame, &end->view) && search_view(tree, key, 0, end) &&
           view_is_valid(&end->view);
}

static void count_hint_hit(struct tree *tree, const struct path_end *end, enum heat heat)
{
    frame_warm(tree->pool, end->view.frame, heat);
    COUNT(tree->os, hint_hits, 1);
    COUNT(tree->os, pool_hits, 1);
}

static int find_by_hint_or_descent(struct tree *tree, hail_bytes key, uint32_t tag, enum heat heat,
                                   struct path_end *end)
{
    struct hint_set *set = hint_set_of(tree->hints, tag);
    for (int way = 0; way < HINT_WAYS; way++) {
        if (set->tags[way] != tag || !try_hint(tree, set->frames[way], key, end))
            continue;
        if (way > 0)
            hint_remember(set, tag, set->frames[way]);
        count_hint_hit(tree, end, heat);
        return HAIL_OK;
    }

    TRY(tree_find(tree, key, 0, heat, end));
    if (end->view.frame != NULL) {
        hint_remember(set, tag, (uint32_t)(end->view.frame - tree->pool->frames));
        hints_learn(tree->hints, node_of(&end->view));
    }
    return HAIL_OK;
}

int tree_find_leaf(struct tree *tree, hail_bytes key, enum heat heat, struct path_end *end)
{
    uint32_t tag = hint_tag(tree->hints, key);
    struct recent_read *recent = &tree->hints->recent[(tag >> 1) % RECENT_READS];
    if (recent->tag == tag && recent->key_bytes == key.size && view_is_valid(&recent->end.view) &&
        memcmp(recent->key, key.data, key.size) == 0) {
        *end = recent->end;
        count_hint_hit(tree, end, heat);
        return HAIL_OK;
    }

    TRY(find_by_hint_or_descent(tree, key, tag, heat, end));
    if (heat == HEAT_LEAF && key.size <= RECENT_KEY_BYTES && end->view.frame != NULL) {
        recent->tag = tag;
        recent->key_bytes = (uint32_t)key.size;
        recent->end = *end;
        memcpy(recent->key, key.data, RECENT_KEY_BYTES); /* a fixed size is faster */
    }
    return HAIL_OK;
}

static bool step_along_parent(struct path_end *parent)
{
    return parent->view.frame != NULL && ++parent->place.index <= node_of(&parent->view)->count &&
           view_is_valid(&parent->view);
}

static const struct block *prefetch_siblings(const struct tree *tree, const struct path_end *parent)
{
    const struct node *node = node_of(&parent->view);
    if (parent->view.frame == NULL || parent->place.index >= node->count)
        return NULL;
    pool_prefetch_set(tree->pool, node_child(node, parent->place.index + 2));
    return pool_prefetch_frame(tree->pool, node_child(node, parent->place.index + 1));
}

int tree_find_next_leaf(struct tree *tree, hail_bytes key, struct scan *scan, struct path_end *end)
{
    struct path_end *parent = &scan->parent;
    int result = step_along_parent(parent) ? HAIL_OK : tree_find(tree, key, 1, HEAT_INNER, parent);
    if (result != HAIL_ABOVE_ROOT) {
        TRY(result);
        uint32_t child = node_child(node_of(&parent->view), parent->place.index);
        scan->next = prefetch_siblings(tree, parent);
        if (view_is_valid(&parent->view)) {
            TRY(pool_view(tree->pool, child, HEAT_SCAN, &end->view));
            if (search_view(tree, key, 0, end) && view_is_valid(&end->view))
                return HAIL_OK;
        }
    }
    *scan = (struct scan){0};
    return tree_find(tree, key, 0, HEAT_SCAN, end);
}
