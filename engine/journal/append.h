/* Putting records into the journal's ring. */
#ifndef HAIL_JOURNAL_APPEND_H
#define HAIL_JOURNAL_APPEND_H

#include "engine/journal/journal.h"

/* The largest body that a record may have: half the ring, and no more than its head can say. */
static inline size_t max_body_bytes_in(uint64_t ring_bytes)
{
    return min_u64(ring_bytes / 2, RECORD_BODY_MAX_BYTES);
}

static inline size_t journal_max_body_bytes(const struct journal *journal)
{
    return max_body_bytes_in(journal->shared->settings.ring_bytes);
}

/*
 * Appends a record beside other handles, and gives its position. Space is reserved with one atomic
 * addition and filled afterwards, so for a moment there is a hole. A death then would leave the
 * hole for good, so the caller must be CHANGING.
 */
int journal_append(struct journal *journal, const struct record *record, uint64_t *position);

/* The same while nobody else can append. It makes no hole, so a death in it does no harm. */
int journal_append_alone(struct journal *journal, const struct record *record, uint64_t *position);

#endif
