#include "engine/tree/update.h"

#include "engine/pool/change.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"
#include "engine/tree/merge.h"
#include "engine/tree/split.h"

/* Finds the key's leaf and latches it, once it has room for the update. */
static int latch_leaf(hail_db *db, const struct record *update, struct path_end *end)
{
    for (;;) {
        TRY(tree_find_leaf(db, update->body, HEAT_SCAN, end));
        if (update->type == RECORD_DELETE && !end->place.found)
            return HAIL_ENOTFOUND;
        /* Two lines that we are about to write, and that are seldom in our cache. */
        __builtin_prefetch(&db->region->journal.reserved, 1);
        __builtin_prefetch((uint8_t *)end->view.block + db->block_bytes - CACHE_LINE_BYTES, 1);
        const struct node *leaf = node_of(&end->view);
        if ((int64_t)node_need(leaf, &end->place, update) > node_room(leaf, db->block_bytes))
            TRY(tree_make_room(db, update));
        else if (view_try_latch(db, &end->view))
            return HAIL_OK;
    }
}

int tree_update(hail_db *db, const struct record *update, uint64_t *position)
{
    struct path_end end;
    TRY(latch_leaf(db, update, &end));
    struct node *leaf = node_of(&end.view);
    int result = change_log(db, &end.view, 1, update, position);
    if (result == HAIL_OK)
        node_apply(db, leaf, &end.place, update);
    bool is_empty = leaf->count == 0;
    latch_release(db, &end.view.frame->latch);
    return result == HAIL_OK && is_empty ? tree_shrink(db, update->body) : result;
}
