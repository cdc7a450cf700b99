/* The assignment `bug`: no cut may break a promise, and the mend may cost no extra sync. */
#include "tools/assignments/judge.h"

#include <inttypes.h>

enum {
    LEAVES = 40,
    SYNCS_OF_AN_EPOCH = 3,
};

static bool epoch_is_cheap(void)
{
    struct sim *sim = sim_new(&(struct sim_settings){.seed = 1});
    hail_options options = judge_options(sim, 256);
    hail_db *db = judge_open(&options);
    fill_leaves(db, LEAVES);
    for (uint32_t leaf = 0; leaf < LEAVES; leaf++)
        put_in_leaf(db, leaf, 1);
    hail_statistics before;
    hail_statistics after;
    must(db, hail_get_statistics(db, &before));
    must(db, hail_epoch(db));
    must(db, hail_get_statistics(db, &after));
    judge_close(db);
    sim_free(sim);
    uint64_t syncs = after.database_syncs - before.database_syncs;
    return report(syncs <= SYNCS_OF_AN_EPOCH,
                  "an epoch of %d dirty blocks synced the database file %" PRIu64
                  " times, and may %d times",
                  LEAVES, syncs, SYNCS_OF_AN_EPOCH);
}

static struct scenario with_chores(uint64_t seed)
{
    struct scenario scenario = scenario_plain(seed);
    scenario.chore_percent = 20;
    return scenario;
}

bool judge_bug(void)
{
    return survives_cuts(with_chores, 1000) && epoch_is_cheap();
}
