#include "engine/recovery/shortage.h"

#include "engine/journal/reader.h"

#include <inttypes.h>

enum {
    BLOCKS_PER_UPDATE = 2, /* a leaf's split, and on average less than one above it */
    WORST_EXPANSION = 8,   /* of a record into half-empty nodes with long fences */
    JOURNAL_SLACK_BYTES = 512 << 10,
};

struct work {
    uint64_t updates;
    uint64_t bytes;
    uint64_t overflow_blocks;
};

static void count_update(const struct record *update, uint32_t block_bytes, struct work *work)
{
    work->updates++;
    if (value_is_large(update->value.size, block_bytes))
        work->overflow_blocks += update->value.size / overflow_capacity(block_bytes) + 1;
}

static int count_work(struct journal_reader *reader, uint32_t block_bytes, struct work *work)
{
    for (;;) {
        struct record record;
        int result = reader_next(reader, &record);
        if (result != HAIL_OK)
            return result == HAIL_END_OF_JOURNAL ? HAIL_OK : result;
        if (record.type > RECORD_TRANSACTION)
            continue;
        work->bytes += reader->record_bytes;
        if (record_is_update(&record))
            count_update(&record, block_bytes, work);
        for (struct record update;
             record.type == RECORD_TRANSACTION && record_take(&record.body, &update);)
            count_update(&update, block_bytes, work);
    }
}

/* At worst each update left splits a leaf. But no old leaf splits twice without being filled. */
static uint64_t more_for_database(const struct pool *pool, struct work work, uint64_t redone)
{
    uint64_t left = work.updates - min_u64(redone, work.updates);
    uint64_t entries_bytes = work.bytes + left * ENTRY_BYTES;
    uint64_t blocks =
        min_u64(BLOCKS_PER_UPDATE * left,
                pool_block_count(pool) + WORST_EXPANSION * entries_bytes / pool->block_bytes);
    return (blocks + work.overflow_blocks + HAIL_MAX_DEPTH + data_file_growth_blocks(pool)) *
           pool->block_bytes;
}

/* The next attempt starts again: an image of each old block that it changes, and a step each time.
 * The file is allocated as far ahead again. */
static uint64_t more_for_journal(const struct epoch *epoch, struct work work)
{
    const struct checkpoint *checkpoint = &epoch_header(epoch)->checkpoint;
    uint64_t images = checkpoint->block_count; /* one delete can free any number of them */
    if (checkpoint->large_values == 0)
        images = min_u64(images, 2 * BLOCKS_PER_UPDATE * work.updates + work.overflow_blocks +
                                     HAIL_MAX_DEPTH);
    return 2 * (images * epoch->pool->block_bytes + 2 * (work.updates + work.overflow_blocks)) +
           JOURNAL_SLACK_BYTES;
}

int explain_shortage(struct epoch *epoch, const struct chain *chain, struct journal_mark from,
                     uint64_t updates_redone)
{
    struct os *os = epoch->os;
    hail_error cause = os->error;
    struct work work = {0};
    struct journal_reader reader;
    int result = reader_open(&reader, os, chain, from);
    if (result == HAIL_OK)
        result = count_work(&reader, epoch->pool->block_bytes, &work);
    if (reader_close(&reader, result) != HAIL_OK)
        return FAIL(os, HAIL_ENOSPC, "%s", cause.message);
    return FAIL(os, HAIL_ENOSPC,
                "%.800s; nothing is lost, but to finish recovery may take up to %" PRIu64
                " KiB more for the database and %" PRIu64 " KiB for its journal",
                cause.message, more_for_database(epoch->pool, work, updates_redone) >> 10,
                more_for_journal(epoch, work) >> 10);
}
