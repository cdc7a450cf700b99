/*
 * A block, whatever it holds: a header, used bytes at both ends, and a gap between them.
 *
 *     in memory:  header | front | gap | back
 *     packed:     header | front | back
 *
 * The file and the journal hold blocks packed, so "the bytes in use" are one write.
 */
#ifndef HAIL_BLOCK_H
#define HAIL_BLOCK_H

#include "engine/os/bytes.h"

struct block {
    uint32_t checksum; /* of the rest of the packed block; not kept up to date in memory */
    uint32_t number;
    uint64_t stamp;       /* the journal position of the last change */
    uint16_t front_bytes; /* header included */
    uint16_t back_bytes;
    uint8_t kind;
    uint8_t codec; /* 0: none */
    uint8_t level; /* this and `appends` are the tree's */
    uint8_t appends;
};

_Static_assert(sizeof(struct block) == 24, "the block's layout is part of the format");

enum block_kind {
    BLOCK_NODE = 1,
    BLOCK_FREE,
    BLOCK_OVERFLOW
};

static inline uint32_t block_used_bytes(const struct block *block)
{
    return (uint32_t)block->front_bytes + block->back_bytes;
}

static inline uint32_t packed_block_number(hail_bytes packed)
{
    return load_u32(bytes_from(packed, offsetof(struct block, number)).data);
}

/* Safe on a block that is changing, though the copy is then nonsense. */
void block_pack(struct block *packed, const struct block *block, uint32_t block_bytes);

/* Sets the checksum of a packed block. */
void block_seal(struct block *packed);

/* Whether `block_bytes` bytes from a file begin with the packed block `number`, undamaged. */
bool block_is_sound(const struct block *packed, uint32_t number, uint32_t block_bytes);

void block_unpack(struct block *block, const struct block *packed, uint32_t block_bytes);

/* Takes what `contents` holds, and keeps the block's own number and stamp. */
void block_replace(struct block *block, const struct block *contents, uint32_t block_bytes);

#endif
