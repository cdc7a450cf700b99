/*
 * Beyond the page cache, a miss that evicts a dirty block waits for the disk twice: the kernel must
 * read the old block's page to write a part of it, and then the new block is read. The first read
 * holds the file's lock, so all processes take turns at it. Announced early, these reads overlap,
 * and the page of the set's next victim is there before its turn.
 *
 * An announcement is a system call, so a handle makes it only while its misses are slow.
 */
#ifndef HAIL_READ_AHEAD_H
#define HAIL_READ_AHEAD_H

#include "engine/pool/pool.h"

/* Before `victim` is written to make room for block `wanted`, which is 0 if it needs no read. */
void read_ahead_of_eviction(struct pool *pool, uint32_t set_index, const struct frame *victim,
                            uint32_t wanted);

/* After each miss. */
void read_ahead_note_miss(struct pool *pool);

#endif
