#include "engine/journal/buffer.h"

#include "engine/journal/writer.h"

enum {
    WRITES_PER_LAP = 8, /* the buffer is written in parts, so that it seldom fills */
    PREFETCH_DISTANCE_BYTES = 1024,
    MAX_GATHER_NS = 200000,
};

static bool is_off(const hail_db *db)
{
    return db->region->settings.journal == HAIL_JOURNAL_OFF;
}

/* The end of the records that have no hole before them, and the slot that makes the first hole. */
static uint64_t filled_position(const hail_db *db, const struct slot **laggard)
{
    struct region *region = db->region;
    uint64_t filled = journal_end(db);
    uint32_t slots_used = atomic_load(&region->slots_used);
    for (uint32_t index = 0; index < slots_used; index++) {
        uint64_t hole = atomic_load(&region->slots[index].reserved_from);
        if (hole < filled) {
            filled = hole;
            *laggard = &region->slots[index];
        }
    }
    return filled;
}

/* Writes all that is filled. The caller holds the write latch. */
static int write_filled(hail_db *db, hail_reason reason)
{
    const struct slot *laggard = NULL;
    return journal_write(db, filled_position(db, &laggard), reason);
}

static int write_and_release(hail_db *db, hail_reason reason)
{
    int result = write_filled(db, reason);
    latch_release(db, &db->region->journal.write_latch);
    return result;
}

/*
 * Those whom the last sync released are about to commit again. Letting them in first makes one
 * large group of what would be two alternating small ones. A lone committer never waits.
 */
static void gather_committers(hail_db *db)
{
    struct shared_journal *journal = &db->region->journal;
    uint64_t deadline_ns = now_ns(db) + MAX_GATHER_NS;
    while (journal->last_group > 1 && atomic_load(&journal->committers) < journal->last_group &&
           now_ns(db) < deadline_ns)
        db->system->yield(db->system->context);
    journal->last_group = atomic_exchange(&journal->committers, 0);
}

/* The write latch is released before the sync, so that others can go on emptying the buffer. */
static int sync_and_release(hail_db *db, hail_reason reason)
{
    struct shared_journal *journal = &db->region->journal;
    if (!latch_try(&journal->sync_latch, db->owner)) {
        latch_release(db, &journal->write_latch);
        return HAIL_OK;
    }
    if (reason == HAIL_FOR_COMMIT)
        gather_committers(db);
    int result = write_filled(db, reason);
    uint64_t written = journal->written;
    latch_release(db, &journal->write_latch);
    if (result == HAIL_OK)
        result = journal_sync(db, written, reason);
    latch_release(db, &journal->sync_latch);
    return result;
}

/* Waits until `written` or `durable` reaches `position`, and does the work if nobody else is. */
static int advance(hail_db *db, uint64_t position, bool durably, hail_reason reason)
{
    struct shared_journal *journal = &db->region->journal;
    _Atomic uint64_t *progress = durably ? &journal->durable : &journal->written;
    unsigned rounds = 0;
    for (;;) {
        uint64_t word = latch_peek(&journal->write_latch);
        uint64_t sync_word = latch_peek(&journal->sync_latch);
        if (atomic_load(progress) >= position)
            return HAIL_OK;
        const struct slot *laggard = db->slot;
        if (durably && latch_word_is_held(sync_word)) {
            TRY(latch_wait(db, &journal->sync_latch, sync_word));
        } else if (latch_word_is_held(word)) {
            TRY(latch_wait(db, &journal->write_latch, word));
        } else if (filled_position(db, &laggard) < position) {
            /* Without the latch: the laggard may need it to make room for its record. */
            TRY(slot_wait_for_change(db, laggard, &rounds));
        } else if (latch_upgrade(&journal->write_latch, word, db->owner)) {
            TRY(durably ? sync_and_release(db, reason) : write_and_release(db, reason));
        }
    }
}

static void copy_into_ring(hail_db *db, uint64_t position, hail_bytes bytes)
{
    uint64_t ring_bytes = db->region->settings.journal_buffer_bytes;
    uint64_t offset = position & (ring_bytes - 1);
    size_t before_wrap = min_u64(bytes.size, ring_bytes - offset);
    copy_bytes(db->arrays.journal_ring + offset, (hail_bytes){bytes.data, before_wrap});
    if (before_wrap < bytes.size)
        copy_bytes(db->arrays.journal_ring, bytes_from(bytes, before_wrap));
}

static void fill(hail_db *db, uint64_t start, hail_bytes head, const struct record *record)
{
    uint64_t ring_bytes = db->region->settings.journal_buffer_bytes;
    uint64_t offset = start & (ring_bytes - 1);
    if (offset + RECORD_HEAD_MAX_BYTES + record->body.size + record->value.size <= ring_bytes) {
        uint8_t *end = record_encode(record, db->arrays.journal_ring + offset);
        /* Otherwise releasing the leaf's latch would wait for these lines to arrive. */
        __builtin_prefetch(end + PREFETCH_DISTANCE_BYTES, 1);
        __builtin_prefetch(end + PREFETCH_DISTANCE_BYTES + CACHE_LINE_BYTES, 1);
        return;
    }
    copy_into_ring(db, start, head);
    copy_into_ring(db, start + head.size, record->body);
    copy_into_ring(db, start + head.size + record->body.size, record->value);
}

int journal_append(hail_db *db, const struct record *record, uint64_t *position)
{
    struct shared_journal *journal = &db->region->journal;
    if (is_off(db)) { /* positions still serve as stamps */
        *position = atomic_fetch_add(&journal->reserved, 1) + 1;
        return HAIL_OK;
    }
    uint8_t head[RECORD_HEAD_MAX_BYTES];
    size_t head_bytes = record_encode_head(record, head);
    uint64_t size = head_bytes + record->body.size + record->value.size;

    /* The hole is announced before it is made, at a position that cannot be too late. */
    _Atomic uint64_t *hole = &db->slot->reserved_from;
    uint64_t written = atomic_load_explicit(&journal->written, memory_order_acquire);
    atomic_store_explicit(hole, written, memory_order_relaxed);
    uint64_t start = atomic_fetch_add(&journal->reserved, size);
    atomic_store_explicit(hole, start, memory_order_relaxed);
    *position = start + size;

    uint64_t ring_bytes = db->region->settings.journal_buffer_bytes;
    if (*position > written + ring_bytes) /* a hole that cannot be filled stays for good */
        TRY(region_stop_on(db, advance(db, *position - ring_bytes, false, HAIL_FOR_BUFFER)));
    fill(db, start, (hail_bytes){head, head_bytes}, record);
    atomic_store_explicit(hole, NOTHING_RESERVED, memory_order_release);

    if ((start ^ *position) >= ring_bytes / WRITES_PER_LAP)
        db->journal_wants_writing = true;
    return HAIL_OK;
}

int journal_make_durable(hail_db *db, uint64_t position, hail_reason reason)
{
    struct shared_journal *journal = &db->region->journal;
    if (journal_is_durable(db, position))
        return HAIL_OK;
    if (reason == HAIL_FOR_COMMIT)
        atomic_fetch_add(&journal->committers, 1);
    return advance(db, position, true, reason);
}

int journal_finish_change(hail_db *db, uint64_t position, bool durably)
{
    bool our_turn = db->journal_wants_writing;
    db->journal_wants_writing = false;
    if (durably)
        return journal_make_durable(db, position, HAIL_FOR_COMMIT);
    struct shared_journal *journal = &db->region->journal;
    /* Better to wait for room here than inside a change, where we would hold a leaf and a hole. */
    uint64_t ring_bytes = db->region->settings.journal_buffer_bytes;
    uint64_t high_water = ring_bytes - ring_bytes / WRITES_PER_LAP;
    if (!is_off(db) && position > atomic_load(&journal->written) + high_water)
        return advance(db, position - high_water, false, HAIL_FOR_BUFFER);
    if (our_turn && latch_try(&journal->write_latch, db->owner))
        return write_and_release(db, HAIL_FOR_BUFFER);
    return HAIL_OK;
}

int journal_flush_if_due(hail_db *db)
{
    struct shared_journal *journal = &db->region->journal;
    uint64_t last_ns = journal->synced_ns;
    uint64_t now = now_ns(db);
    if (is_off(db) || now < last_ns + db->region->settings.flush_interval_ms * NS_PER_MS / 2)
        return HAIL_OK;
    uint64_t end = journal_end(db);
    if (journal->durable < end) { /* of all the helpers, one is enough */
        bool is_ours = atomic_compare_exchange_strong(&journal->synced_ns, &last_ns, now);
        return is_ours ? journal_make_durable(db, end, HAIL_FOR_TIMER) : HAIL_OK;
    }
    if (journal->confirmed == end || !latch_try(&journal->write_latch, db->owner))
        return HAIL_OK;
    int result = journal_confirm(db);
    latch_release(db, &journal->write_latch);
    return result;
}

int journal_take_mark(hail_db *db, struct journal_mark *mark)
{
    struct shared_journal *journal = &db->region->journal;
    TRY(latch_acquire(db, &journal->write_latch));
    *mark = (struct journal_mark){journal->generation, journal->file_offset, journal->written};
    latch_release(db, &journal->write_latch);
    return HAIL_OK;
}
