/* The assignment `commit`: what a committed transaction has read must survive a power cut, and a
 * transaction that read only what was durable must not cause a sync. */
#include "engine/sim/support.h"
#include "tools/assignments/judge.h"

#include <inttypes.h>

enum {
    LEAVES = 8,
    FRAMES = 64,
    READS = 3,
    SEEDS = 200,
};

struct trial {
    uint64_t seed;
    unsigned flags;
    uint32_t leaves[READS];
    uint8_t seen[READS];
    bool must_wait;
};

static uint64_t journal_syncs(hail_db *db)
{
    hail_statistics now;
    must(db, hail_get_statistics(db, &now));
    return now.journal_syncs;
}

/* Two async updates leave 1s that are not durable, and the reader may meet them. */
static bool read_and_commit(const hail_options *options, struct trial *trial, hail_db *writer,
                            hail_db **reader)
{
    struct dice dice = {.seed = trial->seed};
    for (int i = 0; i < 2; i++)
        put_in_leaf(writer, (uint32_t)dice_below(&dice, LEAVES), 1);
    hail_db *db = *reader = judge_open(options);
    trial->flags = dice_percent(&dice, 20) ? HAIL_NOSYNC : 0;
    uint64_t syncs_before = journal_syncs(db);
    must(db, hail_begin(db, trial->flags));
    for (int i = 0; i < READS; i++) {
        trial->leaves[i] = (uint32_t)dice_below(&dice, LEAVES);
        trial->seen[i] = get_from_leaf(db, trial->leaves[i]);
        trial->must_wait |= trial->seen[i] == 1 && trial->flags == 0;
    }
    must(db, hail_commit(db));
    return journal_syncs(db) == syncs_before || trial->must_wait ||
           report(false, "seed %" PRIu64 ": the commit synced the journal, although %s",
                  trial->seed,
                  trial->flags ? "it had HAIL_NOSYNC" : "all that it read was durable");
}

static bool reads_survive(const struct sim *sim, const struct trial *trial)
{
    struct sim *after = sim_copy_after_cut(sim, SIM_ALL_LOST);
    hail_options options = judge_options(after, FRAMES);
    hail_db *db = judge_open(&options);
    bool survive = true;
    for (int i = 0; survive && i < READS; i++)
        survive = get_from_leaf(db, trial->leaves[i]) == trial->seen[i] ||
                  report(false,
                         "seed %" PRIu64 ": a power cut after the commit took away what "
                         "read %d of %d had seen",
                         trial->seed, i + 1, READS);
    judge_close(db);
    sim_free(after);
    return survive;
}

static bool passes(uint64_t seed)
{
    struct trial trial = {.seed = seed};
    struct sim *sim = sim_new(&(struct sim_settings){.seed = seed});
    hail_options options = judge_options(sim, FRAMES);
    hail_db *writer = judge_open(&options);
    hail_db *reader = NULL;
    fill_leaves(writer, LEAVES);
    bool is_right = read_and_commit(&options, &trial, writer, &reader) &&
                    (!trial.must_wait || reads_survive(sim, &trial));
    judge_close(reader);
    judge_close(writer);
    sim_free(sim);
    return is_right;
}

static struct scenario with_a_reader(uint64_t seed)
{
    struct scenario scenario = scenario_plain(seed);
    scenario.watcher = true;
    scenario.transaction_percent = 40;
    return scenario;
}

bool judge_commit(void)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        if (!passes(seed))
            return false;
    }
    return report(true, "%d transactions waited when they had to, and only then", SEEDS) &&
           survives_cuts(with_a_reader, 100);
}
