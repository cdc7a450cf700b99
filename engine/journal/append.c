#include "engine/journal/append.h"

#include "engine/journal/commit.h"

enum {
    PREFETCH_DISTANCE_BYTES = 1024
};

static void copy_into_ring(struct journal *journal, uint64_t position, hail_bytes bytes)
{
    uint64_t ring_bytes = journal->shared->settings.ring_bytes;
    uint64_t offset = position & (ring_bytes - 1);
    size_t before_wrap = min_u64(bytes.size, ring_bytes - offset);
    copy_bytes(journal->ring + offset, (hail_bytes){bytes.data, before_wrap});
    if (before_wrap < bytes.size)
        copy_bytes(journal->ring, bytes_from(bytes, before_wrap));
}

static void fill(struct journal *journal, uint64_t start, const struct record *record)
{
    uint64_t ring_bytes = journal->shared->settings.ring_bytes;
    uint64_t offset = start & (ring_bytes - 1);
    SHARED_STEP();
    if (offset + RECORD_HEAD_MAX_BYTES + record->body.size + record->value.size <= ring_bytes) {
        uint8_t *end = record_encode(record, journal->ring + offset);
        /* The next append's latch release would otherwise wait for these lines to arrive. */
        __builtin_prefetch(end + PREFETCH_DISTANCE_BYTES, 1);
        __builtin_prefetch(end + PREFETCH_DISTANCE_BYTES + CACHE_LINE_BYTES, 1);
    } else {
        uint8_t head[RECORD_HEAD_MAX_BYTES];
        size_t head_bytes = record_encode_head(record, head);
        copy_into_ring(journal, start, (hail_bytes){head, head_bytes});
        copy_into_ring(journal, start + head_bytes, record->body);
        copy_into_ring(journal, start + head_bytes + record->body.size, record->value);
    }
    CHECK(shared_load(&journal->shared->written) <= start, "nothing is written past a hole");
}

static void note_update(struct shared_journal *shared, const struct record *record)
{
    if (record->type <= RECORD_TRANSACTION && !shared_load_relaxed(&shared->has_updates))
        shared_store(&shared->has_updates, true);
}

int journal_append(struct journal *journal, const struct record *record, uint64_t *position)
{
    struct shared_journal *shared = journal->shared;
    struct member *member = journal->member;
    CHECK(member_is(member, CHANGING), "a hole is made only inside a change");
    CHECK(record->body.size <= journal_max_body_bytes(journal),
          "a record fits its head and the ring");
    note_update(shared, record);
    if (shared->settings.is_off) {
        *position = shared_add(&shared->reserved, 1) + 1;
        return HAIL_OK;
    }

    /*
     * The writer reads `reserved`, and then the holes. If we reserved first and announced the hole
     * afterwards, it could look in between, and write our space with nothing in it. So we announce
     * first. We do not know yet where our space will begin, but it cannot be before `written`, and
     * a hole that is announced too early only delays the writer for an instant.
     */
    shared_u64 *hole = &shared->holes[member_slot_index(member) / SLOTS_PER_HANDLE].start;
    uint64_t size = record_bytes(record);
    uint64_t written = shared_load_acquire(&shared->written);
    shared_store_release(hole, written + 1);
    uint64_t start = shared_add(&shared->reserved, size);
    shared_store_release(hole, start + 1);
    *position = start + size;

    /* If the ring cannot be emptied, the hole stays, and nothing after it can ever be durable. */
    uint64_t ring_bytes = shared->settings.ring_bytes;
    if (*position > written + ring_bytes)
        TRY(member_stop_on(member, journal_write_up_to(journal, *position - ring_bytes)));
    fill(journal, start, record);
    shared_store_release(hole, 0);
    return HAIL_OK;
}

int journal_append_alone(struct journal *journal, const struct record *record, uint64_t *position)
{
    struct shared_journal *shared = journal->shared;
    uint64_t start = journal_end(journal);
    *position = start + record_bytes(record);
    if (!shared->settings.is_off) {
        uint64_t ring_bytes = shared->settings.ring_bytes;
        if (*position > ring_bytes)
            TRY(journal_write_up_to(journal, *position - ring_bytes));
        fill(journal, start, record);
    }
    bool was_alone = shared_replace(&shared->reserved, &start, *position);
    CHECK(was_alone, "nobody appends while the gate is closed");
    return HAIL_OK;
}
