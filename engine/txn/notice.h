/*
 * A large commit changes its leaves one by one, and may wait for the disk between them. So that
 * nobody sees half of it, and nobody has to wait for it, it first posts all of its writes in shared
 * memory. From that moment it has happened: a reader takes a key from the notice if it is there,
 * and otherwise from the tree, where that key is not changing.
 *
 *     TRY(notice_post(notice, member, records));  ...change the leaves...  notice_take_down(...);
 */
#ifndef HAIL_NOTICE_H
#define HAIL_NOTICE_H

#include "engine/format/record.h"
#include "engine/shared/latch.h"

struct notice {
    _Alignas(CACHE_LINE_BYTES) struct latch latch; /* held while it is posted */
    uint32_t capacity_bytes;
    shared_u32 records_bytes;
    shared_u32 landmark_count;
    uint32_t landmarks[]; /* offsets of some records, for a binary search; then the records */
};

size_t notice_shared_bytes(size_t capacity_bytes);

/* With the gate closed. `records` are puts and deletes in key order. */
int notice_post(struct notice *notice, struct member *member, hail_bytes records);
void notice_take_down(struct notice *notice, struct member *member);

static inline bool notice_is_posted(const struct notice *notice)
{
    return latch_word_is_held(latch_peek(&notice->latch));
}

/* Where a reader wants a write copied to. */
struct notice_copy {
    struct os *os;
    uint32_t block_bytes;
    uint8_t *key; /* with room for the longest of this block size */
    struct buffer *value;
};

/* As write_set_seek(), in whatever is posted at one moment of this call. HAIL_ENOTFOUND. */
int notice_seek(const struct notice *notice, hail_bytes bound, bool before, struct notice_copy copy,
                struct record *record);

#endif
