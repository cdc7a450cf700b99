/* The eviction policies do what their names say, and the worst of policies cannot hang a handle. */
#include "engine/api/handle.h"
#include "tests/engine/support/harness.h"

enum {
    BLOCKS = 40
};

/* The textbook's pool: a ring of block numbers, each with a time or a bit. */
struct model {
    uint32_t blocks[POOL_WAYS];
    uint64_t marks[POOL_WAYS];
    uint64_t time;
    uint32_t hand;
};

static uint32_t model_victim(struct model *model, hail_eviction policy)
{
    uint32_t victim = 0;
    for (uint32_t way = 1; way < POOL_WAYS; way++)
        victim = model->marks[way] < model->marks[victim] ? way : victim;
    if (policy != HAIL_EVICT_CLOCK)
        return victim;
    for (; model->marks[model->hand % POOL_WAYS] != 0; model->hand++)
        model->marks[model->hand % POOL_WAYS] = 0;
    return model->hand++ % POOL_WAYS;
}

static bool model_misses(struct model *model, hail_eviction policy, uint32_t block)
{
    uint32_t way = 0;
    while (way < POOL_WAYS && model->blocks[way] != block)
        way++;
    bool misses = way == POOL_WAYS;
    if (misses)
        model->blocks[way = model_victim(model, policy)] = block;
    if (misses || policy != HAIL_EVICT_FIFO)
        model->marks[way] = ++model->time;
    return misses;
}

static void each_misses_exactly_where_its_model_does(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = (uint64_t)POOL_WAYS * options.block_bytes;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 500);
    assert_true(must_be_sound(db).blocks >= BLOCKS);
    must_close(db);
    for (options.eviction = HAIL_EVICT_CLOCK; options.eviction <= HAIL_EVICT_FIFO;
         options.eviction++) {
        db = must_open(SIM_DATABASE, &options);
        struct model model = {0};
        struct random random = random_seeded(1, options.eviction);
        uint64_t misses = statistics_of(db).pool_misses;
        for (int use = 0; use < 3000; use++) {
            uint32_t block = 1 + (uint32_t)random_below(&random, 1 + random_below(&random, BLOCKS));
            struct view view;
            assert_ok(db, pool_view(&db->session.pool, block, HEAT_LEAF, &view));
            misses += model_misses(&model, options.eviction, block);
            assert_int_equal(statistics_of(db).pool_misses, misses);
        }
        must_close(db);
    }
    sim_free(sim);
}

static void always_the_same_way(struct ways ways, uint32_t claims[POOL_WAYS])
{
    (void)ways;
    memset(claims, 0xff, POOL_WAYS * sizeof *claims);
}

static void the_newest_first(struct ways ways, uint32_t claims[POOL_WAYS])
{
    rank_by_time(ways, claims);
    for (uint32_t way = 0; way < POOL_WAYS; way++)
        claims[way] = ~claims[way];
}

static void a_perverse_policy_gets_right_answers_or_an_error(void **state)
{
    (void)state;
    struct eviction_policy perverse[] = {lru_policy, lru_policy};
    perverse[0].rank = always_the_same_way;
    perverse[1].rank = the_newest_first;
    for (size_t i = 0; i < G_N_ELEMENTS(perverse); i++) {
        struct sim *sim = sim_seeded(i);
        hail_options options = tiny_options(sim);
        options.eviction = HAIL_EVICT_LRU;
        hail_db *db = must_open(SIM_DATABASE, &options);
        db->session.pool.policy = &perverse[i];
        uint64_t rows = 0;
        int result = HAIL_OK;
        while (rows < 2000 && (result = try_put_row(db, rows)) == HAIL_OK)
            rows++;
        if (result != HAIL_OK)
            assert_contains(hail_message(db), "eviction policy");
        assert_int_equal(must_count_rows(db), rows);
        must_be_sound(db);
        must_close(db);
        sim_free(sim);
    }
}

static void an_unknown_policy_is_refused(void **state)
{
    (void)state;
    hail_options options = tiny_options(NULL);
    options.eviction = HAIL_EVICTION_COUNT;
    assert_refused("never.db", &options, HAIL_EINVAL, "eviction policy");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_misses_exactly_where_its_model_does),
        cmocka_unit_test(a_perverse_policy_gets_right_answers_or_an_error),
        scratch_test(an_unknown_policy_is_refused),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
