#include "engine/session/timed_work.h"

#include "engine/journal/buffer.h"
#include "engine/pool/background.h"
#include "engine/recovery/epoch.h"

/* How much of the interval between epochs has passed, by time and by journal. */
struct interval_share {
    double of_time;
    double of_journal;
};

static struct interval_share share_since_epoch_began(const hail_db *db)
{
    const struct region *region = db->region;
    uint64_t began_ns = max_u64(region->epoch.began_ns, region->started_ns);
    uint64_t began_at = region->epoch_position;
    return (struct interval_share){
        (double)(now_ns(db) - began_ns) / NS_PER_MS / (double)region->settings.epoch_interval_ms,
        (double)(journal_end(db) - began_at) / (double)region->settings.epoch_journal_bytes,
    };
}

static bool epoch_is_due(struct interval_share share)
{
    return share.of_journal >= 1 || (share.of_time >= 1 && share.of_journal > 0);
}

/* A dead holder counts as nobody: waiting for its latch is how the latch is taken over. */
static int is_in_use(hail_db *db, const struct latch *latch, bool *in_use)
{
    uint64_t word = latch_peek(latch);
    *in_use = latch_word_is_held(word);
    return *in_use ? slot_owner_is_alive(db, (uint32_t)(word & LATCH_OWNER_MASK), in_use) : HAIL_OK;
}

static int begin_epoch_if_due(hail_db *db)
{
    struct interval_share share = share_since_epoch_began(db);
    if (db->region->epoch.in_progress || !epoch_is_due(share))
        return HAIL_OK;
    bool gate_is_closed = false; /* an exclusive transaction may take any time */
    TRY(is_in_use(db, &db->region->gate, &gate_is_closed));
    return gate_is_closed ? HAIL_OK
                          : epoch_begin(db, share.of_journal >= 1 ? EPOCH_REQUESTED : EPOCH_TIMED);
}

/*
 * A spread epoch aims to finish half way to the next. It syncs as it goes: otherwise the kernel
 * would save all its writes up for the end.
 */
static int continue_epoch(hail_db *db)
{
    struct shared_epoch *epoch = &db->region->epoch;
    struct interval_share share = share_since_epoch_began(db);
    double progress = 2 * (share.of_time > share.of_journal ? share.of_time : share.of_journal);
    if (!db->region->settings.epoch_spread || progress >= 1)
        return epoch_complete(db);
    uint32_t target = (uint32_t)(progress * epoch->dirty_count);
    if (target <= epoch->dirty_written)
        return HAIL_OK;
    uint64_t listed = target - epoch->dirty_written;
    uint64_t written_before = db->slot->counters.blocks_written;
    TRY(epoch_write_blocks(db, target));
    /* If evictions have overtaken the epoch, a sync would only force out their blocks, which are
     * about to be written again. */
    if (2 * (db->slot->counters.blocks_written - written_before) < listed)
        return HAIL_OK;
    return region_stop_on(db, file_sync(db, &db->data, HAIL_FOR_EPOCH));
}

static int write_blocks_if_due(hail_db *db)
{
    TRY(background_write_if_due(db));
    TRY(begin_epoch_if_due(db));
    return db->region->epoch.in_progress ? continue_epoch(db) : HAIL_OK;
}

int timed_work(hail_db *db)
{
    struct region *region = db->region;
    TRY(region_check_running(db));
    TRY(journal_flush_if_due(db));
    if (!region->epoch.in_progress && !epoch_is_due(share_since_epoch_began(db)) &&
        region->settings.background_max_blocks == 0)
        return HAIL_OK;

    struct latch *latch = &region->epoch.latch;
    bool in_use = false;
    TRY(is_in_use(db, latch, &in_use));
    if (in_use)
        return HAIL_OK;
    TRY(latch_acquire(db, latch));
    int result = write_blocks_if_due(db);
    latch_release(db, latch);
    return result;
}
