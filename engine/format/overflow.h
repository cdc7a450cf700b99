/*
 * A value of more than a quarter of a block is *large*. Its leaf holds only a reference, and its
 * bytes lie in a chain of overflow blocks, each of them full but the last:
 *
 *     leaf entry:      key -> { identity, size, first block }
 *     overflow block:  header | next block | identity | a piece of the value
 *
 * The identity is a position in the journal, so no two values ever have the same one. An overflow
 * block never changes until it is freed. So whoever finds the right identity in a block has the
 * right bytes, however long ago it read the reference.
 */
#ifndef HAIL_FORMAT_OVERFLOW_H
#define HAIL_FORMAT_OVERFLOW_H

#include "engine/format/block.h"

struct large_value {
    uint64_t identity;
    uint32_t size;
    uint32_t first_block;
};

struct overflow {
    struct block block;
    uint32_t next; /* 0 in the last */
    uint32_t unused;
    uint64_t identity;
    uint8_t piece[];
};

_Static_assert(sizeof(struct large_value) == 16 && sizeof(struct overflow) == 40,
               "these layouts are part of the format");

static inline bool value_is_large(size_t value_bytes, uint32_t block_bytes)
{
    return value_bytes > HAIL_MAX_VALUE_BYTES(block_bytes);
}

static inline size_t overflow_capacity(uint32_t block_bytes)
{
    return block_bytes - sizeof(struct overflow);
}

/* The size of the piece that begins at `offset`. */
static inline size_t piece_bytes(size_t value_bytes, size_t offset, uint32_t block_bytes)
{
    return min_u64(value_bytes - offset, overflow_capacity(block_bytes));
}

/* Whether the block holds the piece of `value` that begins at `offset`, as far as it can say. */
static inline bool overflow_holds(const struct overflow *overflow, struct large_value value,
                                  size_t offset, uint32_t block_bytes)
{
    size_t size = piece_bytes(value.size, offset, block_bytes);
    return overflow->block.kind == BLOCK_OVERFLOW && overflow->identity == value.identity &&
           overflow->block.front_bytes == sizeof *overflow + size &&
           (overflow->next == 0) == (offset + size == value.size);
}

#endif
