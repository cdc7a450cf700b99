#include "engine/recovery/replay.h"

#include "engine/tree/update.h"

static int redo_update(struct replay *replay, const struct record *update)
{
    const uint32_t block_bytes = replay->tree->block_bytes;
    if (!record_is_update(update) || !key_fits(update->body, block_bytes) ||
        !value_fits(update->value))
        return reader_reject_record(replay->reader);
    uint64_t stamp = 0;
    int result = tree_update(replay->tree, update, UPDATE_REDO, &stamp);
    if (result != HAIL_ENOTFOUND) /* a transaction can put a new key and then delete it */
        TRY(result);
    replay->report->updates_redone++;
    NOTE(replay->tree->os, NOTE_REDONE, 0);
    return HAIL_OK;
}

static int redo_record(struct replay *replay, struct record record)
{
    if (record_is_update(&record))
        TRY(redo_update(replay, &record));
    else if (record.type != RECORD_TRANSACTION)
        return HAIL_OK;
    while (record.type == RECORD_TRANSACTION && record.body.size > 0) {
        struct record update;
        if (!record_take(&record.body, &update))
            return reader_reject_record(replay->reader);
        TRY(redo_update(replay, &update));
    }
    replay->report->transactions_redone++;
    replay->report->last_position = replay->reader->position;
    replay->report->last_time_ns = replay->reader->batch.time_ns;
    return HAIL_OK;
}

static int read_next(struct replay *replay, struct record *record)
{
    int result = reader_next(replay->reader, record);
    replay->met_end_of_journal = result == HAIL_END_OF_JOURNAL;
    return replay->met_end_of_journal ? HAIL_OK : result;
}

int replay_skip_applied(struct replay *replay)
{
    hail_recovery_report *report = replay->report;
    report->first_position = report->last_position = replay->reached.position;
    while (replay->reader->position < replay->reached.position) {
        struct record record;
        TRY(read_next(replay, &record));
        if (replay->met_end_of_journal)
            break;
        report->last_time_ns = replay->reader->batch.time_ns;
    }
    return HAIL_OK;
}

int replay_updates(struct replay *replay)
{
    const struct journal_reader *reader = replay->reader;
    hail_recovery_limit limit = replay->limit;
    uint64_t last_position = limit.position != 0 ? limit.position : UINT64_MAX;
    while (reader->position < last_position && !replay->met_end_of_journal) {
        struct record record;
        TRY(read_next(replay, &record));
        if (replay->met_end_of_journal || reader->position > last_position ||
            (limit.time_ns != 0 && reader->batch.time_ns > limit.time_ns))
            break;
        TRY(redo_record(replay, record));
        replay->reached.position = reader->position;
        replay->reached.mark = reader->batch_start;
    }
    return HAIL_OK;
}
