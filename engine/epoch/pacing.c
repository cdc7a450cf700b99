#include "engine/epoch/pacing.h"

#include "engine/journal/commit.h"
#include "engine/pool/background.h"
#include "engine/shared/patience.h"

/* How much of the interval between epochs has passed, by time and by journal. */
struct interval_share {
    double of_time;
    double of_journal;
};

/* Each beginning is read before the present, so that another's new epoch cannot make it later. */
static struct interval_share share_since_epoch_began(const struct epoch *epoch)
{
    const struct shared_epoch *shared = epoch->shared;
    uint64_t began_ns = shared_load(&shared->interval_began_ns);
    uint64_t began_bytes = shared_load(&shared->began_file_bytes);
    began_bytes += epoch_ignored_bytes(epoch, &shared->began_image_bytes);
    uint64_t bytes = journal_file_bytes(epoch->journal, journal_end(epoch->journal));
    return (struct interval_share){
        (double)(now_ns(epoch->os) - began_ns) / NS_PER_MS / (double)shared->settings.interval_ms,
        ((double)bytes - (double)began_bytes) / (double)shared->settings.journal_bytes,
    };
}

bool epoch_is_due(const struct epoch *epoch)
{
    struct interval_share share = share_since_epoch_began(epoch);
    return (share.of_journal >= 1 || share.of_time >= 1) &&
           journal_end(epoch->journal) > shared_load(&epoch->shared->began_position);
}

static bool is_in_progress(const struct epoch *epoch)
{
    return shared_load(&epoch->shared->in_progress);
}

static int begin_epoch_if_due(struct epoch *epoch)
{
    if (is_in_progress(epoch) || !epoch_is_due(epoch))
        return HAIL_OK;
    bool is_closed = false; /* an exclusive transaction may take any time */
    TRY(gate_is_closed(epoch->gate, &is_closed));
    bool is_timed = share_since_epoch_began(epoch).of_journal < 1;
    return is_closed ? HAIL_OK : epoch_begin(epoch, is_timed ? EPOCH_TIMED : EPOCH_REQUESTED);
}

/*
 * A spread epoch aims to finish half way to the next. It syncs as it goes: otherwise the kernel
 * would save all its writes up for the end.
 */
static int continue_epoch(struct epoch *epoch)
{
    struct shared_epoch *shared = epoch->shared;
    struct interval_share share = share_since_epoch_began(epoch);
    double progress = 2 * (share.of_time > share.of_journal ? share.of_time : share.of_journal);
    if (!shared->settings.spread || progress >= 1)
        return epoch_complete(epoch, 0);
    uint32_t target = (uint32_t)(progress * shared->dirty_count);
    if (target <= shared->dirty_done)
        return HAIL_OK;
    uint32_t written = 0;
    TRY(epoch_write_blocks(epoch, target, &written));

    /* Amid many evictions, a sync would mostly force out their blocks, which will be written again.
     */
    uint64_t allocated = pool_frames_allocated(epoch->pool);
    uint64_t evicted = pool_is_outgrown(epoch->pool) ? allocated - shared->frames_allocated : 0;
    shared->frames_allocated = allocated;
    return written > 2 * evicted ? data_file_sync(epoch->pool, HAIL_FOR_EPOCH) : HAIL_OK;
}

static int write_blocks_if_due(struct epoch *epoch)
{
    TRY(background_write_if_due(epoch->pool));
    TRY(begin_epoch_if_due(epoch));
    return is_in_progress(epoch) ? continue_epoch(epoch) : HAIL_OK;
}

static int try_lock(struct epoch *epoch, bool *locked)
{
    bool in_use = false;
    TRY(latch_is_in_use(epoch->member, &epoch->shared->latch, &in_use));
    *locked = !in_use && latch_try(epoch->member, &epoch->shared->latch, LATCH_EPOCH);
    return HAIL_OK;
}

int timed_work(struct epoch *epoch)
{
    TRY(member_check_running(epoch->member));
    TRY(journal_flush_if_due(epoch->journal));
    bool locked = false;
    if (is_in_progress(epoch) || epoch_is_due(epoch) || background_is_on(epoch->pool))
        TRY(try_lock(epoch, &locked));
    return locked ? epoch_unlock(epoch, write_blocks_if_due(epoch)) : HAIL_OK;
}

static int complete_an_epoch(struct epoch *epoch, uint64_t file_bytes)
{
    if (!epoch_is_overdue(epoch, file_bytes))
        return HAIL_OK;
    if (!is_in_progress(epoch))
        TRY(epoch_begin(epoch, EPOCH_REQUESTED));
    return epoch_complete(epoch, 0);
}

/*
 * This ends, since an epoch that begins from now on begins beyond `file_bytes`. We do not sleep on
 * the latch: a backup holds that from start to finish, and runs epochs meanwhile.
 */
int epoch_catch_up(struct epoch *epoch, uint64_t file_bytes)
{
    for (unsigned rounds = 0; epoch_is_overdue(epoch, file_bytes);) {
        bool locked = false;
        TRY(member_check_running(epoch->member));
        TRY(try_lock(epoch, &locked));
        if (locked)
            TRY(epoch_unlock(epoch, complete_an_epoch(epoch, file_bytes)));
        else
            back_off(epoch->os, &rounds);
    }
    return HAIL_OK;
}
