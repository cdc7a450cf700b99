#include "engine/recovery/epoch.h"

#include "engine/journal/buffer.h"
#include "engine/journal/generations.h"
#include "engine/journal/writer.h"
#include "engine/pool/flush.h"
#include "engine/shared/gate.h"

#include <stdlib.h>

static bool anyone_has_updated(const struct region *region)
{
    for (uint32_t index = 0; index < region->slots_used; index++) {
        const struct counters *counters = &region->slots[index].counters;
        if (counters->puts > 0 || counters->deletes > 0)
            return true;
    }
    return false;
}

/* With the gate closed. */
static int note_checkpoint(hail_db *db, struct journal_mark mark, enum epoch_cause cause)
{
    struct region *region = db->region;
    uint64_t position = 0;
    TRY(gate_enter(db));
    int result = journal_append(db, &(struct record){.type = RECORD_EPOCH}, &position);
    gate_leave(db);
    TRY(result);
    region->epoch.checkpoint = (struct checkpoint){
        .position = position,
        .mark = mark,
        .block_count = region->allocation.block_count,
        .free_head = region->allocation.free_head,
        .free_count = region->allocation.free_count,
    };
    hail_journal_mode mode = region->settings.journal;
    region->imaging =
        mode == HAIL_JOURNAL_BEFORE || (mode == HAIL_JOURNAL_NOBEFORE && cause == EPOCH_FOR_BACKUP);
    region->epoch_position = position;
    if (anyone_has_updated(region))
        region->header.origin = (struct origin){0};
    return HAIL_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return (load_u64(a) > load_u64(b)) - (load_u64(a) < load_u64(b));
}

static void list_dirty_blocks(hail_db *db)
{
    struct region *region = db->region;
    uint32_t count = 0;
    for (uint32_t index = 0; index < region_frame_count(region); index++) {
        const struct frame *frame = &db->arrays.frames[index];
        uint32_t block = atomic_load(&frame->block);
        if (block != 0 && frame_is_dirty(frame))
            db->arrays.dirty_list[count++] = dirty_list_entry(block, index);
    }
    if (region->settings.epoch_sorted)
        qsort(db->arrays.dirty_list, count, sizeof *db->arrays.dirty_list, compare_entries);
    region->epoch.dirty_count = count;
    region->epoch.dirty_written = 0;
}

int epoch_begin(hail_db *db, enum epoch_cause cause)
{
    struct shared_epoch *epoch = &db->region->epoch;
    epoch->in_progress = false;
    struct journal_mark mark;
    TRY(journal_take_mark(db, &mark));

    TRY(gate_close(db));
    int result = note_checkpoint(db, mark, cause);
    if (result != HAIL_OK || cause != EPOCH_FOR_BACKUP ||
        db->region->settings.journal != HAIL_JOURNAL_OFF)
        gate_open(db);
    TRY(result);

    list_dirty_blocks(db);
    epoch->began_ns = now_ns(db);
    epoch->in_progress = true;
    if (cause == EPOCH_TIMED)
        COUNT(db, epochs_timed, 1);
    else
        COUNT(db, epochs_requested, 1);
    return HAIL_OK;
}

int epoch_write_blocks(hail_db *db, uint32_t target)
{
    struct shared_epoch *epoch = &db->region->epoch;
    while (epoch->dirty_written < target) {
        TRY(flush_listed(db, db->arrays.dirty_list + epoch->dirty_written,
                         epoch->dirty_count - epoch->dirty_written, epoch->checkpoint.position,
                         &epoch->dirty_written));
        if (db->is_helper) /* it has that duty too, and an epoch can be long */
            TRY(journal_flush_if_due(db));
    }
    return HAIL_OK;
}

static int write_out(hail_db *db)
{
    struct shared_epoch *epoch = &db->region->epoch;
    TRY(journal_make_durable(db, epoch->checkpoint.position, HAIL_FOR_EPOCH));
    TRY(epoch_write_blocks(db, epoch->dirty_count));
    TRY(region_stop_on(db, file_sync(db, &db->data, HAIL_FOR_EPOCH)));
    return region_check_running(db);
}

static int record_in_header(hail_db *db)
{
    struct region *region = db->region;
    struct header *header = &region->header;
    header->checkpoint = region->epoch.checkpoint;
    if (header->journal_keep)
        header->oldest_generation = header->checkpoint.mark.generation;
    TRY(region_stop_on(db, header_write(db, &db->control, header)));
    region->epoch.in_progress = false;
    region->epoch.ended_ns = now_ns(db);
    COUNT(db, epochs, 1);
    return HAIL_OK;
}

int epoch_complete(hail_db *db)
{
    TRY(write_out(db));
    TRY(record_in_header(db));
    return generations_drop_unneeded(db);
}

int epoch_end_session(hail_db *db)
{
    struct region *region = db->region;
    struct checkpoint *checkpoint = &region->epoch.checkpoint;
    bool journaled = region->settings.journal != HAIL_JOURNAL_OFF;
    TRY(epoch_begin(db, EPOCH_REQUESTED));
    TRY(write_out(db));

    /* The next session starts a new generation. */
    checkpoint->mark = (struct journal_mark){.generation = region->journal.generation + journaled,
                                             .position = checkpoint->position};
    region->header.is_open = false;
    TRY(record_in_header(db));
    if (journaled && (region->header.journal_keep || region->header.backup_generation != 0))
        TRY(journal_seal_closed(db));
    TRY(generations_drop_unneeded(db));
    region->allocation.allocated_blocks = checkpoint->block_count;
    return file_resize(db, &db->data, database_bytes(db->block_bytes, checkpoint->block_count));
}
