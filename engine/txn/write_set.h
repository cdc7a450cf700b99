/*
 * A transaction's writes, held back until it commits: the latest for each key, in key order.
 * Each call takes logarithmic time, and the memory is a small multiple of the live records' size.
 */
#ifndef HAIL_WRITE_SET_H
#define HAIL_WRITE_SET_H

#include "engine/format/record.h"
#include "engine/os/os.h"

/* Entries are numbered from 1, so that 0 can mean none. */
struct write_entry {
    uint32_t offset;      /* of its record */
    uint32_t children[2]; /* lesser keys, and greater */
};

/* All zero is empty. */
struct write_set {
    struct buffer records; /* encoded as for the journal, among ones that have been replaced */
    struct buffer spare;   /* where the live ones are gathered */
    struct buffer entries; /* a search tree of the live records */
    size_t used_bytes;
    size_t live_bytes;
    uint32_t count;
    uint32_t root;
};

bool write_set_get(const struct write_set *set, hail_bytes key, struct record *record);

/* The first write at or after `bound`, or with `before` the last one before it. */
bool write_set_seek(const struct write_set *set, hail_bytes bound, bool before,
                    struct record *record);

/* HAIL_ENOMEM, or HAIL_ELIMIT if the live records would exceed `limit_bytes`. */
int write_set_add(struct os *os, struct write_set *set, const struct record *record,
                  size_t limit_bytes);

/* The live records in key order, as the body of a transaction record. HAIL_ENOMEM. */
int write_set_encode(struct os *os, struct write_set *set, hail_bytes *body);

static inline void write_set_clear(struct write_set *set)
{
    set->used_bytes = 0;
    set->live_bytes = 0;
    set->count = 0;
    set->root = 0;
}

void write_set_free(struct os *os, struct write_set *set);

#endif
