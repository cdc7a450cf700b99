/*
 * The strings at the back of a node: values, and the tails of keys. Neighbouring entries often
 * have the same ones, so a short string is stored once and shared.
 *
 * The dictionary finds it again. It is a hash table of buckets, each one word with the four
 * strings last added there. A 16-bit lane holds the string's offset, and more of its hash in the
 * bits that the offset leaves free. A lane is only a guess: a lost or damaged one costs a
 * duplicate.
 */
#ifndef HAIL_STRINGS_H
#define HAIL_STRINGS_H

#include "engine/format/node.h"

enum {
    MAX_SHARED_STRING_BYTES = 48, /* a longer string has one user, so it can be overwritten */
    STRING_HEAD_BYTES = 2,
};

static inline size_t string_bytes(size_t size)
{
    return size + (size < 0x80 ? 1 : STRING_HEAD_BYTES);
}

/* Adds a string, for which there must be room, and gives its offset. */
uint16_t string_add(struct node *node, uint32_t block_bytes, hail_bytes string);

/* The same, unless the dictionary knows an old string with these bytes. */
uint16_t string_intern(struct node *node, uint32_t block_bytes, hail_bytes string);

void dictionary_clear(struct node *node, uint32_t block_bytes);

/* `moves` maps each offset in `from` to its offset in `to`, or to 0 if the string was left out. */
void dictionary_copy(struct node *to, const struct node *from, uint32_t block_bytes,
                     const uint16_t *moves);

#endif
