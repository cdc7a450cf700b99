/*
 * The journal is one endless stream of records. A record is named by its position: the number of
 * bytes in the stream up to its end. On disk the stream is cut into batches, one per write, and
 * the batches are spread over a chain of files, the generations:
 *
 *     generation header | batch header, records, padding | ... | seal
 *
 * Checksums are salted with the chain, the generation and the offset, so leftovers never validate.
 */
#ifndef HAIL_JOURNAL_FORMAT_H
#define HAIL_JOURNAL_FORMAT_H

#include "engine/base/bytes.h"

#define JOURNAL_MAGIC "hailstone jnl"
#define MAX_JOURNAL_BUFFER_BYTES (UINT64_C(1) << 30)

enum {
    MIN_WRITE_UNIT = 8,
    MAX_WRITE_UNIT = 32768,
};

struct generation_header {
    char magic[16];
    uint32_t version;
    uint32_t checksum; /* of all that follows */
    uint64_t chain;
    uint64_t generation;
    uint64_t first_position;
    uint64_t file_bytes;   /* until it is sealed, a shorter file has been truncated */
    uint32_t first_offset; /* of the first batch */
    uint32_t max_batch_bytes;
};

enum batch_kind {
    BATCH_RECORDS = 1,
    BATCH_SEAL_SWITCHED, /* the next generation exists, and the stream goes on there */
    BATCH_SEAL_CLOSED,   /* the database was closed; a later session may have gone on */
};

struct batch_header {
    uint32_t checksum; /* of the rest of this header */
    uint32_t records_checksum;
    uint32_t records_bytes;
    uint16_t padding_bytes;
    uint8_t kind;
    uint8_t codec;     /* 0: none */
    uint64_t position; /* where its first record starts */
    uint64_t durable;  /* damage before this position is no torn tail, but an error */
    int64_t time_ns;
};

_Static_assert(sizeof(struct generation_header) == 64 && sizeof(struct batch_header) == 40,
               "these layouts are part of the format");

void generation_header_seal(struct generation_header *header);
bool generation_header_is_sound(const struct generation_header *header);

uint64_t batch_salt(uint64_t chain, uint64_t generation, uint64_t file_offset);
void batch_header_seal(struct batch_header *batch, uint64_t salt);
bool batch_header_is_sound(const struct batch_header *batch, uint64_t salt);

/* A record begins with the varint (size << 3 | type); `size` bytes of body follow. */
enum record_type {
    RECORD_PUT = 1,     /* body: the key. The value's size comes before it, the value after */
    RECORD_DELETE,      /* body: the key */
    RECORD_TRANSACTION, /* body: puts and deletes */
    RECORD_IMAGE,       /* body: a packed block */
    RECORD_EPOCH,       /* no body */
    RECORD_STEP,        /* no body: it gives a new stamp to a change that needs no replay */
};

enum {
    RECORD_HEAD_MAX_BYTES = 2 * VARINT_MAX_BYTES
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

/* Returns the end of the encoded record. */
static inline uint8_t *record_encode(const struct record *record, uint8_t *to)
{
    to += record_encode_head(record, to);
    return copy_bytes(copy_bytes(to, record->body), record->value);
}

/* Takes a record off the front of `input`. False if that is malformed. */
bool record_take(hail_bytes *input, struct record *record);

static inline bool record_is_update(const struct record *record)
{
    return record->type == RECORD_PUT || record->type == RECORD_DELETE;
}

#endif
