/*
 * Getting the ring's records to the disk. There is no daemon for it: whoever needs the journal to
 * be further than it is does the work, for everyone, unless somebody else is already doing it.
 */
#ifndef HAIL_JOURNAL_COMMIT_H
#define HAIL_JOURNAL_COMMIT_H

#include "engine/journal/journal.h"

/* Returns once the journal is durable up to `position`. One sync serves all who wait for it. */
int journal_group_commit(struct journal *journal, uint64_t position, hail_reason reason);

/* Returns once it is written that far, so that the ring has room. */
int journal_write_up_to(struct journal *journal, uint64_t position);

/* After an async change, with no leaf latched: takes this handle's turn at emptying the ring. */
int journal_keep_up(struct journal *journal, uint64_t position);

/* Timed work: async updates get a bounded time to reach the disk. */
int journal_flush_if_due(struct journal *journal);

/* Where reading must begin to see every record that is appended from now on. */
int journal_take_mark(struct journal *journal, struct journal_mark *mark);

#endif
