#include "engine/access/transaction.h"

#include "engine/access/call.h"
#include "engine/access/commit.h"
#include "engine/journal/buffer.h"
#include "engine/pool/pool.h"
#include "engine/shared/gate.h"

#include <stdlib.h>

enum {
    CONFLICTS_BEFORE_EXCLUSIVE = 3
};

void transaction_free_buffers(struct transaction *transaction)
{
    free(transaction->reads);
    free(transaction->writes.records);
    free(transaction->writes.offsets);
}

int transaction_note_read(hail_db *db, struct leaf_read read)
{
    struct transaction *transaction = db->transaction;
    size_t count = transaction->read_count;
    if (transaction->is_exclusive ||
        (count > 0 && transaction->reads[count - 1].block == read.block &&
         transaction->reads[count - 1].stamp == read.stamp))
        return HAIL_OK;
    struct leaf_read *reads =
        array_reserve(transaction->reads, &transaction->read_capacity, count + 1, sizeof *reads);
    if (reads == NULL)
        return FAIL(db, HAIL_ENOMEM, "out of memory for the transaction's reads");
    transaction->reads = reads;
    reads[transaction->read_count++] = read;
    return HAIL_OK;
}

int transaction_follow_split(hail_db *db)
{
    struct transaction *transaction = db->transaction;
    struct leaf_split split = db->last_split;
    bool was_read = false;
    for (size_t i = 0; i < transaction->read_count; i++) {
        struct leaf_read *read = &transaction->reads[i];
        if (read->block == split.block && read->stamp == split.old_stamp) {
            /* The root is no longer a leaf: it has passed all its entries down. */
            read->block = split.block == HAIL_ROOT_BLOCK ? split.new_block : split.block;
            read->stamp = split.new_stamp;
            was_read = true;
        }
    }
    return was_read
               ? transaction_note_read(db, (struct leaf_read){split.new_block, split.new_stamp})
               : HAIL_OK;
}

int transaction_write(hail_db *db, const struct record *update)
{
    size_t limit_bytes = db->region->settings.journal_buffer_bytes / 2;
    int result = write_set_add(&db->transaction->writes, update, limit_bytes);
    if (result == HAIL_ELIMIT)
        return FAIL(db, result, "the transaction exceeds %zu bytes, half the journal buffer",
                    limit_bytes);
    return result == HAIL_OK ? HAIL_OK : FAIL(db, result, "out of memory for the transaction");
}

static int read_stamp(hail_db *db, uint32_t block, uint64_t *stamp)
{
    struct view view;
    do {
        TRY(pool_view(db, block, HEAT_SCAN, &view));
        *stamp = view.block->stamp;
    } while (!view_is_valid(&view));
    return HAIL_OK;
}

int transaction_validate(hail_db *db)
{
    const struct transaction *transaction = db->transaction;
    if (transaction->is_doomed)
        return HAIL_ECONFLICT;
    /* What was read from a single leaf was true at one moment, whatever has happened since. */
    if (transaction->read_count == 1 && transaction->writes.count == 0)
        return HAIL_OK;
    for (size_t i = 0; i < transaction->read_count; i++) {
        uint64_t stamp = 0;
        int result = read_stamp(db, transaction->reads[i].block, &stamp);
        if (result == HAIL_RETRY || (result == HAIL_OK && stamp != transaction->reads[i].stamp))
            return HAIL_ECONFLICT;
        TRY(result);
    }
    return HAIL_OK;
}

int hail_begin(hail_db *db, unsigned flags)
{
    TRY((flags & HAIL_EXCLUSIVE) != 0 ? call_begin_change(db) : call_begin(db));
    struct transaction *transaction = db->transaction;
    if (transaction->is_active)
        return FAIL(db, HAIL_EINVAL, "transactions do not nest");
    if ((flags & ~(unsigned)(HAIL_EXCLUSIVE | HAIL_NOSYNC)) != 0)
        return FAIL(db, HAIL_EINVAL, "unknown transaction flags %#x", flags);
    if ((flags & HAIL_EXCLUSIVE) != 0 ||
        (transaction->conflicts >= CONFLICTS_BEFORE_EXCLUSIVE && !db->read_only)) {
        TRY(gate_close(db));
        transaction->is_exclusive = true;
    }
    transaction->is_active = true;
    transaction->is_doomed = false;
    transaction->flags = flags;
    transaction->serial++;
    return HAIL_OK;
}

static int end_transaction(hail_db *db, int result)
{
    struct transaction *transaction = db->transaction;
    if (transaction->is_exclusive)
        gate_open(db);
    transaction->is_active = false;
    transaction->is_exclusive = false;
    transaction->read_count = 0;
    transaction->serial++;
    write_set_clear(&transaction->writes);
    transaction->conflicts = result == HAIL_ECONFLICT ? transaction->conflicts + 1 : 0;
    if (result != HAIL_ECONFLICT)
        return result;
    COUNT(db, restarts, 1);
    return FAIL(db, HAIL_ECONFLICT, "%s", hail_strerror(HAIL_ECONFLICT));
}

int hail_commit(hail_db *db)
{
    if (db == NULL)
        return HAIL_EINVAL;
    struct transaction *transaction = db->transaction;
    if (!transaction->is_active)
        return FAIL(db, HAIL_EINVAL, "there is no transaction to commit");
    bool wrote = transaction->writes.count > 0;
    uint64_t position = 0;
    int result = call_begin(db);
    if (result == HAIL_OK)
        result = wrote ? commit_writes(db, &position) : transaction_validate(db);
    TRY(end_transaction(db, result));
    if (!wrote)
        return HAIL_OK;
    COUNT(db, commits, 1);
    return journal_finish_change(db, position, (transaction->flags & HAIL_NOSYNC) == 0);
}

void hail_abort(hail_db *db)
{
    if (db != NULL && db->transaction->is_active)
        (void)end_transaction(db, HAIL_OK);
}

/* The body may have given up only because it saw a mixture of old and new. */
static int abort_unless_misled(hail_db *db, int verdict)
{
    hail_error reason = db->error;
    int result = call_begin(db);
    if (result == HAIL_OK)
        result = transaction_validate(db);
    if (result == HAIL_OK)
        db->error = reason;
    return end_transaction(db, result == HAIL_OK ? verdict : result);
}

int hail_transact(hail_db *db, unsigned flags, hail_transaction_body *body, void *context)
{
    if (body == NULL)
        return db == NULL ? HAIL_EINVAL : FAIL(db, HAIL_EINVAL, "the transaction has no body");
    int result = HAIL_ECONFLICT;
    while (result == HAIL_ECONFLICT) {
        TRY(hail_begin(db, flags));
        result = body(db, context);
        result = result == HAIL_OK ? hail_commit(db) : abort_unless_misled(db, result);
    }
    return result;
}
