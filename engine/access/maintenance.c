/* The maintenance calls that are only a few steps over the layers below. */
#include "engine/access/call.h"
#include "engine/recovery/epoch.h"
#include "engine/session/timed_work.h"
#include "engine/shared/gate.h"
#include "engine/tree/merge.h"

int hail_tick(hail_db *db)
{
    TRY(call_begin_maintenance(db));
    return timed_work(db);
}

int hail_epoch(hail_db *db)
{
    TRY(call_begin_maintenance(db));
    TRY(latch_acquire(db, &db->region->epoch.latch));
    int result = epoch_begin(db, EPOCH_REQUESTED);
    if (result == HAIL_OK)
        result = epoch_complete(db);
    latch_release(db, &db->region->epoch.latch);
    return result;
}

int hail_reorg(hail_db *db, hail_reorg_report *report)
{
    hail_reorg_report unwanted;
    report = report != NULL ? report : &unwanted;
    *report = (hail_reorg_report){0};
    TRY(call_begin_maintenance(db));

    int result = HAIL_OK;
    for (uint32_t level = 0; result == HAIL_OK; level++)
        result = tree_pack_level(db, level, report);
    if (result != HAIL_ENOTFOUND)
        return result;
    TRY(gate_enter(db));
    result = tree_lower_root(db, &report->blocks_freed);
    gate_leave(db);
    return result;
}
