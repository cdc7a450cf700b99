/*
 * With async_io, a miss should find a clean frame, and never wait for a write.
 *
 * Each miss marks its set. When enough have, the *cleaner* wakes, lists the next victims of the
 * marked sets, and writes them in the order of the file through a deep queue. So it writes at the
 * rate at which frames are needed, and only blocks that were about to be written anyway.
 *
 * One helper thread at a time is the cleaner. If it dies or is busy, another takes the job. None of
 * this has to be right: a miss that finds no clean frame writes one itself, as it does without.
 */
#ifndef HAIL_CLEANER_H
#define HAIL_CLEANER_H

#include "engine/pool/pool.h"

/* After a frame of the set has been given to another block. */
void cleaner_note_miss(struct pool *pool, uint32_t set_index);

/* For a helper: whether it has the job, which it takes if nobody was seen at it for `patience_ns`.
 */
bool cleaner_take_job(struct pool *pool, uint64_t patience_ns);

/* Sleeps until there is enough to clean, or for this long. Then cleans what there is. */
int cleaner_await_and_clean(struct pool *pool, uint64_t timeout_ns);
void cleaner_wake(struct pool *pool);

/* Before a miss. A handle with no helper, as in recovery, cleans for itself when that is due. */
int cleaner_stand_in(struct pool *pool);

#endif
