#include "engine/recovery/replay.h"

#include "engine/access/call.h"
#include "engine/journal/buffer.h"
#include "engine/shared/gate.h"
#include "engine/tree/update.h"

static int replay_update(struct journal_reader *reader, struct record update,
                         hail_recovery_report *report)
{
    hail_db *db = reader->db;
    if (!record_is_update(&update) || call_take_key(db, &update.body) != HAIL_OK ||
        call_check_value(db, update.value) != HAIL_OK)
        return reader_reject_record(reader);
    uint64_t stamp = 0;
    TRY(gate_enter(db));
    db->replaying = true;
    int result = tree_update(db, &update, &stamp);
    db->replaying = false;
    gate_leave(db);
    report->updates_redone++;
    if (result != HAIL_ENOTFOUND)
        TRY(result);
    return journal_finish_change(db, stamp, false);
}

static int replay_record(struct journal_reader *reader, struct record record,
                         hail_recovery_report *report)
{
    if (record_is_update(&record))
        TRY(replay_update(reader, record, report));
    else if (record.type != RECORD_TRANSACTION)
        return HAIL_OK;
    while (record.type == RECORD_TRANSACTION && record.body.size > 0) {
        struct record update;
        if (!record_take(&record.body, &update))
            return reader_reject_record(reader);
        TRY(replay_update(reader, update, report));
    }
    report->transactions_redone++;
    report->last_position = reader->position;
    return HAIL_OK;
}

int replay_updates(struct journal_reader *reader, hail_recovery_limit limit, struct origin *reached,
                   hail_recovery_report *report)
{
    uint64_t last_position = limit.position != 0 ? limit.position : UINT64_MAX;
    report->first_position = reached->position;
    report->last_position = reached->position;
    while (reader->position < last_position) {
        struct record record;
        int result = reader_next(reader, &record);
        if (result == HAIL_ENOTFOUND)
            break;
        TRY(result);
        if (reader->position <= reached->position)
            continue;
        if (reader->position > last_position ||
            (limit.time_ns != 0 && reader->batch.time_ns > limit.time_ns))
            break;
        TRY(replay_record(reader, record, report));
        reached->position = reader->position;
        reached->mark = reader->batch_start;
    }
    return HAIL_OK;
}
