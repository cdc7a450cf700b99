/*
 * The journal is one endless stream of records. A record is named by its position: the number of
 * bytes in the stream up to its end.
 *
 * A record begins with the varint (size << 3 | type), and `size` bytes of body follow.
 */
#ifndef HAIL_RECORD_H
#define HAIL_RECORD_H

#include "engine/os/bytes.h"

enum record_type {
    RECORD_PUT = 1,       /* body: the key. The value's size comes before it, the value after */
    RECORD_DELETE,        /* body: the key */
    RECORD_TRANSACTION,   /* body: puts and deletes */
    RECORD_IMAGE,         /* body: a packed block */
    RECORD_EPOCH,         /* no body */
    RECORD_STEP,          /* no body: it gives a new stamp to a change that needs no replay */
    RECORD_PUT_REFERENCE, /* never journaled: a put as its leaf takes it, if the value is large */
};

enum {
    RECORD_HEAD_MAX_BYTES = 2 * VARINT_MAX_BYTES,
    RECORD_BODY_MAX_BYTES = UINT32_MAX >> 3, /* the size and the type share 32 bits */
};

struct record {
    enum record_type type;
    hail_bytes body;
    hail_bytes value;
};

/* Writes what precedes the body, and returns its size. */
static inline size_t record_encode_head(const struct record *record, uint8_t *head)
{
    uint8_t *end = put_varint(head, (uint32_t)(record->body.size << 3 | record->type));
    if (record->type == RECORD_PUT)
        end = put_varint(end, (uint32_t)record->value.size);
    return (size_t)(end - head);
}

static inline size_t record_bytes(const struct record *record)
{
    uint8_t head[RECORD_HEAD_MAX_BYTES];
    return record_encode_head(record, head) + record->body.size + record->value.size;
}

/* Returns the end of the encoded record. */
static inline uint8_t *record_encode(const struct record *record, uint8_t *to)
{
    to += record_encode_head(record, to);
    return copy_bytes(copy_bytes(to, record->body), record->value);
}

/* Takes a record off the front of `input`. False if that is empty or malformed. */
bool record_take(hail_bytes *input, struct record *record);

static inline bool record_is_update(const struct record *record)
{
    return record->type == RECORD_PUT || record->type == RECORD_DELETE;
}

static inline bool key_fits(hail_bytes key, uint32_t block_bytes)
{
    return key.size > 0 && key.size <= HAIL_MAX_KEY_BYTES(block_bytes);
}

static inline bool value_fits(hail_bytes value)
{
    return value.size <= HAIL_MAX_LARGE_VALUE_BYTES;
}

#endif
