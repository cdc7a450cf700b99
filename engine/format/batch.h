/*
 * The journal's files. On disk the stream of records is cut into batches, one for each write, and
 * the batches are spread over a chain of files, the generations:
 *
 *     generation header | batch header, records, padding | ... | seal
 *
 * Checksums are salted with the chain, the generation and the offset, so leftovers never validate.
 */
#ifndef HAIL_BATCH_H
#define HAIL_BATCH_H

#include "engine/os/bytes.h"

#define JOURNAL_MAGIC "hailstone jnl"
#define MAX_JOURNAL_BUFFER_BYTES (UINT64_C(1) << 30)

enum {
    MIN_WRITE_UNIT = 8,
    MAX_WRITE_UNIT = 32768,
    /*
     * Of a generation that may hold compressed batches. A release that knows no codec would take
     * the first of them for the journal's torn end, and lose the rest. This makes it refuse the
     * file.
     */
    COMPRESSED_JOURNAL_VERSION = 2,
    /* Of one that may also hold large values, which release 1.0 would take for damage. */
    LARGE_VALUES_JOURNAL_VERSION = 3,
};

/* The start of a batch in the journal: somewhere that reading can begin. */
struct journal_mark {
    uint64_t generation;
    uint64_t file_offset; /* 0 for the generation's first batch */
    uint64_t position;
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
    uint32_t stored_bytes; /* of the records, after any compression */
    uint16_t padding_bytes;
    uint8_t kind;
    uint8_t codec;     /* a hail_codec */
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

#endif
