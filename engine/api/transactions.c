/* begin, commit, abort and transact. */
#include "engine/api/handle.h"
#include "engine/journal/commit.h"
#include "engine/txn/commit.h"

int hail_begin(hail_db *db, unsigned flags)
{
    TRY((flags & HAIL_EXCLUSIVE) != 0 ? call_begin_change(db) : call_begin_read(db));
    if (transaction_of(db)->is_active)
        return FAIL(os_of(db), HAIL_EINVAL, "transactions do not nest");
    if ((flags & ~(unsigned)(HAIL_EXCLUSIVE | HAIL_NOSYNC)) != 0)
        return FAIL(os_of(db), HAIL_EINVAL, "unknown transaction flags %#x", flags);
    db->commits_durably = (flags & HAIL_NOSYNC) == 0;
    return transaction_begin(transaction_of(db), (flags & HAIL_EXCLUSIVE) != 0);
}

int hail_commit(hail_db *db)
{
    if (db == NULL)
        return HAIL_EINVAL;
    struct transaction *transaction = transaction_of(db);
    if (!transaction->is_active)
        return FAIL(os_of(db), HAIL_EINVAL, "there is no transaction to commit");
    uint64_t position = 0;
    int result = call_begin_read(db);
    if (result == HAIL_OK)
        result = transaction_commit(transaction, &position);
    TRY(call_result(db, transaction_end(transaction, result)));
    if (position == 0)
        return HAIL_OK;

    COUNT(os_of(db), commits, 1);
    struct journal *journal = &db->session.journal;
    TRY(db->commits_durably ? journal_group_commit(journal, position, HAIL_FOR_COMMIT)
                            : journal_keep_up(journal, position));
    return call_end_change(db, position);
}

void hail_abort(hail_db *db)
{
    if (db != NULL && transaction_of(db)->is_active)
        (void)transaction_end(transaction_of(db), HAIL_OK);
}

/* The body may have given up only because it saw a mixture of old and new. */
static int abort_unless_misled(hail_db *db, int verdict)
{
    hail_error reason = os_of(db)->error;
    int result = call_begin_read(db);
    if (result == HAIL_OK)
        result = transaction_validate(transaction_of(db));
    if (result == HAIL_OK)
        os_of(db)->error = reason;
    return transaction_end(transaction_of(db), result == HAIL_OK ? verdict : result);
}

int hail_transact(hail_db *db, unsigned flags, hail_transaction_body *body, void *context)
{
    if (body == NULL)
        return db == NULL ? HAIL_EINVAL
                          : FAIL(os_of(db), HAIL_EINVAL, "the transaction has no body");
    int result = HAIL_ECONFLICT;
    while (result == HAIL_ECONFLICT) {
        TRY(hail_begin(db, flags));
        result = body(db, context);
        result = result == HAIL_OK ? hail_commit(db) : abort_unless_misled(db, result);
    }
    return result;
}
