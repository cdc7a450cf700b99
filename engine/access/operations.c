/* get, put, delete, increment and sync. */
#include "engine/access/call.h"
#include "engine/access/transaction.h"
#include "engine/journal/buffer.h"
#include "engine/shared/gate.h"
#include "engine/tree/find.h"
#include "engine/tree/update.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DECIMAL_BYTES = sizeof "-9223372036854775808"
};

/* HAIL_RETRY if the leaf changed while we were reading it. `value` may be NULL. */
static int read_from_tree(hail_db *db, hail_bytes key, hail_bytes *value)
{
    struct path_end end;
    TRY(tree_find_leaf(db, key, HEAT_LEAF, &end));
    struct leaf_read read = {end.view.block->number, end.view.block->stamp};
    if (end.place.found && value != NULL) {
        hail_bytes found = node_value(node_of(&end.view), end.place.index);
        found.size = min_u64(found.size, HAIL_MAX_VALUE_BYTES(db->block_bytes));
        *value =
            (hail_bytes){memcpy(scratch(db, SCRATCH_VALUE), found.data, found.size), found.size};
    }
    if (!view_is_valid(&end.view))
        return HAIL_RETRY;
    if (db->transaction->is_active)
        TRY(transaction_note_read(db, read));
    return end.place.found ? HAIL_OK : call_not_found(db);
}

static int look_up(hail_db *db, hail_bytes key, hail_bytes *value)
{
    struct record written;
    if (db->transaction->writes.count > 0 &&
        write_set_get(&db->transaction->writes, key, &written)) {
        if (written.type == RECORD_DELETE)
            return call_not_found(db);
        if (value != NULL) {
            *value = (hail_bytes){scratch(db, SCRATCH_VALUE), written.value.size};
            copy_bytes(scratch(db, SCRATCH_VALUE), written.value);
        }
        return HAIL_OK;
    }
    int result = HAIL_OK;
    while ((result = read_from_tree(db, key, value)) == HAIL_RETRY)
        TRY(call_begin(db));
    return result;
}

int hail_get(hail_db *db, hail_bytes key, hail_bytes *value)
{
    TRY(call_begin(db));
    TRY(call_take_key(db, &key));
    COUNT(db, gets, 1);
    return look_up(db, key, value);
}

static int update(hail_db *db, const struct record *record)
{
    if (db->transaction->is_active)
        return transaction_write(db, record);
    uint64_t position = 0;
    TRY(gate_enter(db));
    int result = tree_update(db, record, &position);
    gate_leave(db);
    if (result != HAIL_OK)
        return result == HAIL_ENOTFOUND ? call_not_found(db) : result;
    return journal_finish_change(db, position, db->options.sync_commit);
}

int hail_put(hail_db *db, hail_bytes key, hail_bytes value)
{
    TRY(call_begin_change(db));
    TRY(call_take_key(db, &key));
    TRY(call_check_value(db, value));
    COUNT(db, puts, 1);
    return update(db, &(struct record){RECORD_PUT, key, value});
}

int hail_delete(hail_db *db, hail_bytes key)
{
    TRY(call_begin_change(db));
    TRY(call_take_key(db, &key));
    COUNT(db, deletes, 1);
    if (db->transaction->is_active)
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
        return FAIL(db, HAIL_EINVAL, "the value to increment is not a 64-bit decimal integer");
    errno = 0;
    *number = strtoll(text, NULL, 10);
    return errno == 0 ? HAIL_OK : FAIL(db, HAIL_ELIMIT, "the value to increment exceeds 64 bits");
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
        return FAIL(db, HAIL_ELIMIT, "the increment overflows 64 bits");
    char text[DECIMAL_BYTES];
    int length = snprintf(text, sizeof text, "%" PRId64, increment->sum);
    return transaction_write(db,
                             &(struct record){RECORD_PUT, increment->key, {text, (size_t)length}});
}

int hail_increment(hail_db *db, hail_bytes key, int64_t delta, int64_t *result)
{
    TRY(call_begin_change(db));
    /* A commit uses the handle's key buffer, and we may need the key again after a conflict. */
    uint8_t copy[HAIL_MAX_KEY_BYTES(HAIL_MAX_BLOCK_BYTES) + OVERREAD_BYTES];
    TRY(call_take_key(db, &key));
    memcpy(copy, key.data, key.size + OVERREAD_BYTES);
    struct increment increment = {{copy, key.size}, delta, 0};
    COUNT(db, gets, 1);
    COUNT(db, puts, 1);
    if (db->transaction->is_active)
        TRY(increment_body(db, &increment));
    else
        TRY(hail_transact(db, db->options.sync_commit ? 0 : HAIL_NOSYNC, increment_body,
                          &increment));
    if (result != NULL)
        *result = increment.sum;
    return HAIL_OK;
}

int hail_sync(hail_db *db)
{
    TRY(call_begin_change(db));
    return journal_make_durable(db, journal_end(db), HAIL_FOR_COMMIT);
}
