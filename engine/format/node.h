/*
 * One node of the B+tree, leaf or inner, in one block:
 *
 *     header | low fence | high fence | codes | references | gap | strings | dictionary
 *
 * A node holds the keys low < key <= high, and says so itself in its fences. So whoever arrives
 * at a node, by whatever stale route, can tell whether it is the right one.
 *
 * A key is stored as its difference from the key before it (the first from the low fence): a code
 * for how many bytes they share and the byte that comes next, and a string for the tail. A search
 * skips most keys by their codes alone; see search.c.
 *
 * A value is a string too. Short strings that recur in a node are stored once; see strings.h.
 * Strings that fall out of use stay until the node is copied. In place of a large value, the string
 * is a reference to it; see overflow.h.
 *
 * In an inner node, an entry's value is the child for the keys up to and including its key, and
 * `link` is the child for the rest. In a free block, `link` is the next free block.
 */
#ifndef HAIL_NODE_H
#define HAIL_NODE_H

#include "engine/format/overflow.h"
#include "engine/format/record.h"

struct node {
    struct block block;
    uint32_t link;
    uint16_t count;
    uint16_t low_bytes;
    uint16_t high_bytes;  /* 0: no upper bound */
    uint16_t longest_key; /* no key or fence here is longer */
    uint32_t unused;
};

/* Offsets of strings from the start of the block. */
struct references {
    uint16_t tail;
    uint16_t value;
};

_Static_assert(sizeof(struct node) == 40, "the node's layout is part of the format");

enum {
    MAX_SHARED_BYTES = 255,
    LARGE_VALUE_FLAG = 0x8000, /* in the offset of a value, which no block is big enough to need */
    ENTRY_BYTES = sizeof(uint16_t) + sizeof(struct references),
};

/* Where a key is, or would go. */
struct place {
    uint32_t index; /* of the first entry that is not less than the key */
    uint32_t shared_with_previous;
    uint32_t shared_with_next;
    bool found;
};

/* Of two keys that follow the same key, the one with the greater code is the smaller. */
static inline uint16_t make_code(uint32_t shared_bytes, uint8_t next_byte)
{
    return (uint16_t)(shared_bytes << 8 | (uint8_t)~next_byte);
}

static inline uint32_t code_shared_bytes(uint16_t code)
{
    return code >> 8;
}

static inline uint8_t code_next_byte(uint16_t code)
{
    return (uint8_t)~code;
}

static inline hail_bytes node_low(const struct node *node)
{
    return (hail_bytes){node + 1, node->low_bytes};
}

static inline hail_bytes node_high(const struct node *node)
{
    return (hail_bytes){(const uint8_t *)(node + 1) + node->low_bytes, node->high_bytes};
}

static inline size_t node_codes_offset(const struct node *node)
{
    return (sizeof *node + node->low_bytes + node->high_bytes + 1) & ~(size_t)1;
}

static inline uint16_t *node_codes(const struct node *node)
{
    return (void *)((uint8_t *)node + node_codes_offset(node));
}

static inline struct references *node_references(const struct node *node)
{
    return (void *)(node_codes(node) + node->count);
}

/* A string is its size, in one byte or (from 128 on) two, and then its bytes. */
static inline hail_bytes node_string(const struct node *node, uint16_t offset)
{
    const uint8_t *at = (const uint8_t *)node + offset;
    uint8_t first = at[0];
    if (__builtin_expect(first < 0x80, 1))
        return (hail_bytes){at + 1, first};
    return (hail_bytes){at + 2, (size_t)(first & 0x7f) | (size_t)at[1] << 7};
}

static inline hail_bytes node_tail(const struct node *node, uint32_t index)
{
    return node_string(node, node_references(node)[index].tail);
}

static inline hail_bytes node_value(const struct node *node, uint32_t index)
{
    return node_string(node, node_references(node)[index].value & ~LARGE_VALUE_FLAG);
}

static inline bool node_value_is_large(const struct node *node, uint32_t index)
{
    return (node_references(node)[index].value & LARGE_VALUE_FLAG) != 0;
}

static inline struct large_value node_large_value(const struct node *node, uint32_t index)
{
    struct large_value value;
    memcpy(&value, node_value(node, index).data, sizeof value);
    return value;
}

/* The put that would give another node this entry, whose key is `key`. */
static inline struct record node_entry(const struct node *node, uint32_t index, hail_bytes key)
{
    return (struct record){node_value_is_large(node, index) ? RECORD_PUT_REFERENCE : RECORD_PUT,
                           key, node_value(node, index)};
}

/* `index` may be the count. */
static inline uint32_t node_child(const struct node *node, uint32_t index)
{
    return index < node->count ? load_u32(node_value(node, index).data) : node->link;
}

static inline size_t node_dictionary_bytes(uint32_t block_bytes)
{
    return block_bytes / 16;
}

/* Turns the key of the entry before `index`, in `buffer`, into the key of that entry. */
static inline hail_bytes node_next_key(const struct node *node, uint32_t index, uint8_t *buffer)
{
    uint16_t code = node_codes(node)[index];
    uint8_t *next = buffer + code_shared_bytes(code);
    *next = code_next_byte(code);
    return (hail_bytes){buffer, (size_t)(copy_bytes(next + 1, node_tail(node, index)) - buffer)};
}

/* Puts together the whole key of an entry in `buffer`. */
hail_bytes node_key(const struct node *node, uint32_t index, uint8_t *buffer);

/*
 * The bytes that entries may still take. A split makes one of the keys a fence of both halves, and
 * that key may be longer than the fence that it replaces. Counting each fence as the longest key
 * from the start means that both halves are sure to fit, whichever key parts them.
 */
static inline int64_t node_room(const struct node *node, uint32_t block_bytes)
{
    return (int64_t)block_bytes - (int64_t)sizeof *node - 2 * (int64_t)node->longest_key -
           (int64_t)node->count * ENTRY_BYTES - node->block.back_bytes;
}

/* Whether every offset and size in a block from the file, of any kind, can be followed safely. */
bool node_is_well_formed(const struct node *node, uint32_t block_bytes);

#endif
