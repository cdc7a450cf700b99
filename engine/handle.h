/* A handle: what one thread keeps to itself about an open database. */
#ifndef HAIL_HANDLE_H
#define HAIL_HANDLE_H

#include "engine/base/error.h"
#include "engine/base/file.h"
#include "engine/shared/region.h"

/* Blocks of private memory, each with one use so that no two callers share one. */
enum scratch {
    SCRATCH_MISS,  /* a block that a read-only handle did not find in the pool */
    SCRATCH_IMAGE, /* a before-image on its way to the journal or from it */
    SCRATCH_LEFT,  /* copies of nodes that are being split, merged or shown */
    SCRATCH_RIGHT,
    SCRATCH_PARENT,
    SCRATCH_NEW_LEFT, /* what they will become */
    SCRATCH_NEW_RIGHT,
    SCRATCH_NEW_PARENT,
    SCRATCH_MOVING_KEY, /* on its way from one node to another */
    SCRATCH_KEY,        /* the caller's key */
    SCRATCH_VALUE,      /* the value last read */
    SCRATCH_TAIL,       /* a key's tail that is being recoded */
    SCRATCH_COUNT,
};

/* The entries of `block` are now in it and `new_block`, and both have the new stamp. */
struct leaf_split {
    uint32_t block;
    uint32_t new_block;
    uint64_t old_stamp;
    uint64_t new_stamp;
};

struct read_ahead {
    uint64_t io_ns;       /* the handle's time in the database file's I/O, as of its last miss */
    uint32_t misses_left; /* for which it goes on announcing reads */
};

struct hail_db {
    struct region *region;
    struct region_arrays arrays;
    struct slot *slot;
    uint32_t owner;
    uint32_t block_bytes;
    bool read_only;
    bool is_helper;
    bool vectors;               /* the processor has the vector instructions, and we may use them */
    bool replaying;             /* updates come from a journal, so they are not journaled again */
    bool journal_wants_writing; /* our last record filled another part of the buffer */

    uint8_t *scratch;
    uint16_t *string_moves; /* for node_copy(): where each string of a node has gone */
    uint8_t *write_buffer;  /* blocks on their way to the file */
    struct leaf_split last_split;
    struct read_ahead read_ahead;
    struct hints *hints;
    struct transaction *transaction;
    struct helper *helper;

    const struct hail_system *system;
    hail_options options;
    struct file control; /* the database file, for its header and locks */
    struct file data;    /* the database file, for its blocks: perhaps direct */
    struct file journal; /* the generation that this handle last wrote */

    hail_recovery_report recovery;
    hail_error error;
    struct slot private_slot; /* counts for a handle that has no shared one */
};

#define SYSTEM(db, call, ...) ((db)->system->call((db)->system->context, __VA_ARGS__))

/* Only the owner adds to its counters, so no atomic read-modify-write is needed. */
static inline void counter_add(_Atomic uint64_t *counter, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

#define COUNT(db, counter, amount) counter_add(&(db)->slot->counters.counter, amount)

static inline uint64_t now_ns(const hail_db *db)
{
    return db->system->monotonic_ns(db->system->context);
}

static inline void *scratch(const hail_db *db, enum scratch which)
{
    return db->scratch + (size_t)which * db->block_bytes;
}

/* A handle with no file and no region yet. `options` may be NULL. */
int handle_new(const hail_options *options, hail_db **db, hail_error *error);

/* Allocates all that the handle's reads and single updates will need. */
int handle_allocate_buffers(hail_db *db, uint32_t block_bytes);

/* Closes whatever is open and frees the handle. Gives the first failure, `result` included. */
int handle_free(hail_db *db, int result, hail_error *error);

int handle_random(hail_db *db, uint64_t *number);

#endif
