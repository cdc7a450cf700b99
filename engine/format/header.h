/*
 * The database file begins with two copies of its header; the blocks follow.
 *
 * The copies are written and synced one after the other, so a power cut can tear only one, and
 * between epochs either can stand in for a damaged other. Writing the first is the one write that
 * completes an epoch.
 */
#ifndef HAIL_HEADER_H
#define HAIL_HEADER_H

#include "engine/format/batch.h"
#include "engine/os/file.h"

#define HEADER_MAGIC "hailstone db"

enum {
    HEADER_SPACING_BYTES = 8192,
    FIRST_BLOCK_OFFSET = 32768,
    HEADER_PATH_BYTES = 1920,
    LARGE_VALUES_VERSION = 2, /* of a file for as long as its checkpoint has a large value */
};

/* A consistent state of the database. */
struct checkpoint {
    uint64_t position;        /* it holds all updates up to here, and no others */
    struct journal_mark mark; /* at or before that position */
    uint32_t block_count;
    uint32_t free_head;
    uint32_t free_count;
    uint32_t large_values;
};

/* For a copy that nobody has updated: where it stands in the journal of its original. */
struct origin {
    uint64_t chain; /* 0 if it cannot be rolled forward */
    uint64_t position;
    struct journal_mark mark;
};

struct header {
    char magic[16];
    uint32_t version;
    uint32_t checksum; /* of all that follows */
    uint64_t sequence; /* of the two copies, the higher is the newer */
    uint32_t block_bytes;
    uint8_t is_open; /* and so, if nobody has it open, crashed */
    uint8_t journal_mode;
    uint8_t journal_keep;
    uint8_t codec; /* 0: none */
    struct checkpoint checkpoint;

    uint64_t chain;     /* a random name for this database's series of journal generations */
    uint64_t path_hash; /* a file found elsewhere is a copy, and must start a chain of its own */
    uint64_t oldest_generation; /* earlier ones are gone, or kept for good */
    uint64_t backup_generation; /* the latest backup needs this one on; 0 if there is none */
    struct origin origin;

    uint64_t region_token;
    int32_t region_id;
    uint32_t unused;

    /* Unix times, or 0 if unknown. Release 1.0 leaves them as it finds them, so they may be early.
     */
    int64_t checkpoint_time_ns;
    int64_t origin_time_ns; /* of the copy's making */

    uint32_t spare[16];
    char journal_directory[HEADER_PATH_BYTES]; /* empty: beside the database */
    char origin_journal_directory[HEADER_PATH_BYTES];
};

_Static_assert(sizeof(struct header) == 4096, "the header's layout is part of the format");

static inline uint64_t block_offset(uint32_t block_bytes, uint64_t block)
{
    return FIRST_BLOCK_OFFSET + (block - HAIL_ROOT_BLOCK) * block_bytes;
}

/* The size of a file whose last block is `block_count`. */
static inline uint64_t database_bytes(uint32_t block_bytes, uint64_t block_count)
{
    return block_offset(block_bytes, block_count + 1);
}

void header_seal(struct header *header);

/* The newest sound copy. Otherwise an error that says what the file is. */
int header_read(struct os *os, struct file *file, struct header *header);

/* As header_read(), and the file must be as long as the header says. */
int header_read_and_check_size(struct os *os, struct file *file, struct header *header);

/* Advances the sequence and makes both copies durable, in whole filesystem blocks if asked. */
int header_write(struct os *os, struct file *file, struct header *header, bool full_blocks);

#endif
