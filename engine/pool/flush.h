/*
 * Writing dirty blocks to the database file. A copy is written, so readers and writers of the
 * block go on meanwhile; if they change it, it simply stays dirty.
 *
 * A frame turns clean only after its write has returned. So if the writer dies half way, the frame
 * is still dirty, and the torn block is written again before anybody can read it from the file.
 */
#ifndef HAIL_FLUSH_H
#define HAIL_FLUSH_H

#include "engine/pool/pool.h"

/* Writes the frame if it is dirty. */
int flush_frame(struct pool *pool, struct frame *frame, hail_reason reason);

/* An entry of a list is block << 32 | frame, so that sorting gives the order of the file. */
void flush_list_if_dirty(const struct pool *pool, const struct frame *frame, uint64_t *list,
                         uint32_t *count);
void flush_sort_list(uint64_t *list, uint32_t count);

/* Lists all dirty frames, and counts them. */
uint32_t flush_list_dirty(const struct pool *pool, uint64_t *list);

/*
 * For an epoch at `position`: writes as many blocks from the head of the list as can go together,
 * passing over those that the file has as of then. Adds the number of entries dealt with to
 * `*done`, and the number written to `*written`.
 */
int flush_for_epoch(struct pool *pool, const uint64_t *list, uint32_t count, uint64_t position,
                    uint32_t *done, uint32_t *written);

/* Writes the listed blocks ahead of their eviction, except those that somebody is writing. */
int flush_ahead(struct pool *pool, const uint64_t *list, uint32_t count);

#endif
