/* A transaction's writes, held back until it commits: the latest for each key, in key order. */
#ifndef HAIL_WRITE_SET_H
#define HAIL_WRITE_SET_H

#include "engine/journal/format.h"

struct write_set {
    uint8_t *records; /* encoded as for the journal, in the order made, replaced ones too */
    size_t used_bytes;
    size_t capacity_bytes;
    size_t *offsets; /* of the live records, in key order */
    size_t count;
    size_t capacity;
    size_t live_bytes;
};

struct record write_set_at(const struct write_set *set, size_t index);

/* The index of the first write whose key is not less than `key`. */
size_t write_set_lower_bound(const struct write_set *set, hail_bytes key, bool *found);

bool write_set_get(const struct write_set *set, hail_bytes key, struct record *record);

/* HAIL_ENOMEM, or HAIL_ELIMIT if the live records would exceed `limit_bytes`. */
int write_set_add(struct write_set *set, const struct record *record, size_t limit_bytes);

/* The live records in key order, as the body of a transaction record. HAIL_ENOMEM. */
int write_set_encode(struct write_set *set, hail_bytes *body);

static inline void write_set_clear(struct write_set *set)
{
    set->used_bytes = 0;
    set->live_bytes = 0;
    set->count = 0;
}

/* Grows an array to hold `needed` items. NULL, with the array untouched, if memory is short. */
void *array_reserve(void *array, size_t *capacity, size_t needed, size_t item_bytes);

#endif
