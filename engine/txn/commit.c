/*
 * There are two ways to commit. The usual one latches just the leaves concerned, beside other
 * writers. It needs them to be few and to have room, since nothing may be split or read from the
 * file under a latch; and for that reason no value may be large. The other closes the gate, and can
 * then take its time.
 */
#include "engine/txn/commit.h"

#include "engine/tree/merge.h"
#include "engine/tree/update.h"

enum {
    MAX_LATCHED_WRITES = 32,
    MAX_LATCHED_LEAVES = POOL_WAYS / 2,
    LATCHING_ATTEMPTS = 3
};

struct plan {
    struct record writes[MAX_LATCHED_WRITES];
    size_t leaf_of_write[MAX_LATCHED_WRITES];
    size_t write_count;
    size_t longest_key;
    struct view leaves[MAX_LATCHED_LEAVES];
    size_t leaf_count;
};

/* HAIL_RETRY unless it fails. What only tree_update() can overcome is left to commit_alone(). */
static int make_room(struct transaction *transaction, const struct path_end *leaf,
                     const struct record *update)
{
    struct tree *tree = transaction->tree;
    enum urgency urgency = update->type == RECORD_DELETE ? MUST_SUCCEED : CAN_FAIL;
    struct leaf_split split;
    int result = tree_make_room(tree, leaf, update, urgency, &split);
    pool_keep_none(tree->pool);
    if (result == HAIL_TOO_DEEP || (result == HAIL_ENOSPC && urgency == MUST_SUCCEED))
        return HAIL_RETRY;
    TRY(result);
    TRY(read_set_follow_split(tree->os, &transaction->reads, split));
    return HAIL_RETRY;
}

/* Finds the leaves. HAIL_RETRY if they are too many, one may be too full, or a large value goes. */
static int plan_leaves(struct transaction *transaction, struct plan *plan)
{
    struct tree *tree = transaction->tree;
    int64_t room = 0;
    plan->leaf_count = 0;
    for (size_t i = 0; i < plan->write_count; i++) {
        const struct record *update = &plan->writes[i];
        struct path_end end;
        TRY(tree_find_leaf(tree, update->body, HEAT_SCAN, &end));
        const struct node *leaf = node_of(&end.view);
        if (end.place.found && node_value_is_large(leaf, end.place.index))
            return HAIL_RETRY;
        if (i == 0 || plan->leaves[plan->leaf_count - 1].frame != end.view.frame) {
            if (plan->leaf_count == MAX_LATCHED_LEAVES)
                return HAIL_RETRY;
            plan->leaves[plan->leaf_count++] = end.view;
            room = node_room(leaf, tree->block_bytes);
            room -= (int64_t)node_need(leaf, &end.place, update);
        } else { /* the earlier writes will have moved its place */
            room -= (int64_t)node_need_anywhere(leaf, plan->longest_key, update);
        }
        plan->leaf_of_write[i] = plan->leaf_count - 1;
        if (room < 0)
            return make_room(transaction, &end, update);
    }
    return HAIL_OK;
}

static struct node *leaf_for(const struct plan *plan, size_t write)
{
    return node_of(&plan->leaves[plan->leaf_of_write[write]]);
}

static int apply_while_latched(struct tree *tree, const struct plan *plan)
{
    for (size_t i = 0; i < plan->write_count; i++) {
        if (!node_try_apply(&tree->editor, leaf_for(plan, i), &plan->writes[i]))
            return member_stop_on(tree->pool->member,
                                  tree_is_broken(tree, leaf_for(plan, i)->block.number));
    }
    return HAIL_OK;
}

/* The recipe of tree_update(), for several leaves. HAIL_RETRY if nothing was done. */
static int commit_beside_others(struct transaction *transaction, struct plan *plan,
                                const struct record *record, uint64_t *position)
{
    struct tree *tree = transaction->tree;
    struct pool *pool = tree->pool;
    TRY(plan_leaves(transaction, plan));
    if (!views_try_latch(pool, plan->leaves, plan->leaf_count))
        return HAIL_RETRY;
    int result =
        read_set_validate_latched(&transaction->reads, pool, plan->leaves, plan->leaf_count);
    if (result == HAIL_OK)
        result = change_log(pool, plan->leaves, plan->leaf_count, record, position);
    if (result == HAIL_OK)
        result = apply_while_latched(tree, plan);

    hail_bytes emptiers[MAX_LATCHED_LEAVES] = {0};
    for (size_t i = 0; i < plan->write_count; i++) {
        if (leaf_for(plan, i)->count == 0)
            emptiers[plan->leaf_of_write[i]] = plan->writes[i].body;
    }
    views_release(pool, plan->leaves, plan->leaf_count);
    for (size_t leaf = 0; result == HAIL_OK && leaf < plan->leaf_count; leaf++) {
        if (emptiers[leaf].size > 0)
            result = tree_shrink(tree, emptiers[leaf]);
    }
    return result;
}

static int try_beside_others(struct transaction *transaction, const struct record *record,
                             uint64_t *position)
{
    struct plan plan;
    plan.write_count = plan.longest_key = 0;
    struct record update;
    for (hail_bytes rest = record->body; record_take(&rest, &update);) {
        plan.writes[plan.write_count++] = update;
        plan.longest_key = max_u64(plan.longest_key, update.body.size);
    }
    int result = HAIL_RETRY;
    for (int attempt = 0; attempt < LATCHING_ATTEMPTS && result == HAIL_RETRY; attempt++) {
        TRY(gate_enter(transaction->tree->gate));
        result = commit_beside_others(transaction, &plan, record, position);
        gate_leave(transaction->tree->gate);
    }
    return result;
}

static int redo(struct tree *tree, const struct record *record)
{
    struct record update;
    for (hail_bytes rest = record->body; record_take(&rest, &update);) {
        uint64_t stamp = 0;
        int result = tree_update(tree, &update, UPDATE_REDO, &stamp);
        if (result != HAIL_ENOTFOUND)
            TRY(result);
    }
    return HAIL_OK;
}

/* The record goes first, and the writes are then redone from it, as recovery would. */
static int journal_and_redo(struct transaction *transaction, const struct record *record,
                            uint64_t *position)
{
    struct pool *pool = transaction->tree->pool;
    TRY(journal_append(pool->journal, record, position));
    TRY(notice_post(transaction->notice, pool->member, record->body));
    int result = member_stop_on(pool->member, redo(transaction->tree, record));
    notice_take_down(transaction->notice, pool->member);
    return result;
}

/* If we fail half way, only recovery can finish the work. */
static int commit_alone(struct transaction *transaction, const struct record *record,
                        uint64_t *position)
{
    struct tree *tree = transaction->tree;
    struct member *member = tree->pool->member;
    if (!transaction->is_exclusive)
        TRY(gate_close(tree->gate));
    transaction->is_exclusive = true;
    TRY(transaction_validate(transaction));

    TRY(gate_enter(tree->gate));
    change_begin(tree->pool);
    int result = member_stop_on(member, journal_and_redo(transaction, record, position));
    change_end(tree->pool);
    gate_leave(tree->gate);
    return result;
}

int transaction_commit(struct transaction *transaction, uint64_t *position)
{
    *position = 0;
    if (transaction->writes.count == 0)
        return transaction_validate(transaction);
    struct record record = {.type = RECORD_TRANSACTION};
    TRY(write_set_encode(transaction->tree->os, &transaction->writes, &record.body));
    if (transaction->has_large_value)
        journal_expect_large_values(transaction->tree->pool->journal);
    int result = transaction->writes.count <= MAX_LATCHED_WRITES && !transaction->has_large_value
                     ? try_beside_others(transaction, &record, position)
                     : HAIL_RETRY;
    return result == HAIL_RETRY ? commit_alone(transaction, &record, position) : result;
}
