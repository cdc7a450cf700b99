/*
 * Writing dirty blocks to the database file. A copy is written, so readers and writers of the
 * block go on meanwhile; if they change it, it simply stays dirty.
 */
#ifndef HAIL_FLUSH_H
#define HAIL_FLUSH_H

#include "engine/pool/pool.h"

enum {
    WRITE_BUFFER_BYTES = 256 * 1024
};

/* Writes the frame if it is dirty. */
int flush_frame(hail_db *db, struct frame *frame, hail_reason reason);

static inline uint64_t dirty_list_entry(uint32_t block, uint32_t frame_index)
{
    return (uint64_t)block << 32 | frame_index;
}

/*
 * For an epoch at `position`: writes the first block of the list unless the file has it as of
 * then, together with those that follow it in the file if whole blocks are being written. Adds the
 * number of entries dealt with to `*done`.
 */
int flush_listed(hail_db *db, const uint64_t *list, uint32_t count, uint64_t position,
                 uint32_t *done);

#endif
