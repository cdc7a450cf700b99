/* Small operations on bytes and numbers, used by every layer. */
#ifndef HAIL_BYTES_H
#define HAIL_BYTES_H

#include "hailstone.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file formats are little-endian");

enum {
    CACHE_LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    VARINT_MAX_BYTES = 5,
    /* Keys and blocks are compared a vector at a time, so their buffers may be read this far past
     * the end. */
    OVERREAD_BYTES = 128,
};

#define NS_PER_MS UINT64_C(1000000)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static inline uint64_t round_down(uint64_t value, uint64_t unit)
{
    return value / unit * unit;
}

static inline uint64_t load_u64(const void *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline uint32_t load_u32(const void *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Asks the processor to bring memory into its cache. Any address is harmless. */
static inline void prefetch_bytes(const void *from, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const uint8_t *)from + offset);
}

/* Returns the end of the copy. Unlike memcpy, it accepts the NULL of an empty string. */
static inline uint8_t *copy_bytes(uint8_t *to, hail_bytes from)
{
    if (from.size > 0)
        memcpy(to, from.data, from.size);
    return to + from.size;
}

static inline hail_bytes bytes_from(hail_bytes bytes, size_t first)
{
    return (hail_bytes){(const uint8_t *)bytes.data + first, bytes.size - first};
}

static inline uint8_t byte_at(hail_bytes bytes, size_t index)
{
    return ((const uint8_t *)bytes.data)[index];
}

static inline int compare_bytes(hail_bytes a, hail_bytes b)
{
    size_t common = min_u64(a.size, b.size);
    int order = common > 0 ? memcmp(a.data, b.data, common) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static inline size_t common_prefix(hail_bytes a, hail_bytes b)
{
    const uint8_t *left = a.data;
    const uint8_t *right = b.data;
    size_t limit = min_u64(a.size, b.size);
    size_t same = 0;
    while (same + 8 <= limit && load_u64(left + same) == load_u64(right + same))
        same += 8;
    while (same < limit && left[same] == right[same])
        same++;
    return same;
}

/* A varint holds seven bits in each byte, low bits first; the top bit says that more follow. */
static inline uint8_t *put_varint(uint8_t *to, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to++ = (uint8_t)value;
    return to;
}

/* Takes a varint off the front of `input`. False if there is no whole one. */
static inline bool take_varint(hail_bytes *input, uint32_t *value)
{
    *value = 0;
    for (size_t i = 0; i < input->size && i < VARINT_MAX_BYTES; i++) {
        *value |= (uint32_t)(byte_at(*input, i) & 0x7f) << (7 * i);
        if (byte_at(*input, i) < 0x80) {
            *input = bytes_from(*input, i + 1);
            return true;
        }
    }
    return false;
}

static inline bool take_bytes(hail_bytes *input, size_t size, hail_bytes *taken)
{
    if (size > input->size)
        return false;
    *taken = (hail_bytes){input->data, size};
    *input = bytes_from(*input, size);
    return true;
}

#endif
