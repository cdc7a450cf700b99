#include "tests/engine/support/oracle.h"

#include "engine/sim/support.h"

#include <lmdb.h>

typedef LIST(struct entry) entry_list;

struct oracle {
    entry_list entries;
    entry_list before_transaction;
    LIST(void *) allocations;

    MDB_env *lmdb;
    MDB_dbi table;
    MDB_txn *outer; /* never committed; the oracle's transactions nest in it */
    MDB_txn *current;
};

struct oracle *oracle_new(const char *lmdb_path)
{
    struct oracle *oracle = g_malloc0(sizeof *oracle);
    if (lmdb_path == NULL)
        return oracle;
    assert_int_equal(mdb_env_create(&oracle->lmdb), 0);
    assert_int_equal(mdb_env_set_mapsize(oracle->lmdb, (size_t)1 << 30), 0);
    assert_int_equal(
        mdb_env_open(oracle->lmdb, lmdb_path, MDB_NOSUBDIR | MDB_NOSYNC | MDB_NOLOCK, 0600), 0);
    assert_int_equal(mdb_txn_begin(oracle->lmdb, NULL, 0, &oracle->outer), 0);
    assert_int_equal(mdb_dbi_open(oracle->outer, NULL, 0, &oracle->table), 0);
    oracle->current = oracle->outer;
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    if (oracle->lmdb != NULL) {
        mdb_txn_abort(oracle->outer);
        mdb_env_close(oracle->lmdb);
    }
    for (size_t i = 0; i < oracle->allocations.count; i++)
        free(oracle->allocations.items[i]);
    free(oracle->allocations.items);
    free(oracle->entries.items);
    free(oracle->before_transaction.items);
    free(oracle);
}

size_t oracle_count(const struct oracle *oracle)
{
    return oracle->entries.count;
}

const struct entry *oracle_entry(const struct oracle *oracle, size_t index)
{
    return index < oracle->entries.count ? &oracle->entries.items[index] : NULL;
}

/* The index of the first entry that is not less than the key. */
static size_t locate(const struct oracle *oracle, hail_bytes key, bool *found)
{
    size_t low = 0;
    for (size_t high = oracle->entries.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_bytes(oracle->entries.items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < oracle->entries.count && compare_bytes(oracle->entries.items[low].key, key) == 0;
    return low;
}

static MDB_val for_lmdb(hail_bytes bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static hail_bytes from_lmdb(MDB_val value)
{
    return (hail_bytes){value.mv_data, value.mv_size};
}

static void ask_lmdb(struct oracle *oracle, enum relation relation, hail_bytes sought,
                     const struct entry *expected)
{
    MDB_cursor *cursor = NULL;
    MDB_val key = for_lmdb(sought), value = {0};
    assert_int_equal(mdb_cursor_open(oracle->current, oracle->table, &cursor), 0);
    int result = mdb_cursor_get(cursor, &key, &value, relation == AT ? MDB_SET_KEY : MDB_SET_RANGE);
    if (relation == BEFORE)
        result = mdb_cursor_get(cursor, &key, &value, result == 0 ? MDB_PREV : MDB_LAST);
    else if (relation == AFTER && result == 0 && compare_bytes(from_lmdb(key), sought) == 0)
        result = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
    assert_int_equal(result, expected != NULL ? 0 : MDB_NOTFOUND);
    if (expected != NULL) {
        assert_int_equal(compare_bytes(from_lmdb(key), expected->key), 0);
        assert_int_equal(compare_bytes(from_lmdb(value), expected->value), 0);
    }
    mdb_cursor_close(cursor);
}

const struct entry *oracle_find(struct oracle *oracle, enum relation relation, hail_bytes key)
{
    bool found = false;
    size_t index = locate(oracle, key, &found);
    index += relation == AFTER && found;
    index -= relation == BEFORE;
    const struct entry *entry = relation == AT && !found ? NULL : oracle_entry(oracle, index);
    if (oracle->lmdb != NULL)
        ask_lmdb(oracle, relation, key, entry);
    return entry;
}

static hail_bytes keep(struct oracle *oracle, hail_bytes bytes)
{
    uint8_t *copy = g_malloc0(bytes.size + 1);
    copy_bytes(copy, bytes);
    LIST_ADD(&oracle->allocations, copy);
    return (hail_bytes){copy, bytes.size};
}

void oracle_put(struct oracle *oracle, hail_bytes key, hail_bytes value)
{
    bool found = false;
    size_t index = locate(oracle, key, &found);
    entry_list *entries = &oracle->entries;
    struct entry entry = {keep(oracle, key), keep(oracle, value)};
    if (!found) {
        LIST_ADD(entries, entry);
        memmove(entries->items + index + 1, entries->items + index,
                (entries->count - 1 - index) * sizeof entry);
    }
    entries->items[index] = entry;
    MDB_val lmdb_key = for_lmdb(key), lmdb_value = for_lmdb(value);
    if (oracle->lmdb != NULL)
        assert_int_equal(mdb_put(oracle->current, oracle->table, &lmdb_key, &lmdb_value, 0), 0);
}

bool oracle_delete(struct oracle *oracle, hail_bytes key)
{
    bool found = false;
    size_t index = locate(oracle, key, &found);
    entry_list *entries = &oracle->entries;
    if (found)
        memmove(entries->items + index, entries->items + index + 1,
                (--entries->count - index) * sizeof(struct entry));
    MDB_val lmdb_key = for_lmdb(key);
    if (oracle->lmdb != NULL)
        assert_int_equal(mdb_del(oracle->current, oracle->table, &lmdb_key, NULL),
                         found ? 0 : MDB_NOTFOUND);
    return found;
}

static void assign(entry_list *to, const entry_list *from)
{
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        LIST_ADD(to, from->items[i]);
}

void oracle_begin(struct oracle *oracle)
{
    assign(&oracle->before_transaction, &oracle->entries);
    if (oracle->lmdb != NULL)
        assert_int_equal(mdb_txn_begin(oracle->lmdb, oracle->outer, 0, &oracle->current), 0);
}

void oracle_end(struct oracle *oracle, bool commit)
{
    if (!commit)
        assign(&oracle->entries, &oracle->before_transaction);
    if (oracle->lmdb != NULL && commit)
        assert_int_equal(mdb_txn_commit(oracle->current), 0);
    else if (oracle->lmdb != NULL)
        mdb_txn_abort(oracle->current);
    oracle->current = oracle->outer;
}
