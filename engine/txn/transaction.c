#include "engine/txn/transaction.h"

#include "engine/shared/patience.h"
#include "engine/tree/large.h"

enum {
    CONFLICTS_BEFORE_EXCLUSIVE = 3
};

void transaction_attach(struct transaction *transaction, struct tree *tree, struct notice *notice)
{
    transaction->tree = tree;
    transaction->notice = notice;
    transaction->reads.is_stale = true;
    transaction->serial++;
}

void transaction_free(struct transaction *transaction, struct os *os)
{
    os_free(os, transaction->reads.reads.data);
    write_set_free(os, &transaction->writes);
}

int await_whole_commit(struct transaction *transaction)
{
    return latch_read(transaction->tree->pool->member, &transaction->notice->latch, LATCH_NOTICE,
                      &transaction->notice_version);
}

int transaction_begin(struct transaction *transaction, bool exclusive)
{
    struct tree *tree = transaction->tree;
    bool is_starving = transaction->conflicts >= CONFLICTS_BEFORE_EXCLUSIVE;
    if (exclusive || (is_starving && !tree->pool->member->read_only)) {
        TRY(gate_close(tree->gate));
        transaction->is_exclusive = true;
    }
    transaction->is_active = true;
    transaction->reads.is_stale = false;
    transaction->serial++;
    return HAIL_OK;
}

int transaction_end(struct transaction *transaction, int result)
{
    if (transaction->is_exclusive)
        gate_open(transaction->tree->gate);
    transaction->is_active = false;
    transaction->is_exclusive = false;
    transaction->has_large_value = false;
    transaction->reads.count = 0;
    transaction->serial++;
    write_set_clear(&transaction->writes);
    transaction->conflicts = result == HAIL_ECONFLICT ? transaction->conflicts + 1 : 0;
    if (result != HAIL_ECONFLICT)
        return result;
    COUNT(transaction->tree->os, restarts, 1);
    return FAIL(transaction->tree->os, HAIL_ECONFLICT, "%s", hail_strerror(HAIL_ECONFLICT));
}

static int note_read(struct transaction *transaction, struct leaf_read read)
{
    if (!transaction->is_active || transaction->is_exclusive)
        return HAIL_OK;
    return read_set_add(transaction->tree->os, &transaction->reads, read);
}

/* If a notice has gone up, this leaf may hold half of that commit, and its stamp would not say so.
 */
int transaction_note_leaf(struct transaction *transaction, struct leaf_read read)
{
    transaction->reads.is_stale |=
        transaction->is_active &&
        !latch_unchanged(&transaction->notice->latch, transaction->notice_version);
    return note_read(transaction, read);
}

/* Copies the value that was found at `end`. HAIL_RETRY if that has changed. */
static int copy_value(struct tree *tree, const struct path_end *end, struct large_reading *reading,
                      struct buffer *buffer, hail_bytes *value)
{
    const struct node *leaf = node_of(&end->view);
    if (!node_value_is_large(leaf, end->place.index)) {
        /* The leaf may be changing, so even the size must not be trusted yet. */
        hail_bytes found = node_value(leaf, end->place.index);
        found.size = min_u64(found.size, HAIL_MAX_VALUE_BYTES(tree->block_bytes));
        *value = (hail_bytes){memcpy(buffer->data, found.data, found.size), found.size};
        return view_is_valid(&end->view) ? HAIL_OK : HAIL_RETRY;
    }
    struct large_value large = node_large_value(leaf, end->place.index);
    if (!view_is_valid(&end->view))
        return HAIL_RETRY;
    TRY(large_value_read(tree, large, HEAT_LEAF, reading, buffer));
    *value = (hail_bytes){buffer->data, large.size};
    return HAIL_OK;
}

static int get_from_tree(struct transaction *transaction, hail_bytes key, struct buffer *buffer,
                         hail_bytes *value)
{
    struct tree *tree = transaction->tree;
    struct large_reading reading = {0};
    for (unsigned attempts = 0;;) {
        struct path_end end;
        TRY(tree_find_leaf(tree, key, HEAT_LEAF, &end));
        struct leaf_read read = {end.view.block->number, end.view.block->stamp};
        int result = end.place.found && value != NULL
                         ? copy_value(tree, &end, &reading, buffer, value)
                     : view_is_valid(&end.view) ? HAIL_OK
                                                : HAIL_RETRY;
        if (result != HAIL_RETRY) {
            TRY(result);
            TRY(note_read(transaction, read));
            return end.place.found ? HAIL_OK : HAIL_ENOTFOUND;
        }
        TRY(try_again(tree->os, &attempts));
    }
}

static int take_value(struct os *os, struct record written, struct buffer *buffer,
                      hail_bytes *value)
{
    if (written.type == RECORD_DELETE)
        return HAIL_ENOTFOUND;
    return value != NULL ? buffer_keep(os, buffer, written.value, value) : HAIL_OK;
}

/* The key's copy goes to the workbench, which a reader has no other use for. HAIL_ENOTFOUND. */
static int get_from_notice(struct transaction *transaction, hail_bytes key, struct buffer *buffer,
                           struct record *written)
{
    struct tree *tree = transaction->tree;
    struct notice_copy copy = {tree->os, tree->block_bytes, tree->work.moving_key, buffer};
    TRY(notice_seek(transaction->notice, key, false, copy, written));
    return compare_bytes(written->body, key) == 0 ? HAIL_OK : HAIL_ENOTFOUND;
}

/*
 * A key in the notice has no stamp yet by which a transaction could check it, so a transaction
 * waits for it. Nor may it keep what it read while a notice went up, which could be half of that
 * commit.
 */
int transaction_get(struct transaction *transaction, hail_bytes key, struct buffer *buffer,
                    hail_bytes *value)
{
    struct record written;
    if (transaction->writes.count > 0 && write_set_get(&transaction->writes, key, &written))
        return take_value(transaction->tree->os, written, buffer, value);
    for (;;) {
        uint64_t seen = latch_peek(&transaction->notice->latch);
        int posted = latch_word_is_held(seen) ? get_from_notice(transaction, key, buffer, &written)
                                              : HAIL_ENOTFOUND;
        if (posted == HAIL_ENOTFOUND) {
            int result = get_from_tree(transaction, key, buffer, value);
            if (!transaction->is_active || latch_unchanged(&transaction->notice->latch, seen) ||
                (result != HAIL_OK && result != HAIL_ENOTFOUND))
                return result;
            continue;
        }
        TRY(posted);
        if (transaction->is_active) {
            TRY(await_whole_commit(transaction));
            continue;
        }
        if (value != NULL)
            *value = written.value;
        return written.type == RECORD_DELETE ? HAIL_ENOTFOUND : HAIL_OK;
    }
}

int transaction_write(struct transaction *transaction, const struct record *update)
{
    struct tree *tree = transaction->tree;
    transaction->has_large_value |= value_is_large(update->value.size, tree->block_bytes);
    return write_set_add(tree->os, &transaction->writes, update,
                         journal_max_body_bytes(tree->pool->journal));
}

int transaction_validate(struct transaction *transaction)
{
    /* What was read from a single leaf was true at one moment, whatever has happened since. */
    const struct read_set *reads = &transaction->reads;
    if (reads->count == 1 && !reads->is_stale && transaction->writes.count == 0)
        return HAIL_OK;
    return read_set_validate(reads, transaction->tree->pool);
}
