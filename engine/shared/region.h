/*
 * The shared region: all the state that the processes of one session have in common. It holds no
 * pointers, since each process maps it somewhere else. After this structure come the arrays of
 * struct region_arrays.
 *
 * Fields are grouped by who writes them and how often, a cache line to each group.
 */
#ifndef HAIL_REGION_H
#define HAIL_REGION_H

#include "engine/session/header.h"
#include "engine/shared/latch.h"
#include "engine/shared/slot.h"

#include <limits.h>

enum {
    POOL_WAYS = 16
};

/* The pool's record of one block in memory. */
struct frame {
    _Alignas(CACHE_LINE_BYTES) struct latch latch; /* guards the block's bytes and identity */
    struct latch write_latch;                      /* held while a copy is on its way to the file */
    _Atomic uint64_t stamp;                        /* as in the block */
    _Atomic uint64_t clean_stamp;  /* of the block in the file; dirty while the two differ */
    _Atomic uint64_t spared_stamp; /* the stamp with which eviction last passed it over */
    _Atomic uint32_t block;        /* 0 if the frame is empty */
    _Atomic uint8_t heat;          /* sweeps of the clock hand that it will survive */
};

/* A block can live only in the frames of one set. */
struct frame_set {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t blocks[POOL_WAYS];
    struct latch latch; /* held to change which blocks are here */
    _Atomic uint32_t hand;
};

struct shared_journal {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t reserved; /* the end of all records */

    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t written; /* the buffer is free up to here */
    _Atomic uint64_t durable;

    _Alignas(CACHE_LINE_BYTES) struct latch sync_latch; /* taken only by the holder of the next */
    struct latch write_latch; /* held to write the file; guards the rest */
    _Atomic uint64_t generation;
    uint64_t file_offset;
    uint64_t allocated_bytes;
    uint64_t zeroed_bytes;
    uint64_t small_commit_bytes; /* since the last large batch */
    uint32_t alignment_bytes;
    _Atomic uint64_t confirmed; /* the durable position that the file itself records */
    _Atomic uint64_t synced_ns;
    _Atomic uint32_t committers; /* waiting for a sync */
    uint32_t last_group;         /* how many the last sync served */
};

struct shared_allocation {
    _Alignas(CACHE_LINE_BYTES) struct latch latch;
    _Atomic uint32_t block_count; /* the highest block number in use */
    _Atomic uint32_t free_head;
    _Atomic uint32_t free_count;
    uint32_t allocated_blocks; /* that the file has room for */
};

struct shared_epoch {
    _Alignas(CACHE_LINE_BYTES) struct latch latch; /* guards all of this, and the header */
    _Atomic bool in_progress;
    struct checkpoint checkpoint; /* what the epoch in progress will record */
    uint32_t dirty_count;
    uint32_t dirty_written;
    _Atomic uint64_t began_ns;
    _Atomic uint64_t ended_ns;
};

struct shared_background {
    _Atomic uint64_t last_round_ns;
    uint64_t buffers_allocated; /* as of the last round */
    double demand;              /* frames needed per round, smoothed */
    uint32_t next_set;
};

enum region_state {
    REGION_STARTING,
    REGION_RUNNING,
    REGION_STOPPED,
    REGION_ENDED
};

struct region {
    /* Fixed for the session. */
    uint64_t token; /* segment ids are reused; this is not */
    uint64_t layout_bytes;
    uint64_t device;
    uint64_t inode;
    uint64_t started_ns;
    hail_options settings; /* its pointers are NULL */
    uint32_t set_count;
    char journal_prefix[PATH_MAX];

    /* Read by every operation, and seldom written. */
    _Alignas(CACHE_LINE_BYTES) _Atomic int state;
    _Atomic uint32_t slots_used;
    _Atomic bool imaging;            /* whether before-images are being journaled */
    _Atomic uint64_t epoch_position; /* a block stamped no later than this needs its image */
    struct latch gate;
    struct latch applying; /* held while an exclusive commit is visible only in part */

    struct shared_journal journal;
    struct shared_allocation allocation;
    struct shared_epoch epoch;
    struct shared_background background;
    struct header header; /* as last written */

    _Atomic bool stop_claimed;
    hail_error stop_cause;

    struct slot slots[SLOT_COUNT];
};

/* One process's pointers into the rest of the region. */
struct region_arrays {
    struct frame_set *sets;
    struct frame *frames;
    uint64_t *dirty_list;   /* of the epoch in progress: block << 32 | frame */
    uint8_t *journal_ring;  /* byte n of the journal is at n modulo its size */
    uint8_t *journal_batch; /* where the journal's writer puts a batch together */
    uint8_t *blocks;
};

static inline struct slot *slot_of(struct region *region, uint32_t owner)
{
    return &region->slots[owner % SLOT_COUNT];
}

static inline uint32_t region_frame_count(const struct region *region)
{
    return region->set_count * POOL_WAYS;
}

/* At a stride of a power of two, the blocks' headers would all fight for a few cache sets. */
static inline size_t frame_stride_bytes(uint32_t block_bytes)
{
    return (size_t)block_bytes + CACHE_LINE_BYTES;
}

/* Creates the region of a new session, from the handle's options. */
int region_create(hail_db *db, const struct header *header);

/* Attaches the region that the header names. HAIL_ENOTFOUND if that is gone. */
int region_attach(hail_db *db, const struct header *header);

/* Whether the file is a copy of a database whose session is still going on. */
bool region_serves_another_file(hail_db *db, const struct header *header);

/* For a reader of a database that no writer has open: a private region with no frames. */
int region_stand_in(hail_db *db, const struct header *header);

int region_detach(hail_db *db);

/* Stops the database for everyone, for the failure in db->error, unless `result` is HAIL_OK. */
int region_stop_on(hail_db *db, int result);
int region_stop_for_death(hail_db *db);

/* Fails with the cause if the database has stopped; HAIL_RETRY for a reader whose session ended. */
int region_check_running(hail_db *db);

#endif
