#include "engine/inspect/statistics.h"

#include "engine/pool/pool.h"

static void add_counters(hail_statistics *statistics, const struct counters *counters)
{
#define ADD_COUNTER(field, meaning) statistics->field += counters->field;
    HAIL_COUNTERS(ADD_COUNTER)
}

void statistics_collect(const hail_db *db, hail_statistics *statistics)
{
    const struct region *region = db->region;
    *statistics = (hail_statistics){.block_bytes = db->block_bytes};
    add_counters(statistics, &db->private_slot.counters);
    if (region == NULL)
        return;
    for (uint32_t index = 0; index < region->slots_used; index++)
        add_counters(statistics, &region->slots[index].counters);

    statistics->database_bytes = database_bytes(db->block_bytes, region->allocation.block_count);
    statistics->free_blocks = region->allocation.free_count;
    statistics->pool_blocks = region_frame_count(region);
    for (uint32_t index = 0; index < statistics->pool_blocks; index++)
        statistics->pool_dirty_blocks += frame_is_dirty(&db->arrays.frames[index]);
    statistics->durable_position = region->journal.durable;
    statistics->journal_position = region->journal.reserved;
    statistics->journal_generation = region->journal.generation;
    statistics->journal_mode = region->settings.journal;
    statistics->epoch_in_progress = region->epoch.in_progress;
    statistics->epoch_began_ns = region->epoch.began_ns;
    statistics->epoch_ended_ns = region->epoch.ended_ns;
}

int hail_get_statistics(hail_db *db, hail_statistics *statistics)
{
    if (db == NULL || statistics == NULL)
        return HAIL_EINVAL;
    statistics_collect(db, statistics);
    return HAIL_OK;
}
