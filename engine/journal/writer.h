/*
 * Writing the journal's files. The caller holds the write latch, or is alone in the session.
 *
 * Any failure stops the database: after a failed write or sync, nobody knows what the file holds.
 * A death does not. Nothing counts until the tail says so, and the tail changes by one store; so
 * the next holder of the latch writes over a half-written batch, and finishes a half-done switch.
 */
#ifndef HAIL_JOURNAL_WRITER_H
#define HAIL_JOURNAL_WRITER_H

#include "engine/journal/journal.h"
#include "engine/journal/reader.h"

static inline const struct journal_tail *journal_tail(const struct journal *journal)
{
    return &journal->shared->tails[shared_load(&journal->shared->current_tail)];
}

/* Writes the ring up to `filled` as one batch, in a new generation if this one is full. */
int journal_write(struct journal *journal, uint64_t filled, hail_reason reason);

/*
 * Makes the journal durable up to `end`, where this handle's journal_write() left it. For this the
 * caller holds only the sync latch, which it took before that write.
 */
int journal_sync(struct journal *journal, struct journal_mark end, hail_reason reason);

/* Between those two, with both latches: makes up for a process that died in its sync. */
int journal_rewrite_if_in_doubt(struct journal *journal, hail_reason reason);

/* Writes an empty batch, so that the file says that the batches before it were durable. */
int journal_confirm(struct journal *journal);

/* ---- The beginning and the end of a session ---- */

/* Carries the stream on in a new generation or, with `is_off`, nowhere. */
int journal_start(struct journal *journal, uint64_t generation, bool is_off);

/* The same after a crash, from the end that the reader has found. It makes that end durable. */
int journal_start_after_crash(struct journal *journal, const struct journal_reader *reader);

/* Tidies up after the last record, and with `seal` ends the generation for those who keep it. */
int journal_finish(struct journal *journal, bool seal);

#endif
