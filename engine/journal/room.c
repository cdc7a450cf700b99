#include "engine/journal/room.h"

enum {
    FIRST_ALLOCATION_BYTES = 256 << 10,
    MAX_ALLOCATION_BYTES = 16 << 20,
    MAX_ZEROS_BYTES = 256 << 10,
    SMALL_BATCHES_PER_ZEROING = 8, /* for fewer, writing every byte twice is not worth it */
};

int journal_allocate(hail_db *db, uint64_t end)
{
    struct shared_journal *journal = &db->region->journal;
    if (end <= journal->allocated_bytes)
        return HAIL_OK;
    /* The steps grow with the file, so that a short session takes little room. */
    uint64_t step = min_u64(max_u64(end, FIRST_ALLOCATION_BYTES), MAX_ALLOCATION_BYTES);
    uint64_t limit = max_u64(end, min_u64(end + step, db->region->settings.journal_switch_bytes));
    TRY(file_allocate(db, &db->journal, journal->allocated_bytes,
                      limit - journal->allocated_bytes));
    journal->allocated_bytes = limit;
    return HAIL_OK;
}

int journal_zero_ahead(hail_db *db, size_t batch_bytes, hail_reason reason)
{
    const hail_options *settings = &db->region->settings;
    struct shared_journal *journal = &db->region->journal;
    uint64_t zeros_bytes = min_u64(MAX_ZEROS_BYTES, settings->journal_buffer_bytes);
    uint64_t small_bytes = zeros_bytes / SMALL_BATCHES_PER_ZEROING;
    if (batch_bytes > small_bytes)
        journal->small_commit_bytes = 0;
    else if (reason == HAIL_FOR_COMMIT)
        journal->small_commit_bytes += batch_bytes;
    bool is_worthwhile = journal->small_commit_bytes >= zeros_bytes / 4;
    if (!settings->journal_zeroing || !is_worthwhile ||
        journal->file_offset + small_bytes <= journal->zeroed_bytes)
        return HAIL_OK;

    uint64_t unit = max_u64(journal->alignment_bytes, PAGE_BYTES);
    uint64_t start = round_up(max_u64(journal->file_offset, journal->zeroed_bytes), unit);
    uint64_t end = min_u64(start + zeros_bytes, journal->allocated_bytes) / unit * unit;
    if (end <= start)
        return HAIL_OK;
    memset(db->arrays.journal_batch, 0, end - start);
    TRY(file_write(db, &db->journal, db->arrays.journal_batch, end - start, start,
                   HAIL_FOR_ZEROING));
    journal->zeroed_bytes = end;
    return HAIL_OK;
}
