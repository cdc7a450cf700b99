/*
 * Preparing the file ahead of the journal's end, so that a sync has only data to write:
 *
 *     batches | zeros | allocated | sparse, up to the generation's full size
 *
 * The full size spares a sync a new length, and allocation spares it a search for space. But the
 * first write to each allocated block must still be recorded in the filesystem's own structures.
 * That can cost more than the write itself, so small commits get blocks that already hold zeros.
 *
 * The caller holds the write latch, and has the current generation open.
 */
#ifndef HAIL_JOURNAL_ROOM_H
#define HAIL_JOURNAL_ROOM_H

#include "engine/journal/journal.h"

/* Before a batch that will end at this file offset. */
int journal_allocate(struct journal *journal, uint64_t end);

/* After a batch of this size, which ended there. It overwrites the batch buffer. */
int journal_zero_ahead(struct journal *journal, uint64_t batch_end, size_t batch_bytes,
                       hail_reason reason);

#endif
