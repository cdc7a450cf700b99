/* The journal's part of the shared region. */
#include "engine/journal/journal.h"

static uint64_t ring_bytes_for(const hail_options *options)
{
    return UINT64_C(1) << (63 - __builtin_clzll(options->journal_buffer_bytes));
}

static size_t batch_offset(void)
{
    return round_up(sizeof(struct shared_journal) + HAIL_MAX_HANDLES * sizeof(struct hole),
                    PAGE_BYTES);
}

/* A batch is at most the whole ring, its header and its padding. */
static size_t ring_offset(uint64_t ring_bytes)
{
    return batch_offset() + ring_bytes + 2 * (size_t)MAX_WRITE_UNIT;
}

size_t journal_shared_bytes(const hail_options *options)
{
    if (options == NULL)
        return sizeof(struct shared_journal);
    return ring_offset(ring_bytes_for(options)) + ring_bytes_for(options);
}

void journal_format(struct shared_journal *shared, const hail_options *options, uint64_t position)
{
    if (options != NULL)
        shared->settings = (struct journal_settings){
            .ring_bytes = ring_bytes_for(options),
            .switch_bytes = options->journal_switch_bytes,
            .flush_interval_ns = options->flush_interval_ms * NS_PER_MS,
            .compression = options->journal_compression,
            .sync_io = options->sync_io,
            .full_block_writes = options->full_block_writes,
            .zeroing = options->journal_zeroing,
        };
    shared->tails[0].end.position = position;
    shared_store(&shared->reserved, position);
    shared_store(&shared->written, position);
    shared_store(&shared->durable, position);
    shared_store(&shared->last_turn, position);
    shared_store(&shared->stored_bytes, position);
}

void journal_attach(struct journal *journal, struct member *member, struct shared_journal *shared)
{
    *journal = (struct journal){
        .os = member->os, .member = member, .shared = shared, .file.kind = HAIL_FILE_JOURNAL};
    if (shared->settings.ring_bytes > 0) {
        journal->batch = (uint8_t *)shared + batch_offset();
        journal->ring = (uint8_t *)shared + ring_offset(shared->settings.ring_bytes);
    }
}

void journal_ask_for_huge_pages(struct journal *journal)
{
    uintptr_t ring = (uintptr_t)journal->ring;
    uintptr_t start = round_up(ring, HUGE_PAGE_BYTES);
    uintptr_t end = round_down(ring + journal->shared->settings.ring_bytes, HUGE_PAGE_BYTES);
    if (start < end)
        SYSTEM(journal->os, region_make_huge, journal->ring + (start - ring), end - start);
}

void journal_report(const struct journal *journal, hail_statistics *statistics)
{
    statistics->durable_position = shared_load(&journal->shared->durable);
    statistics->journal_position = journal_end(journal);
    statistics->journal_generation = journal_generation(journal);
}
