/* A set of block numbers, one bit for each. */
#ifndef HAIL_BLOCK_SET_H
#define HAIL_BLOCK_SET_H

#include "engine/os/os.h"

/* An empty set, for os_free(). NULL, with the error described, if memory is short. */
static inline uint8_t *block_set_new(struct os *os, uint32_t block_count)
{
    return os_allocate_zeroed(os, (size_t)block_count / 8 + 1);
}

static inline bool block_set_has(const uint8_t *set, uint32_t block)
{
    return (set[block / 8] >> (block % 8) & 1) != 0;
}

static inline void block_set_add(uint8_t *set, uint32_t block)
{
    set[block / 8] |= (uint8_t)(1U << (block % 8));
}

#endif
