/* hail_get_statistics(): the handles' counters added up, and each layer's figures. */
#include "engine/api/handle.h"
#include "engine/tree/space.h"

static void add_counters(hail_statistics *statistics, const struct counters *counters)
{
#define ADD_COUNTER(field, meaning) statistics->field += counters->field;
    HAIL_COUNTERS(ADD_COUNTER)
}

/* It works on a database that has stopped, too. */
int hail_get_statistics(hail_db *db, hail_statistics *statistics)
{
    if (db == NULL || statistics == NULL)
        return HAIL_EINVAL;
    const struct session *session = &db->session;
    *statistics = (hail_statistics){.block_bytes = db->block_bytes};
    add_counters(statistics, &session->os.private_counters);
    if (session->region == NULL)
        return HAIL_OK;
    for (uint32_t index = 0; index < members_slots_used(&session->member); index++) {
        const struct slot *slot = &session->member.shared->slots[index];
        add_counters(statistics, &slot->counters);
        statistics->writers += index % SLOTS_PER_HANDLE == 0 && shared_load(&slot->presence) != 0;
    }

    journal_report(&session->journal, statistics);
    pool_report(&session->pool, statistics);
    statistics->free_blocks = space_free_list(&session->tree).count;
    statistics->large_values = shared_load(&session->tree.shared->large_values);
    epoch_report(&session->epoch, statistics);
    return HAIL_OK;
}
