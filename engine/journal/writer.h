/*
 * Writing the journal's files. The caller holds the write latch, or is alone in the session.
 * Any failure stops the database: after a failed write or sync, nobody knows what the file holds.
 */
#ifndef HAIL_JOURNAL_WRITER_H
#define HAIL_JOURNAL_WRITER_H

#include "engine/handle.h"
#include "engine/journal/format.h"

/* Creates a generation that continues the stream from `written`, and makes it the current one. */
int journal_begin_generation(hail_db *db, uint64_t generation);

/* Writes the buffer up to `filled` as one batch, in a new generation if this one is full. */
int journal_write(hail_db *db, uint64_t filled, hail_reason reason);

/*
 * Makes the journal durable up to `written`, where this handle's journal_write() left it. For this
 * the caller holds only the sync latch, which it took before that write.
 */
int journal_sync(hail_db *db, uint64_t written, hail_reason reason);

/* Writes an empty batch, so that the file says that the batches before it were durable. */
int journal_confirm(hail_db *db);

/* Ends the current generation for good, as the last of its session. */
int journal_seal_closed(hail_db *db);

/* Ends a crashed generation at `end`, once its successor exists. */
int journal_seal_crashed(hail_db *db, struct file *file, struct journal_mark end);

#endif
