#include "engine/tree/find.h"

#include "engine/journal/buffer.h"
#include "engine/tree/hints.h"
#include "engine/tree/search.h"

#define ANY_LEVEL UINT32_MAX

int tree_is_broken(hail_db *db, uint32_t block)
{
    return FAIL(db, HAIL_ECORRUPT,
                "block %u of %s is damaged: it does not fit its place in the tree", block,
                db->data.path);
}

static bool search_view(const hail_db *db, hail_bytes key, uint32_t level, struct path_end *end)
{
    const struct block *block = end->view.block;
    return block->kind == BLOCK_NODE && (block->level == level || level == ANY_LEVEL) &&
           node_search(node_of(&end->view), key, db->vectors, &end->place);
}

/* One try, from the root. `*stray` names the block, if one turned out not to hold the key. */
static int descend(hail_db *db, hail_bytes key, uint32_t level, enum heat heat,
                   struct path_end *end, uint32_t *stray)
{
    uint32_t number = HAIL_ROOT_BLOCK;
    uint32_t expected = ANY_LEVEL;
    for (;;) {
        TRY(pool_view(db, number, expected == 0 ? heat : HEAT_INNER, &end->view));
        if (expected <= 1) /* a search follows offsets, and would miss one line after another */
            prefetch_bytes(end->view.block, min_u64(db->block_bytes, PAGE_BYTES));
        const struct node *node = node_of(&end->view);
        bool holds_key = search_view(db, key, expected, end);
        uint32_t found_level = node->block.level;
        uint32_t child = holds_key && found_level > level ? node_child(node, end->place.index) : 0;
        if (!view_is_valid(&end->view))
            continue;
        if (!holds_key) {
            *stray = number;
            return HAIL_OK;
        }
        if (found_level <= level)
            return found_level == level ? HAIL_OK : HAIL_ENOTFOUND;
        number = child;
        expected = found_level - 1;
    }
}

int tree_find(hail_db *db, hail_bytes key, uint32_t level, enum heat heat, struct path_end *end)
{
    /* Every change moves the journal on. To go astray while it stands still is damage. */
    uint64_t journal_before = UINT64_MAX;
    for (;;) {
        uint32_t stray = 0;
        TRY(descend(db, key, level, heat, end, &stray));
        if (stray == 0)
            return HAIL_OK;
        uint64_t journal_now = journal_end(db);
        if (journal_now == journal_before)
            return tree_is_broken(db, stray);
        journal_before = journal_now;
    }
}

static bool try_hint(hail_db *db, uint32_t frame_index, hail_bytes key, struct path_end *end)
{
    struct frame *frame = &db->arrays.frames[frame_index];
    prefetch_bytes(frame_block(db, frame), HAIL_MIN_BLOCK_BYTES);
    end->view = (struct view){frame_block(db, frame), frame, latch_peek(&frame->latch)};
    return !latch_word_is_held(end->view.version) &&
           atomic_load_explicit(&frame->block, memory_order_relaxed) != 0 &&
           search_view(db, key, 0, end) && view_is_valid(&end->view);
}

static void count_hint_hit(hail_db *db, const struct path_end *end, enum heat heat)
{
    frame_warm(db, end->view.frame, heat);
    COUNT(db, hint_hits, 1);
    COUNT(db, pool_hits, 1);
}

static int find_by_hint_or_descent(hail_db *db, hail_bytes key, uint32_t tag, enum heat heat,
                                   struct path_end *end)
{
    struct hint_set *set = hint_set_of(db->hints, tag);
    for (int way = 0; way < HINT_WAYS; way++) {
        if (set->tags[way] != tag || !try_hint(db, set->frames[way], key, end))
            continue;
        if (way > 0)
            hint_remember(set, tag, set->frames[way]);
        count_hint_hit(db, end, heat);
        return HAIL_OK;
    }

    TRY(tree_find(db, key, 0, heat, end));
    if (end->view.frame != NULL) {
        hint_remember(set, tag, (uint32_t)(end->view.frame - db->arrays.frames));
        hints_learn(db->hints, node_of(&end->view));
    }
    return HAIL_OK;
}

int tree_find_leaf(hail_db *db, hail_bytes key, enum heat heat, struct path_end *end)
{
    uint32_t tag = hint_tag(db->hints, key);
    struct recent_read *recent = &db->hints->recent[(tag >> 1) % RECENT_READS];
    if (recent->tag == tag && recent->key_bytes == key.size && view_is_valid(&recent->end.view) &&
        memcmp(recent->key, key.data, key.size) == 0) {
        *end = recent->end;
        count_hint_hit(db, end, heat);
        return HAIL_OK;
    }

    TRY(find_by_hint_or_descent(db, key, tag, heat, end));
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

static const struct block *prefetch_siblings(const hail_db *db, const struct path_end *parent)
{
    const struct node *node = node_of(&parent->view);
    if (parent->view.frame == NULL || parent->place.index >= node->count)
        return NULL;
    pool_prefetch_set(db, node_child(node, parent->place.index + 2));
    return pool_prefetch_frame(db, node_child(node, parent->place.index + 1));
}

int tree_find_next_leaf(hail_db *db, hail_bytes key, struct scan *scan, struct path_end *end)
{
    struct path_end *parent = &scan->parent;
    int result = step_along_parent(parent) ? HAIL_OK : tree_find(db, key, 1, HEAT_INNER, parent);
    if (result != HAIL_ENOTFOUND) {
        TRY(result);
        uint32_t child = node_child(node_of(&parent->view), parent->place.index);
        scan->next = prefetch_siblings(db, parent);
        if (view_is_valid(&parent->view)) {
            TRY(pool_view(db, child, HEAT_SCAN, &end->view));
            if (search_view(db, key, 0, end) && view_is_valid(&end->view))
                return HAIL_OK;
        }
    }
    *scan = (struct scan){0};
    return tree_find(db, key, 0, HEAT_SCAN, end);
}
