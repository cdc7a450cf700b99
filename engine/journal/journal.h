/*
 * The journal: a ring in shared memory that every process appends to at once, and that one process
 * at a time writes to the end of a file.
 *
 *     TRY(journal_append(journal, &record, &position));          append.h
 *     TRY(journal_group_commit(journal, position, reason));      commit.h
 *
 * Four positions divide the stream of records, and each only grows:
 *
 *     ... on the disk | in the page cache | in the ring | being copied in | free ...
 *                  durable             written        filled          reserved
 *
 * writer.h moves bytes to the files, generations.h names those, and reader.h reads them back.
 */
#ifndef HAIL_JOURNAL_H
#define HAIL_JOURNAL_H

#include "engine/format/batch.h"
#include "engine/format/record.h"
#include "engine/journal/generations.h"
#include "engine/shared/latch.h"

struct journal_settings {
    uint64_t ring_bytes; /* a power of two */
    uint64_t switch_bytes;
    uint64_t flush_interval_ns;
    hail_codec compression;
    bool sync_io;
    bool full_block_writes;
    bool zeroing;
    bool is_off; /* nothing is kept, and positions serve only as stamps */
};

/* How far the files have got. */
struct journal_tail {
    struct journal_mark end;
    struct journal_mark unsealed; /* the last generation's end, until it is sealed; else all 0 */
};

/* Where one handle's unfinished record begins, plus one, so that 0 means that it has none. */
struct hole {
    _Alignas(CACHE_LINE_BYTES) shared_u64 start;
};

/* Fields are grouped by who writes them and how often, a cache line to each group. */
struct shared_journal {
    _Alignas(CACHE_LINE_BYTES) struct journal_settings settings;
    shared_u32 has_updates;      /* this session has journaled a put or a delete */
    shared_u32 has_large_values; /* it has, or is about to */

    _Alignas(CACHE_LINE_BYTES) shared_u64 reserved;

    _Alignas(CACHE_LINE_BYTES) shared_u64 written;
    shared_u64 durable;
    shared_u64 overhead_bytes; /* the batch headers and padding of this session */
    shared_u64 stored_bytes;   /* the first position, plus all batches as the files have them */
    shared_u64 last_turn;      /* where a handle last took its turn at emptying the ring */

    _Alignas(CACHE_LINE_BYTES) struct latch write_latch;
    struct latch sync_latch; /* taken only by the holder of the write latch */
    shared_u32 committers;   /* waiting for the next sync */
    shared_u64 synced_ns;
    shared_u64 confirmed;  /* the durable position that the file itself records */
    shared_u64 generation; /* as in the tail, for those without the latch */

    /* Under the sync latch. */
    shared_u32 sync_is_unanswered;
    shared_u64 synced_offset; /* the generation is durable up to here; 0 before its first sync */
    uint32_t last_group;      /* how many committers the last sync served */

    /* Under the write latch. The tail changes by filling the other copy, and then turning to it. */
    struct journal_tail tails[2];
    shared_u32 current_tail;
    uint32_t alignment_bytes;
    uint64_t generation_for_large_values; /* the latest whose version allows them */
    uint64_t allocated_bytes;             /* these three are room.h's, and only hints */
    uint64_t zeroed_bytes;
    uint64_t small_commit_bytes;

    struct chain chain;
    struct hole holes[]; /* one for each handle; then the batch buffer and the ring */
};

struct journal {
    struct os *os;
    struct member *member;
    struct shared_journal *shared;
    uint8_t *ring;    /* byte n of the stream is at n modulo its size */
    uint8_t *batch;   /* where the writer puts a batch together */
    struct file file; /* the generation that this handle last wrote */
};

/* `options` is NULL for a journal that nobody will append to. */
size_t journal_shared_bytes(const hail_options *options);

/* Makes a journal that ends at `position`, in zeroed memory that begins a page. */
void journal_format(struct shared_journal *shared, const hail_options *options, uint64_t position);

void journal_attach(struct journal *journal, struct member *member, struct shared_journal *shared);

/* Backs the ring with huge pages, as far as it covers them. */
void journal_ask_for_huge_pages(struct journal *journal);

static inline uint64_t journal_end(const struct journal *journal)
{
    return shared_load(&journal->shared->reserved);
}

/* With no journal there is nothing to wait for. */
static inline bool journal_is_durable(const struct journal *journal, uint64_t position)
{
    return journal->shared->settings.is_off || shared_load(&journal->shared->durable) >= position;
}

/*
 * A measure of `position` that grows as the files do: a padded commit can be mostly overhead. What
 * records will compress to is not known until they are written, so they count only from then.
 */
static inline uint64_t journal_file_bytes(const struct journal *journal, uint64_t position)
{
    const struct shared_journal *shared = journal->shared;
    return shared->settings.compression != HAIL_CODEC_NONE && !shared->settings.is_off
               ? shared_load_relaxed(&shared->stored_bytes)
               : position + shared_load_relaxed(&shared->overhead_bytes);
}

static inline bool journal_has_updates(const struct journal *journal)
{
    return shared_load(&journal->shared->has_updates);
}

/* Before a record with a large value is appended, so that whoever writes it out knows. */
static inline void journal_expect_large_values(struct journal *journal)
{
    if (!shared_load(&journal->shared->has_large_values))
        shared_store(&journal->shared->has_large_values, true);
}

static inline uint64_t journal_generation(const struct journal *journal)
{
    return shared_load(&journal->shared->generation);
}

static inline const struct chain *journal_chain(const struct journal *journal)
{
    return &journal->shared->chain;
}

/* For whoever is alone in the session. */
static inline void journal_set_chain(struct journal *journal, const struct chain *chain)
{
    journal->shared->chain = *chain;
}

/* Fills in the journal's share of the figures "at this moment". */
void journal_report(const struct journal *journal, hail_statistics *statistics);

#endif
