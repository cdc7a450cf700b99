#include "engine/epoch/epoch.h"

#include "engine/journal/commit.h"
#include "engine/journal/writer.h"
#include "engine/pool/flush.h"
#include "engine/tree/space.h"

size_t epoch_shared_bytes(const hail_options *options)
{
    return sizeof(struct shared_epoch) + pool_frames_for(options) * sizeof(uint64_t);
}

static bool is_journal_kept(const struct header *header)
{
    return header->journal_mode != HAIL_JOURNAL_OFF &&
           (header->journal_keep || header->backup_generation != 0);
}

void epoch_format(struct shared_epoch *shared, const hail_options *options,
                  const struct header *header, uint64_t started_ns)
{
    if (options != NULL)
        shared->settings = (struct epoch_settings){.journal_bytes = options->epoch_journal_bytes,
                                                   .interval_ms = options->epoch_interval_ms,
                                                   .sorted = options->epoch_sorted,
                                                   .spread = options->epoch_spread,
                                                   .ignores_images = options->epoch_ignores_images,
                                                   .full_block_writes = options->full_block_writes};
    shared->header = *header;
    shared_store(&shared->journal_mode, header->journal_mode);
    shared_store(&shared->journal_is_kept, is_journal_kept(header));
    shared_store(&shared->began_position, header->checkpoint.position);
    shared_store(&shared->began_file_bytes, header->checkpoint.position);
    shared_store(&shared->complete_file_bytes, header->checkpoint.position);
    shared_store(&shared->interval_began_ns, started_ns);
}

void epoch_attach(struct epoch *epoch, struct tree *tree, struct shared_epoch *shared)
{
    struct pool *pool = tree->pool;
    *epoch = (struct epoch){tree->os, pool->member, tree->gate, pool->journal, pool, tree, shared};
}

void epoch_report(const struct epoch *epoch, hail_statistics *statistics)
{
    const struct shared_epoch *shared = epoch->shared;
    statistics->journal_mode = epoch_journal_mode(epoch);
    statistics->journal_is_kept = shared_load(&shared->journal_is_kept);
    uint32_t backup_owner = shared_load(&shared->backup_owner);
    statistics->backup_in_progress =
        backup_owner != 0 && !owner_was_replaced(epoch->member, backup_owner);
    statistics->epoch_in_progress = shared_load(&shared->in_progress);
    statistics->epoch_began_ns = shared_load(&shared->began_ns);
    statistics->epoch_ended_ns = shared_load(&shared->ended_ns);
}

/* Its syncs are of the same file as the blocks', so they too can be told of a lost block. */
int epoch_write_header(struct epoch *epoch)
{
    struct member *member = epoch->member;
    struct shared_epoch *shared = epoch->shared;
    CHECK(latch_is_ours(member, &shared->latch), "the header is written under the epoch latch");
    CHECK(!member->has_seen_stop, "failure is sticky");
    member_raise(member, SYNCING_DATABASE);
    int result = member_stop_on(member, header_write(epoch->os, member->file, &shared->header,
                                                     shared->settings.full_block_writes));
    member_lower(member, SYNCING_DATABASE);
    shared_store(&shared->journal_is_kept, is_journal_kept(&shared->header));
    return result;
}

void epoch_set_journal_mode(struct epoch *epoch, hail_journal_mode mode)
{
    shared_store(&epoch->shared->journal_mode, mode);
    change_take_images(epoch->pool, mode == HAIL_JOURNAL_BEFORE,
                       epoch_header(epoch)->checkpoint.position);
}

/* ---- Step 1 ---- */

static int note_checkpoint(struct epoch *epoch, struct journal_mark mark, enum epoch_cause cause)
{
    struct shared_epoch *shared = epoch->shared;
    CHECK(!members_any(epoch->member, CHANGING), "an epoch begins with no change half made");
    uint64_t position = 0;
    TRY(journal_append_alone(epoch->journal, &(struct record){.type = RECORD_EPOCH}, &position));
    struct free_list free_list = space_free_list(epoch->tree);
    shared->checkpoint =
        (struct checkpoint){.position = position,
                            .mark = mark,
                            .block_count = pool_block_count(epoch->pool),
                            .free_head = free_list.head,
                            .free_count = free_list.count,
                            .large_values = shared_load(&epoch->tree->shared->large_values)};
    shared->checkpoint_time_ns = unix_time_ns(epoch->os);

    hail_journal_mode mode = epoch_journal_mode(epoch);
    change_take_images(epoch->pool,
                       mode == HAIL_JOURNAL_BEFORE ||
                           (mode == HAIL_JOURNAL_NOBEFORE && cause == EPOCH_FOR_BACKUP),
                       position);
    /* A copy that has been updated is no longer a past state of its original. */
    if (journal_has_updates(epoch->journal))
        shared->header.origin = (struct origin){0};
    return HAIL_OK;
}

/* `in_progress` is cleared first and set last, so a death in between leaves no epoch at all. */
int epoch_begin(struct epoch *epoch, enum epoch_cause cause)
{
    struct shared_epoch *shared = epoch->shared;
    CHECK(latch_is_ours(epoch->member, &shared->latch), "one epoch at a time");
    shared_store(&shared->in_progress, false);
    struct journal_mark mark;
    TRY(journal_take_mark(epoch->journal, &mark));

    TRY(gate_close(epoch->gate));
    int result = note_checkpoint(epoch, mark, cause);
    gate_open(epoch->gate);
    TRY(result);

    /* Writers are at work again. That can only add to the list: cleaning a frame writes it. */
    shared->dirty_count = flush_list_dirty(epoch->pool, shared->dirty_list);
    shared->dirty_done = 0;
    if (shared->settings.sorted)
        flush_sort_list(shared->dirty_list, shared->dirty_count);

    uint64_t position = shared->checkpoint.position;
    shared_store(&shared->began_ns, now_ns(epoch->os));
    shared_store(&shared->interval_began_ns, now_ns(epoch->os));
    shared_store(&shared->began_position, position);
    shared_store(&shared->began_file_bytes, journal_file_bytes(epoch->journal, position));
    shared_store(&shared->began_image_bytes, shared_load(&epoch->pool->shared->image_bytes));
    shared->frames_allocated = pool_frames_allocated(epoch->pool);
    shared_store(&shared->in_progress, true);
    if (cause == EPOCH_TIMED)
        COUNT(epoch->os, epochs_timed, 1);
    else
        COUNT(epoch->os, epochs_requested, 1);
    NOTE(epoch->os, NOTE_EPOCH_BEGUN, 0);
    return HAIL_OK;
}

/* ---- Step 2 ---- */

int epoch_write_blocks(struct epoch *epoch, uint32_t target, uint32_t *written)
{
    struct shared_epoch *shared = epoch->shared;
    while (shared->dirty_done < target) {
        TRY(flush_for_epoch(epoch->pool, shared->dirty_list + shared->dirty_done,
                            target - shared->dirty_done, shared->checkpoint.position,
                            &shared->dirty_done, written));
        if (epoch->os->is_helper) /* it has that duty too, and an epoch can be long */
            TRY(journal_flush_if_due(epoch->journal));
    }
    return HAIL_OK;
}

/* ---- Step 3 ---- */

/* Only a checked build asks: a frame that has been dirty since before the epoch was missed. */
static bool all_is_written(const struct epoch *epoch)
{
    uint64_t position = epoch->shared->checkpoint.position;
    for (uint32_t index = 0; index < pool_frame_count(epoch->pool); index++) {
        const struct frame *frame = &epoch->pool->frames[index];
        uint64_t version = latch_peek(&frame->latch);
        if (!latch_word_is_held(version) && frame_is_dirty(frame) &&
            shared_load(&frame->stamp) <= position && latch_unchanged(&frame->latch, version))
            return false;
    }
    return true;
}

static int make_checkpoint_durable(struct epoch *epoch)
{
    struct shared_epoch *shared = epoch->shared;
    uint32_t written = 0;
    TRY(journal_group_commit(epoch->journal, shared->checkpoint.position, HAIL_FOR_EPOCH));
    TRY(epoch_write_blocks(epoch, shared->dirty_count, &written));
    CHECK(all_is_written(epoch), "an epoch writes every change that came before it");
    TRY(data_file_sync(epoch->pool, HAIL_FOR_EPOCH));
    return member_check_running(epoch->member);
}

static int record_in_header(struct epoch *epoch)
{
    struct shared_epoch *shared = epoch->shared;
    struct header *header = &shared->header;
    header->checkpoint = shared->checkpoint;
    header->checkpoint_time_ns = shared->checkpoint_time_ns;
    if (header->journal_keep)
        header->oldest_generation = header->checkpoint.mark.generation;

    /* THE EPOCH'S COMMIT POINT: once the header's first copy is synced, recovery starts here. */
    TRY(epoch_write_header(epoch));
    shared_store(&shared->ended_ns, now_ns(epoch->os));
    COUNT(epoch->os, epochs, 1);
    NOTE(epoch->os, NOTE_EPOCH_RECORDED, 0);
    return HAIL_OK;
}

/* Only when its journal is gone does an epoch stop being in progress, so a death repeats that. */
static void finish(struct shared_epoch *shared)
{
    shared_store(&shared->complete_file_bytes, shared_load(&shared->began_file_bytes));
    shared_store(&shared->complete_image_bytes, shared_load(&shared->began_image_bytes));
    shared_store(&shared->in_progress, false);
}

int epoch_drop_generations(struct epoch *epoch, uint64_t spared)
{
    struct header *header = epoch_header(epoch);
    if (header->journal_keep)
        return HAIL_OK;
    uint64_t first_needed = header->checkpoint.mark.generation;
    if (header->backup_generation != 0)
        first_needed = min_u64(first_needed, header->backup_generation);
    if (spared != 0)
        first_needed = min_u64(first_needed, spared);
    return generations_remove(epoch->os, journal_chain(epoch->journal), &header->oldest_generation,
                              first_needed);
}

int epoch_complete(struct epoch *epoch, uint64_t spared)
{
    TRY(make_checkpoint_durable(epoch));
    TRY(record_in_header(epoch));
    int result = epoch_drop_generations(epoch, spared);
    finish(epoch->shared);
    return result;
}

int epoch_close_database(struct epoch *epoch)
{
    struct checkpoint *checkpoint = &epoch->shared->checkpoint;
    struct header *header = epoch_header(epoch);
    TRY(epoch_begin(epoch, EPOCH_REQUESTED));
    TRY(make_checkpoint_durable(epoch));

    /* The next session starts a new generation. */
    bool journaled = epoch_journal_mode(epoch) != HAIL_JOURNAL_OFF;
    checkpoint->mark =
        (struct journal_mark){.generation = journal_generation(epoch->journal) + journaled,
                              .position = checkpoint->position};
    header->is_open = false;
    TRY(record_in_header(epoch));
    TRY(journal_finish(epoch->journal, is_journal_kept(header)));
    TRY(epoch_drop_generations(epoch, 0));
    finish(epoch->shared);
    return data_file_trim(epoch->pool);
}
