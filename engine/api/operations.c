/* get, put, delete, increment and sync. */
#include "engine/api/handle.h"
#include "engine/journal/commit.h"
#include "engine/tree/update.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DECIMAL_BYTES = sizeof "-9223372036854775808"
};

/* `value` may be NULL. */
static int look_up(hail_db *db, hail_bytes key, hail_bytes *value)
{
    int result = HAIL_OK;
    while ((result = transaction_get(transaction_of(db), key, &db->value, value)) ==
           HAIL_SESSION_ENDED)
        TRY(call_begin(db));
    return call_result(db, result);
}

int hail_get(hail_db *db, hail_bytes key, hail_bytes *value)
{
    TRY(call_begin_read(db));
    TRY(call_take_key(db, &key));
    COUNT(os_of(db), gets, 1);
    return look_up(db, key, value);
}

static int update(hail_db *db, const struct record *record)
{
    struct session *session = &db->session;
    if (session->transaction.is_active)
        return transaction_write(&session->transaction, record);
    uint64_t position = 0;
    enum update_mode mode = session->options.sync_commit ? UPDATE_SYNC : UPDATE_ASYNC;
    TRY(call_result(db, tree_update(&session->tree, record, mode, &position)));
    return call_end_change(db, position);
}

static int check_value(hail_db *db, hail_bytes key, hail_bytes value)
{
    if (!value_fits(value))
        return FAIL(os_of(db), HAIL_ELIMIT, "a value of %zu bytes is over the limit of %d",
                    value.size, HAIL_MAX_LARGE_VALUE_BYTES);
    size_t most = journal_max_body_bytes(&db->session.journal);
    if (key.size + value.size > most)
        return FAIL(os_of(db), HAIL_ELIMIT,
                    "a value of %zu bytes and its key exceed %zu bytes, half the journal buffer",
                    value.size, most);
    if (value.data == NULL && value.size > 0)
        return FAIL(os_of(db), HAIL_EINVAL, "the value has no data");
    return HAIL_OK;
}

int hail_put(hail_db *db, hail_bytes key, hail_bytes value)
{
    TRY(call_begin_change(db));
    TRY(call_take_key(db, &key));
    TRY(check_value(db, key, value));
    COUNT(os_of(db), puts, 1);
    return update(db, &(struct record){RECORD_PUT, key, value});
}

int hail_delete(hail_db *db, hail_bytes key)
{
    TRY(call_begin_change(db));
    TRY(call_take_key(db, &key));
    COUNT(os_of(db), deletes, 1);
    if (transaction_of(db)->is_active)
        TRY(look_up(db, key, NULL));
    return update(db, &(struct record){.type = RECORD_DELETE, .body = key});
}

struct increment {
    hail_bytes key;
    int64_t delta;
    int64_t sum;
};

static int parse_decimal(hail_db *db, hail_bytes value, int64_t *number)
{
    char text[DECIMAL_BYTES] = {0};
    memcpy(text, value.data, min_u64(value.size, sizeof text - 1));
    size_t sign = text[0] == '-';
    size_t digits = strspn(text + sign, "0123456789");
    if (digits == 0 || sign + digits != value.size)
        return FAIL(os_of(db), HAIL_EINVAL,
                    "the value to increment is not a 64-bit decimal integer");
    errno = 0;
    *number = strtoll(text, NULL, 10);
    return errno == 0 ? HAIL_OK
                      : FAIL(os_of(db), HAIL_ELIMIT, "the value to increment exceeds 64 bits");
}

static int increment_body(hail_db *db, void *context)
{
    struct increment *increment = context;
    hail_bytes value = {0};
    int64_t number = 0;
    int found = look_up(db, increment->key, &value);
    if (found != HAIL_ENOTFOUND) {
        TRY(found);
        TRY(parse_decimal(db, value, &number));
    }
    if (__builtin_add_overflow(number, increment->delta, &increment->sum))
        return FAIL(os_of(db), HAIL_ELIMIT, "the increment overflows 64 bits");
    char text[DECIMAL_BYTES];
    int length = snprintf(text, sizeof text, "%" PRId64, increment->sum);
    return transaction_write(transaction_of(db),
                             &(struct record){RECORD_PUT, increment->key, {text, (size_t)length}});
}

int hail_increment(hail_db *db, hail_bytes key, int64_t delta, int64_t *result)
{
    TRY(call_begin_change(db));
    TRY(call_take_key(db, &key));
    struct increment increment = {key, delta, 0};
    COUNT(os_of(db), gets, 1);
    COUNT(os_of(db), puts, 1);
    if (transaction_of(db)->is_active)
        TRY(increment_body(db, &increment));
    else
        TRY(hail_transact(db, db->session.options.sync_commit ? 0 : HAIL_NOSYNC, increment_body,
                          &increment));
    if (result != NULL)
        *result = increment.sum;
    return HAIL_OK;
}

int hail_sync(hail_db *db)
{
    TRY(call_begin_change(db));
    struct journal *journal = &db->session.journal;
    return journal_group_commit(journal, journal_end(journal), HAIL_FOR_COMMIT);
}
