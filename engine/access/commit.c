/*
 * There are two ways to commit. The usual one latches just the leaves concerned, beside other
 * writers. It needs them to be few and to have room, since nothing may be split or read from the
 * file under a latch. The other closes the gate, and can then take its time.
 */
#include "engine/access/commit.h"

#include "engine/access/transaction.h"
#include "engine/journal/buffer.h"
#include "engine/pool/change.h"
#include "engine/shared/gate.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"
#include "engine/tree/merge.h"
#include "engine/tree/split.h"
#include "engine/tree/update.h"

enum {
    MAX_LATCHED_WRITES = 32,
    MAX_LATCHED_LEAVES = POOL_WAYS / 2,
    LATCHING_ATTEMPTS = 3
};

struct plan {
    struct view leaves[MAX_LATCHED_LEAVES];
    size_t leaf_count;
    size_t leaf_of_write[MAX_LATCHED_WRITES];
    size_t longest_key;
};

/* Finds the leaves. HAIL_RETRY if they are too many, or one may be too full. */
static int plan_leaves(hail_db *db, struct plan *plan)
{
    const struct write_set *writes = &db->transaction->writes;
    for (size_t i = 0; i < writes->count; i++)
        plan->longest_key = max_u64(plan->longest_key, write_set_at(writes, i).body.size);

    int64_t room = 0;
    for (size_t i = 0; i < writes->count; i++) {
        struct record update = write_set_at(writes, i);
        struct path_end end;
        TRY(tree_find_leaf(db, update.body, HEAT_SCAN, &end));
        const struct node *leaf = node_of(&end.view);
        if (i == 0 || plan->leaves[plan->leaf_count - 1].frame != end.view.frame) {
            if (plan->leaf_count == MAX_LATCHED_LEAVES)
                return HAIL_RETRY;
            plan->leaves[plan->leaf_count++] = end.view;
            room = node_room(leaf, db->block_bytes);
            room -= (int64_t)node_need(leaf, &end.place, &update);
        } else { /* the earlier writes will have moved its place */
            room -= (int64_t)node_need_anywhere(leaf, plan->longest_key, &update);
        }
        plan->leaf_of_write[i] = plan->leaf_count - 1;
        if (room < 0) {
            TRY(tree_make_room(db, &update));
            TRY(transaction_follow_split(db));
            return HAIL_RETRY;
        }
    }
    return HAIL_OK;
}

/* HAIL_RETRY if another leaf is busy or absent: with ours latched, we may not wait. */
static int validate_while_latched(hail_db *db, const struct plan *plan)
{
    const struct transaction *transaction = db->transaction;
    for (size_t i = 0; i < transaction->read_count; i++) {
        struct leaf_read read = transaction->reads[i];
        const struct block *latched = NULL;
        for (size_t leaf = 0; leaf < plan->leaf_count; leaf++) {
            if (plan->leaves[leaf].block->number == read.block)
                latched = plan->leaves[leaf].block;
        }
        struct view view = {0};
        if (latched == NULL && !pool_try_view(db, read.block, &view))
            return HAIL_RETRY;
        uint64_t stamp = latched != NULL ? latched->stamp : view.block->stamp;
        if (!view_is_valid(&view))
            return HAIL_RETRY;
        if (stamp != read.stamp)
            return HAIL_ECONFLICT;
    }
    return HAIL_OK;
}

static int apply_while_latched(hail_db *db, const struct plan *plan)
{
    const struct write_set *writes = &db->transaction->writes;
    for (size_t i = 0; i < writes->count; i++) {
        struct record update = write_set_at(writes, i);
        struct node *leaf = node_of(&plan->leaves[plan->leaf_of_write[i]]);
        if (!node_try_apply(db, leaf, &update))
            return region_stop_on(db, tree_is_broken(db, leaf->block.number));
    }
    return HAIL_OK;
}

/* HAIL_RETRY if nothing was done. */
static int commit_beside_others(hail_db *db, const struct record *record, uint64_t *position)
{
    struct plan plan = {.leaf_count = 0};
    TRY(plan_leaves(db, &plan));
    if (!views_try_latch(db, plan.leaves, plan.leaf_count))
        return HAIL_RETRY;
    int result = validate_while_latched(db, &plan);
    if (result == HAIL_OK)
        result = change_log(db, plan.leaves, plan.leaf_count, record, position);
    if (result == HAIL_OK)
        result = apply_while_latched(db, &plan);
    const struct write_set *writes = &db->transaction->writes;
    size_t emptier = writes->count;
    for (size_t i = 0; i < writes->count; i++) {
        if (node_of(&plan.leaves[plan.leaf_of_write[i]])->count == 0)
            emptier = i;
    }
    views_release(db, plan.leaves, plan.leaf_count);
    if (result == HAIL_OK && emptier < writes->count)
        return tree_shrink(db, write_set_at(writes, emptier).body);
    return result;
}

static int apply_one_by_one(hail_db *db)
{
    const struct write_set *writes = &db->transaction->writes;
    for (size_t i = 0; i < writes->count; i++) {
        struct record update = write_set_at(writes, i);
        uint64_t stamp = 0;
        int result = tree_update(db, &update, &stamp);
        if (result != HAIL_ENOTFOUND)
            TRY(result);
    }
    return HAIL_OK;
}

/*
 * The record goes first, and the writes are then replayed from it, as recovery would. Readers wait
 * at `applying` meanwhile. If we fail half way, only recovery can finish the work.
 */
static int commit_alone(hail_db *db, const struct record *record, uint64_t *position)
{
    TRY(transaction_validate(db));
    TRY(gate_enter(db));
    int result = latch_acquire(db, &db->region->applying);
    if (result == HAIL_OK) {
        result = journal_append(db, record, position);
        db->replaying = true;
        if (result == HAIL_OK)
            result = apply_one_by_one(db);
        db->replaying = false;
        region_stop_on(db, result);
        latch_release(db, &db->region->applying);
    }
    gate_leave(db);
    return result;
}

int commit_writes(hail_db *db, uint64_t *position)
{
    struct transaction *transaction = db->transaction;
    struct record record = {.type = RECORD_TRANSACTION};
    if (write_set_encode(&transaction->writes, &record.body) != HAIL_OK)
        return FAIL(db, HAIL_ENOMEM, "out of memory for the transaction");

    int attempts = transaction->writes.count <= MAX_LATCHED_WRITES ? LATCHING_ATTEMPTS : 0;
    for (; attempts > 0; attempts--) {
        TRY(gate_enter(db));
        int result = commit_beside_others(db, &record, position);
        gate_leave(db);
        if (result != HAIL_RETRY)
            return result;
    }
    if (!transaction->is_exclusive)
        TRY(gate_close(db));
    transaction->is_exclusive = true;
    return commit_alone(db, &record, position);
}
