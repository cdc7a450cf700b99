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

/* Lists the dirty frames as block << 32 | frame, so that sorting gives file order. Counts them. */
uint32_t flush_list_dirty(const struct pool *pool, uint64_t *list);

/*
 * For an epoch at `position`: writes the first block of such a list unless the file has it as of
 * then, together with those that follow it in the file if whole blocks are being written. Adds the
 * number of entries dealt with to `*done`, and the number written to `*written`.
 */
int flush_listed(struct pool *pool, const uint64_t *list, uint32_t count, uint64_t position,
                 uint32_t *done, uint32_t *written);

#endif
