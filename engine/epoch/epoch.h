/*
 * An epoch is a checkpoint: it makes the database file hold a consistent state, so that recovery
 * can start there and the journal before it can go.
 *
 *  1. epoch_begin() closes the gate, notes the journal's position and the free list, and opens it
 *     again. That is the only pause. From now on a block's first change journals its image.
 *  2. epoch_write_blocks() writes every block that was dirty. One may have changed again since, but
 *     then its image can undo that.
 *  3. epoch_complete() syncs the file, and writes the header.
 *
 * The state is shared, so any process can go on with an epoch that another began, living or dead.
 * This layer also owns the database's header. All calls here need the lock.
 */
#ifndef HAIL_EPOCH_H
#define HAIL_EPOCH_H

#include "engine/tree/tree.h"

struct epoch_settings {
    uint64_t journal_bytes;
    uint64_t interval_ms;
    bool sorted;
    bool spread;
    bool ignores_images;
    bool full_block_writes;
};

struct shared_epoch {
    /* Read after every update. */
    _Alignas(CACHE_LINE_BYTES) struct epoch_settings settings;
    shared_u64 complete_file_bytes;  /* journal_file_bytes() where the last complete epoch began */
    shared_u64 complete_image_bytes; /* the pool's image_bytes then */

    /* Written under the latch, and read by anyone. */
    _Alignas(CACHE_LINE_BYTES) struct latch latch;
    shared_u32 in_progress;
    shared_u32 journal_mode;
    shared_u32 journal_is_kept;
    shared_u32 backup_owner;   /* the member that is making one; it may have died */
    shared_u64 began_position; /* these four of the latest epoch, or of the session's start */
    shared_u64 began_file_bytes;
    shared_u64 began_image_bytes;
    shared_u64 interval_began_ns;
    shared_u64 began_ns; /* these two are 0 until there has been one */
    shared_u64 ended_ns;

    /* Under the latch. */
    struct checkpoint checkpoint; /* what the epoch in progress will record */
    int64_t checkpoint_time_ns;
    struct header header;      /* as last written, or as it is about to be */
    uint64_t frames_allocated; /* by the pool, as of the latest step of a spread epoch */
    uint32_t dirty_count;
    uint32_t dirty_done;
    uint64_t dirty_list[]; /* as flush_list_dirty() makes it */
};

struct epoch {
    struct os *os;
    struct member *member;
    struct gate *gate;
    struct journal *journal;
    struct pool *pool;
    struct tree *tree;
    struct shared_epoch *shared;
};

/* `options` is NULL for a reader with no session. */
size_t epoch_shared_bytes(const hail_options *options);
void epoch_format(struct shared_epoch *shared, const hail_options *options,
                  const struct header *header, uint64_t started_ns);
void epoch_attach(struct epoch *epoch, struct tree *tree, struct shared_epoch *shared);

/* Fills in this layer's share of the figures "at this moment". It needs no lock. */
void epoch_report(const struct epoch *epoch, hail_statistics *statistics);

static inline int epoch_lock(struct epoch *epoch)
{
    return latch_acquire(epoch->member, &epoch->shared->latch, LATCH_EPOCH);
}

/* Returns `result`. */
static inline int epoch_unlock(struct epoch *epoch, int result)
{
    (void)latch_release(epoch->member, &epoch->shared->latch, LATCH_EPOCH);
    return result;
}

static inline struct header *epoch_header(const struct epoch *epoch)
{
    return &epoch->shared->header;
}

static inline hail_journal_mode epoch_journal_mode(const struct epoch *epoch)
{
    return (hail_journal_mode)shared_load(&epoch->shared->journal_mode);
}

/* Makes the header durable. A failure stops the database. */
int epoch_write_header(struct epoch *epoch);

/* For whoever is alone: journals in this mode from the header's checkpoint on. */
void epoch_set_journal_mode(struct epoch *epoch, hail_journal_mode mode);

enum epoch_cause {
    EPOCH_TIMED,
    EPOCH_REQUESTED,
    EPOCH_FOR_BACKUP, /* before-images follow even under HAIL_JOURNAL_NOBEFORE */
};

/* Step 1. It supersedes an epoch that is in progress. */
int epoch_begin(struct epoch *epoch, enum epoch_cause cause);

/* Step 2, until `target` entries of the dirty list are done. Adds the blocks that it wrote. */
int epoch_write_blocks(struct epoch *epoch, uint32_t target, uint32_t *written);

/* The rest of step 2, and step 3. Generations from `spared` on stay; 0 spares none. */
int epoch_complete(struct epoch *epoch, uint64_t spared);

/* Removes the generations that neither the last epoch nor a backup needs, unless they are kept. */
int epoch_drop_generations(struct epoch *epoch, uint64_t spared);

/* For the last writer: a whole epoch whose header says that the database is closed. */
int epoch_close_database(struct epoch *epoch);

#endif
