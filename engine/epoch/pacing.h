/* When epochs run: what a daemon would do, shared among whoever has the database open. */
#ifndef HAIL_PACING_H
#define HAIL_PACING_H

#include "engine/epoch/epoch.h"

/* Flushes the journal, writes blocks, and runs epochs, as is due and as nobody else is doing. */
int timed_work(struct epoch *epoch);

/* Whether enough journal or time has gone by since the latest epoch began. */
bool epoch_is_due(const struct epoch *epoch);

/*
 * Beyond the pool most of the journal is before-images. If they count, they bring on the next
 * epoch, after which every block needs a new one. This is how many bytes of them do not count,
 * since then.
 */
static inline uint64_t epoch_ignored_bytes(const struct epoch *epoch, const shared_u64 *image_bytes)
{
    if (!epoch->shared->settings.ignores_images)
        return 0;
    uint64_t before = shared_load(image_bytes);
    return shared_load(&epoch->pool->shared->image_bytes) - before;
}

/*
 * Timed work looks only now and then, and a fast writer can leave it far behind. So that the
 * journal's files stay bounded, an epoch is overdue once they hold twice its interval.
 */
static inline bool epoch_is_overdue(const struct epoch *epoch, uint64_t file_bytes)
{
    uint64_t complete = shared_load_relaxed(&epoch->shared->complete_file_bytes) +
                        epoch_ignored_bytes(epoch, &epoch->shared->complete_image_bytes);
    return file_bytes > complete &&
           (file_bytes - complete) / 2 > epoch->shared->settings.journal_bytes;
}

/* Runs epochs, or waits for whoever is running one, until none is overdue as of `file_bytes`. */
int epoch_catch_up(struct epoch *epoch, uint64_t file_bytes);

#endif
