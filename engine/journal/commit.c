#include "engine/journal/commit.h"

#include "engine/journal/writer.h"

enum {
    WRITES_PER_LAP = 8, /* the ring is written in parts, so that it seldom fills */
    MAX_GATHER_NS = 200000,
};

/* The end of the records that have no hole before them, and the slot that makes the first hole. */
static uint64_t filled_position(const struct journal *journal, uint32_t *laggard)
{
    uint64_t filled = journal_end(journal);
    uint32_t slots_used = members_slots_used(journal->member);
    for (uint32_t slot = 0; slot < slots_used; slot += SLOTS_PER_HANDLE) {
        uint64_t hole = shared_load(&journal->shared->holes[slot / SLOTS_PER_HANDLE].start);
        if (hole != 0 && hole - 1 < filled) {
            filled = hole - 1;
            *laggard = slot;
        }
    }
    return filled;
}

static int write_filled(struct journal *journal, hail_reason reason)
{
    uint32_t laggard = 0;
    return journal_write(journal, filled_position(journal, &laggard), reason);
}

static bool try_write_latch(struct journal *journal)
{
    return latch_try(journal->member, &journal->shared->write_latch, LATCH_JOURNAL_WRITE);
}

static int release_write_latch(struct journal *journal, int result)
{
    (void)latch_release(journal->member, &journal->shared->write_latch, LATCH_JOURNAL_WRITE);
    return result;
}

/*
 * Takes the write latch, which was seen as `word`, if all up to `position` can be written.
 * Otherwise it waits a while for whoever is in the way. A hole is waited for without the latch,
 * because its owner may need the latch to make room for its record.
 */
static int lead_or_wait(struct journal *journal, uint64_t word, uint64_t position, unsigned *rounds,
                        bool *leads)
{
    struct latch *latch = &journal->shared->write_latch;
    uint32_t laggard = 0;
    if (latch_word_is_held(word))
        return latch_wait(journal->member, latch, LATCH_JOURNAL_WRITE, word);
    if (filled_position(journal, &laggard) < position)
        return member_wait_for_slot(journal->member, laggard, rounds);
    *leads = latch_upgrade(journal->member, latch, LATCH_JOURNAL_WRITE, word);
    return HAIL_OK;
}

/*
 * Those whom the last sync released are about to commit again. Letting them in first makes one
 * large group of what would be two alternating small ones. A lone committer never waits.
 */
static void gather_committers(struct journal *journal)
{
    struct shared_journal *shared = journal->shared;
    struct os *os = journal->os;
    uint64_t deadline_ns = now_ns(os) + MAX_GATHER_NS;
    while (shared->last_group > 1 && shared_load(&shared->committers) < shared->last_group &&
           now_ns(os) < deadline_ns)
        os->system->yield(os->system->context);
    shared->last_group = shared_exchange(&shared->committers, 0);
}

/*
 * The leader writes everybody's records and syncs once. It comes with the write latch, and lets go
 * of that before the sync, so that the others can go on emptying the ring meanwhile.
 */
static int lead_group(struct journal *journal, hail_reason reason)
{
    struct latch *sync_latch = &journal->shared->sync_latch;
    if (!latch_try(journal->member, sync_latch, LATCH_JOURNAL_SYNC))
        return release_write_latch(journal, HAIL_OK);
    if (reason == HAIL_FOR_COMMIT)
        gather_committers(journal);
    int result = write_filled(journal, reason);
    if (result == HAIL_OK)
        result = journal_rewrite_if_in_doubt(journal, reason);
    struct journal_mark end = journal_tail(journal)->end;
    if (release_write_latch(journal, result) == HAIL_OK)
        result = journal_sync(journal, end, reason);
    (void)latch_release(journal->member, sync_latch, LATCH_JOURNAL_SYNC);
    return result;
}

int journal_group_commit(struct journal *journal, uint64_t position, hail_reason reason)
{
    struct shared_journal *shared = journal->shared;
    if (journal_is_durable(journal, position))
        return HAIL_OK;
    if (reason == HAIL_FOR_COMMIT)
        shared_add(&shared->committers, 1);

    /* The latches are noted first: a leader that finishes after that will not be waited for. */
    for (unsigned rounds = 0;;) {
        uint64_t write_word = latch_peek(&shared->write_latch);
        uint64_t sync_word = latch_peek(&shared->sync_latch);
        if (journal_is_durable(journal, position))
            return HAIL_OK;
        bool leads = false;
        if (latch_word_is_held(sync_word))
            TRY(latch_wait(journal->member, &shared->sync_latch, LATCH_JOURNAL_SYNC, sync_word));
        else
            TRY(lead_or_wait(journal, write_word, position, &rounds, &leads));
        if (leads)
            TRY(lead_group(journal, reason));
    }
}

int journal_write_up_to(struct journal *journal, uint64_t position)
{
    for (unsigned rounds = 0;;) {
        uint64_t word = latch_peek(&journal->shared->write_latch);
        if (shared_load(&journal->shared->written) >= position)
            return HAIL_OK;
        bool leads = false;
        TRY(lead_or_wait(journal, word, position, &rounds, &leads));
        if (leads)
            TRY(release_write_latch(journal, write_filled(journal, HAIL_FOR_BUFFER)));
    }
}

int journal_keep_up(struct journal *journal, uint64_t position)
{
    struct shared_journal *shared = journal->shared;
    if (shared->settings.is_off)
        return HAIL_OK;
    /* Better to wait for room here than inside a change, where we would hold a leaf and a hole. */
    uint64_t part_bytes = shared->settings.ring_bytes / WRITES_PER_LAP;
    uint64_t high_water = shared->settings.ring_bytes - part_bytes;
    if (position > shared_load(&shared->written) + high_water)
        return journal_write_up_to(journal, position - high_water);

    uint64_t turn = shared_load_relaxed(&shared->last_turn);
    if (position >= turn + part_bytes &&
        shared_replace(&shared->last_turn, &turn, round_down(position, part_bytes)) &&
        try_write_latch(journal))
        return release_write_latch(journal, write_filled(journal, HAIL_FOR_BUFFER));
    return HAIL_OK;
}

int journal_flush_if_due(struct journal *journal)
{
    struct shared_journal *shared = journal->shared;
    uint64_t last_ns = shared_load(&shared->synced_ns);
    uint64_t now = now_ns(journal->os);
    if (shared->settings.is_off || now < last_ns + shared->settings.flush_interval_ns / 2)
        return HAIL_OK;
    uint64_t end = journal_end(journal);
    if (!journal_is_durable(journal, end)) { /* of all the helpers, one is enough */
        bool is_ours = shared_replace(&shared->synced_ns, &last_ns, now);
        return is_ours ? journal_group_commit(journal, end, HAIL_FOR_TIMER) : HAIL_OK;
    }
    if (shared_load(&shared->confirmed) == end || !try_write_latch(journal))
        return HAIL_OK;
    return release_write_latch(journal, journal_confirm(journal));
}

int journal_take_mark(struct journal *journal, struct journal_mark *mark)
{
    TRY(latch_acquire(journal->member, &journal->shared->write_latch, LATCH_JOURNAL_WRITE));
    *mark = journal_tail(journal)->end;
    return release_write_latch(journal, HAIL_OK);
}
