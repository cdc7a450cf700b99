/* The assignment `policy`: the engine must miss exactly as often as LRU-2 does on the same uses. */
#include "engine/sim/support.h"
#include "tools/assignments/judge.h"

#include <inttypes.h>

enum {
    FRAMES = HAIL_MIN_POOL_BLOCKS,
    LEAVES = 100,
    READS = 5000,
    STUDENTS_POLICY = HAIL_EVICTION_COUNT - 1,
};

/* The misses of LRU-2, by its definition. A time of 0 is "never". */
struct model {
    struct held {
        uint32_t block;
        uint64_t last_use, use_before;
    } held[FRAMES];
    uint64_t uses, misses;
};

static bool goes_before(const struct held *one, const struct held *other)
{
    return one->use_before != other->use_before ? one->use_before < other->use_before
                                                : one->last_use < other->last_use;
}

static void follow(void *context, const struct hail_note *note)
{
    struct model *model = context;
    if (note->kind != NOTE_USED)
        return;
    struct held *victim = model->held;
    for (struct held *held = model->held; held < model->held + FRAMES; held++) {
        if (held->block == note->block) {
            *held = (struct held){note->block, ++model->uses, held->last_use};
            return;
        }
        victim = goes_before(held, victim) ? held : victim;
    }
    *victim = (struct held){note->block, ++model->uses, 0};
    model->misses++;
}

static bool misses_as_lru2(struct sim *sim, uint32_t hot_leaves, int hot_percent)
{
    struct model model = {0};
    sim_watch(sim, follow, &model);
    hail_options options = judge_options(sim, FRAMES);
    options.eviction = (hail_eviction)STUDENTS_POLICY;
    hail_db *db = judge_open(&options);
    struct dice dice = {.seed = hot_leaves};
    for (int read = 0; read < READS; read++)
        (void)get_from_leaf(db, (uint32_t)dice_below(
                                    &dice, dice_percent(&dice, hot_percent) ? hot_leaves : LEAVES));
    hail_statistics counted;
    must(db, hail_get_statistics(db, &counted));
    uint64_t expected = model.misses;
    judge_close(db);
    sim_watch(sim, NULL, NULL);
    return report(counted.pool_misses == expected,
                  "%d%% of reads on %" PRIu32 " hot leaves: %" PRIu64 " misses; LRU-2 has %" PRIu64,
                  hot_percent, hot_leaves, counted.pool_misses, expected);
}

static struct scenario with_the_policy(uint64_t seed)
{
    struct scenario scenario = scenario_plain(seed);
    scenario.options.eviction = (hail_eviction)STUDENTS_POLICY;
    return scenario;
}

bool judge_policy(void)
{
    struct sim *sim = sim_new(&(struct sim_settings){.seed = 1});
    hail_options options = judge_options(sim, FRAMES);
    hail_db *db = judge_open(&options);
    fill_leaves(db, LEAVES);
    judge_close(db);
    bool is_right =
        misses_as_lru2(sim, 10, 50) && misses_as_lru2(sim, 14, 90) && misses_as_lru2(sim, 20, 80);
    sim_free(sim);
    return is_right && survives_cuts(with_the_policy, 100);
}
