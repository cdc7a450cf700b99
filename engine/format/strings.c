#include "engine/format/strings.h"

#define IN_EVERY_LANE UINT64_C(0x0001000100010001)

enum {
    LANE_BITS = 16,
    BUCKET_BITS = 64
};

static uint64_t *buckets_of(const struct node *node, uint32_t block_bytes)
{
    return (void *)((uint8_t *)node + block_bytes - node_dictionary_bytes(block_bytes));
}

static size_t bucket_count(uint32_t block_bytes)
{
    return node_dictionary_bytes(block_bytes) / sizeof(uint64_t);
}

uint16_t string_add(struct node *node, uint32_t block_bytes, hail_bytes string)
{
    node->block.back_bytes += (uint16_t)string_bytes(string.size);
    uint16_t offset = (uint16_t)(block_bytes - node->block.back_bytes);
    copy_bytes(put_varint((uint8_t *)node + offset, (uint32_t)string.size), string);
    return offset;
}

static uint32_t hash_short_string(hail_bytes string)
{
    const uint8_t *bytes = string.data;
    const uint64_t scatter = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = string.size;
    if (string.size >= 8) {
        hash = (hash + load_u64(bytes)) * scatter + load_u64(bytes + string.size / 2 - 4);
        hash = (hash ^ hash >> 29) * scatter + load_u64(bytes + string.size - 8);
    } else if (string.size >= 4) {
        hash += (uint64_t)load_u32(bytes) << 32 | load_u32(bytes + string.size - 4);
    } else if (string.size > 0) {
        hash |= (uint64_t)bytes[0] << 8 | (uint64_t)bytes[string.size / 2] << 16 |
                (uint64_t)bytes[string.size - 1] << 24;
    }
    return (uint32_t)((hash ^ hash >> 29) * scatter >> 32);
}

static bool holds_string(const struct node *node, uint32_t block_bytes, uint16_t offset,
                         hail_bytes string)
{
    const uint8_t *at = (const uint8_t *)node + offset;
    return offset >= block_bytes - node->block.back_bytes &&
           offset + string.size < block_bytes - node_dictionary_bytes(block_bytes) &&
           at[0] == string.size &&
           (string.size == 0 || memcmp(at + 1, string.data, string.size) == 0);
}

/* The top bit of each lane that is zero, and now and then of one above it. */
static uint64_t zero_lanes(uint64_t word)
{
    return (word - IN_EVERY_LANE) & ~word & IN_EVERY_LANE << (LANE_BITS - 1);
}

uint16_t string_intern(struct node *node, uint32_t block_bytes, hail_bytes string)
{
    if (string.size > MAX_SHARED_STRING_BYTES)
        return string_add(node, block_bytes, string);
    uint32_t hash = hash_short_string(string);
    uint64_t *bucket =
        &buckets_of(node, block_bytes)[hash >> LANE_BITS & (bucket_count(block_bytes) - 1)];
    uint16_t tag_mask = (uint16_t) ~(block_bytes - 1);
    uint16_t tag = hash & tag_mask;

    uint64_t candidates = zero_lanes((*bucket ^ tag * IN_EVERY_LANE) & tag_mask * IN_EVERY_LANE);
    for (; candidates != 0; candidates &= candidates - 1) {
        int shift = __builtin_ctzll(candidates) - (LANE_BITS - 1);
        uint16_t offset = (uint16_t)(*bucket >> shift & (block_bytes - 1));
        if (holds_string(node, block_bytes, offset, string))
            return offset;
    }
    uint16_t offset = string_add(node, block_bytes, string);
    *bucket = *bucket << LANE_BITS | tag | offset;
    return offset;
}

void dictionary_clear(struct node *node, uint32_t block_bytes)
{
    memset(buckets_of(node, block_bytes), 0, node_dictionary_bytes(block_bytes));
}

void dictionary_copy(struct node *to, const struct node *from, uint32_t block_bytes,
                     const uint16_t *moves)
{
    for (size_t i = 0; i < bucket_count(block_bytes); i++) {
        uint64_t old = buckets_of(from, block_bytes)[i];
        uint64_t kept = 0;
        for (int shift = BUCKET_BITS - LANE_BITS; shift >= 0; shift -= LANE_BITS) {
            uint16_t lane = (uint16_t)(old >> shift);
            uint16_t moved = moves[lane & (block_bytes - 1)];
            if (moved != 0)
                kept = kept << LANE_BITS | (lane & ~(block_bytes - 1)) | moved;
        }
        buckets_of(to, block_bytes)[i] = kept;
    }
}
