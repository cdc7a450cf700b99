#include "engine/journal/room.h"

enum {
    FIRST_ALLOCATION_BYTES = 256 << 10,
    MAX_ALLOCATION_BYTES = 16 << 20,
    MAX_ZEROS_BYTES = 256 << 10,
    SMALL_BATCHES_PER_ZEROING = 8, /* for fewer, writing every byte twice is not worth it */
};

int journal_allocate(struct journal *journal, uint64_t end)
{
    struct shared_journal *shared = journal->shared;
    if (end <= shared->allocated_bytes)
        return HAIL_OK;
    /* The steps grow with the file, so that a short session takes little room. */
    uint64_t step = min_u64(max_u64(end, FIRST_ALLOCATION_BYTES), MAX_ALLOCATION_BYTES);
    uint64_t limit = max_u64(end, min_u64(end + step, shared->settings.switch_bytes));
    TRY(file_allocate(journal->os, &journal->file, shared->allocated_bytes,
                      limit - shared->allocated_bytes));
    shared->allocated_bytes = limit;
    return HAIL_OK;
}

int journal_zero_ahead(struct journal *journal, uint64_t batch_end, size_t batch_bytes,
                       hail_reason reason)
{
    const struct journal_settings *settings = &journal->shared->settings;
    struct shared_journal *shared = journal->shared;
    uint64_t zeros_bytes = min_u64(MAX_ZEROS_BYTES, settings->ring_bytes);
    uint64_t small_bytes = zeros_bytes / SMALL_BATCHES_PER_ZEROING;
    if (batch_bytes > small_bytes)
        shared->small_commit_bytes = 0;
    else if (reason == HAIL_FOR_COMMIT)
        shared->small_commit_bytes += batch_bytes;
    bool is_worthwhile = shared->small_commit_bytes >= zeros_bytes / 4;
    if (!settings->zeroing || !is_worthwhile || batch_end + small_bytes <= shared->zeroed_bytes)
        return HAIL_OK;

    uint64_t unit = max_u64(shared->alignment_bytes, PAGE_BYTES);
    uint64_t start = round_up(max_u64(batch_end, shared->zeroed_bytes), unit);
    uint64_t end = round_down(min_u64(start + zeros_bytes, shared->allocated_bytes), unit);
    if (end <= start)
        return HAIL_OK;
    memset(journal->batch, 0, end - start);
    TRY(file_write_at(journal->os, &journal->file, journal->batch, end - start, start,
                      HAIL_FOR_ZEROING));
    shared->zeroed_bytes = end;
    return HAIL_OK;
}
