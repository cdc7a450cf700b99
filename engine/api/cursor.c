/* Cursors: a walk of the tree, with the writes that are not in it yet laid over it. */
#include "engine/api/handle.h"
#include "engine/shared/patience.h"
#include "engine/tree/large.h"
#include "engine/tree/walker.h"

struct hail_cursor {
    hail_db *db;
    const struct hail_system *system; /* which has its memory, even if the handle has gone first */
    struct walker walker;
    bool walker_is_here; /* it stands on the cursor's key */
    uint64_t serial;     /* of the transaction when it came there */
    size_t key_bytes;    /* 0 before the first move */
    uint8_t *key;        /* where the cursor is */
    uint8_t *bound;      /* where the current move has got to */
    uint8_t *write_key;  /* of the nearest write that is not in the tree */
    struct buffer write_value;
    struct buffer large_value;
};

static int note_leaf(void *transaction, const struct block *leaf)
{
    return transaction_note_leaf(transaction, (struct leaf_read){leaf->number, leaf->stamp});
}

int hail_cursor_open(hail_db *db, hail_cursor **cursor)
{
    if (db == NULL || cursor == NULL)
        return HAIL_EINVAL;
    size_t block_bytes = db->block_bytes;
    size_t head_bytes = round_up(sizeof **cursor, CACHE_LINE_BYTES);
    *cursor = os_allocate_zeroed(os_of(db), head_bytes + 5 * block_bytes);
    if (*cursor == NULL)
        return HAIL_ENOMEM;
    uint8_t *buffers = (uint8_t *)*cursor + head_bytes;
    **cursor = (hail_cursor){
        .db = db,
        .system = os_of(db)->system,
        .walker = {.tree = &db->session.tree,
                   .leaf = (void *)buffers,
                   .key_buffer = buffers + block_bytes,
                   .on_leaf = note_leaf,
                   .context = transaction_of(db)},
        .key = buffers + 2 * block_bytes,
        .bound = buffers + 3 * block_bytes,
        .write_key = buffers + 4 * block_bytes,
    };
    return HAIL_OK;
}

void hail_cursor_close(hail_cursor *cursor)
{
    if (cursor == NULL)
        return;
    const struct hail_system *system = cursor->system;
    void *memory[] = {cursor->write_value.data, cursor->large_value.data, cursor};
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++) {
        if (memory[i] != NULL)
            system->memory_free(system->context, memory[i]);
    }
}

/* Sets the bound so that a move in this direction goes past `key`. */
static hail_bytes bound_past(hail_cursor *cursor, hail_bytes key, enum direction direction)
{
    *copy_bytes(cursor->bound, key) = 0;
    return (hail_bytes){cursor->bound, key.size + (direction == FORWARD)};
}

static int seek_in_tree(hail_cursor *cursor, hail_bytes bound, enum direction direction)
{
    for (;;) {
        copy_bytes(cursor->walker.key_buffer, bound);
        int result = walker_seek(&cursor->walker, bound.size, direction);
        if (result != HAIL_SESSION_ENDED)
            return result;
        TRY(call_begin(cursor->db));
    }
}

static int arrive(hail_cursor *cursor, struct record entry, hail_bytes *key, hail_bytes *value)
{
    copy_bytes(cursor->key, entry.body);
    cursor->key_bytes = entry.body.size;
    if (key != NULL)
        *key = (hail_bytes){cursor->key, cursor->key_bytes};
    if (value != NULL)
        *value = entry.value;
    return HAIL_OK;
}

/* HAIL_RETRY if the value there is large, and has been replaced; HAIL_SESSION_ENDED. */
static inline int arrive_at_walker(hail_cursor *cursor, struct large_reading *reading,
                                   hail_bytes *key, hail_bytes *value)
{
    const struct walker *walker = &cursor->walker;
    struct record entry = node_entry(walker->leaf, walker->index, walker->key);
    if (entry.type == RECORD_PUT_REFERENCE && value != NULL) {
        struct large_value large = node_large_value(walker->leaf, walker->index);
        cursor->walker_is_here = false;
        TRY(large_value_read(walker->tree, large, HEAT_SCAN, reading, &cursor->large_value));
        entry.value = (hail_bytes){cursor->large_value.data, large.size};
    }
    cursor->walker_is_here = true;
    cursor->serial = transaction_of(cursor->db)->serial;
    return arrive(cursor, entry, key, value);
}

static const struct latch *notice_latch(const hail_cursor *cursor)
{
    return &transaction_of(cursor->db)->notice->latch;
}

/* A transaction waits for a large commit, as it cannot check what it reads in a notice. */
static int begin_move(hail_db *db)
{
    return transaction_of(db)->is_active ? call_wait_until_ready(db) : call_begin_read(db);
}

/* The transaction's own writes or, outside one, those of a large commit. HAIL_ENOTFOUND. */
static int seek_in_writes(hail_cursor *cursor, hail_bytes bound, bool before, struct record *write)
{
    hail_db *db = cursor->db;
    const struct transaction *transaction = transaction_of(db);
    if (!transaction->is_active) {
        struct notice_copy copy = {os_of(db), db->block_bytes, cursor->write_key,
                                   &cursor->write_value};
        return notice_seek(transaction->notice, bound, before, copy, write);
    }
    if (!write_set_seek(&transaction->writes, bound, before, write))
        return HAIL_ENOTFOUND;
    return buffer_keep(os_of(db), &cursor->write_value, write->value, &write->value);
}

/* To the nearest key at or after `bound`, or the nearest before it. */
static int move(hail_cursor *cursor, hail_bytes bound, enum direction direction, hail_bytes *key,
                hail_bytes *value)
{
    struct large_reading reading = {0};
    cursor->walker_is_here = false;
    for (unsigned attempts = 0;;) {
        uint64_t seen = latch_peek(notice_latch(cursor));
        struct record write;
        int in_writes = seek_in_writes(cursor, bound, direction == BACKWARD, &write);
        if (in_writes != HAIL_ENOTFOUND)
            TRY(in_writes);
        int in_tree = seek_in_tree(cursor, bound, direction);
        if (in_tree != HAIL_ENOTFOUND)
            TRY(in_tree);
        if (!latch_unchanged(notice_latch(cursor), seen))
            continue; /* the tree may have shown a part of a commit that the notice did not */

        if (in_writes == HAIL_OK &&
            (in_tree != HAIL_OK ||
             direction * compare_bytes(cursor->walker.key, write.body) >= 0)) {
            if (write.type == RECORD_PUT)
                return arrive(cursor, write, key, value);
            bound = bound_past(cursor, write.body, direction);
            continue;
        }
        int result = in_tree == HAIL_OK ? arrive_at_walker(cursor, &reading, key, value) : in_tree;
        if (result == HAIL_SESSION_ENDED)
            TRY(call_begin(cursor->db));
        else if (result == HAIL_RETRY)
            TRY(try_again(os_of(cursor->db), &attempts));
        else
            return call_result(cursor->db, result);
    }
}

int hail_cursor_seek(hail_cursor *cursor, hail_bytes from, hail_bytes *key, hail_bytes *value)
{
    if (cursor == NULL)
        return HAIL_EINVAL;
    TRY(begin_move(cursor->db));
    if (from.size > 0)
        TRY(call_take_key(cursor->db, &from));
    hail_bytes bound = bound_past(cursor, from, from.size == 0 ? FORWARD : BACKWARD);
    return move(cursor, bound, FORWARD, key, value);
}

static int step(hail_cursor *cursor, enum direction direction, hail_bytes *key, hail_bytes *value)
{
    if (cursor == NULL)
        return HAIL_EINVAL;
    hail_db *db = cursor->db;
    TRY(begin_move(db));
    uint64_t seen = latch_peek(notice_latch(cursor));
    if (cursor->walker_is_here && cursor->serial == transaction_of(db)->serial &&
        transaction_of(db)->writes.count == 0 && !latch_word_is_held(seen)) {
        int result = walker_step(&cursor->walker, direction);
        bool is_whole = latch_unchanged(notice_latch(cursor), seen);
        if (result == HAIL_OK && is_whole &&
            (result = arrive_at_walker(cursor, &(struct large_reading){0}, key, value)) == HAIL_OK)
            return HAIL_OK;
        cursor->walker_is_here = false;
        if (result == HAIL_SESSION_ENDED)
            TRY(call_begin(db));
        else if (result == HAIL_ENOTFOUND ? is_whole : result != HAIL_OK && result != HAIL_RETRY)
            return call_result(db, result);
    }

    hail_bytes bound = bound_past(cursor, (hail_bytes){cursor->key, cursor->key_bytes}, direction);
    if (cursor->key_bytes == 0 && direction == BACKWARD) { /* above every possible key */
        bound.size = HAIL_MAX_KEY_BYTES(db->block_bytes) + 1;
        memset(cursor->bound, 0xff, bound.size);
    }
    return move(cursor, bound, direction, key, value);
}

int hail_cursor_next(hail_cursor *cursor, hail_bytes *key, hail_bytes *value)
{
    return step(cursor, FORWARD, key, value);
}

int hail_cursor_previous(hail_cursor *cursor, hail_bytes *key, hail_bytes *value)
{
    return step(cursor, BACKWARD, key, value);
}
