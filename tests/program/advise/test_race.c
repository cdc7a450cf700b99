/* Races among made-up targets, whose true speeds are known. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "tools/program/advise/race.h"
#include "tools/program/results/results.h"
#include "workloads/support/random.h"
#include "workloads/support/score.h"

#include <math.h>

enum {
    SEEDS = 40,
    ROUNDS = 6,
    TURNS = 5,
    SYNC_IO = 0,
};

/* For each of two targets: its rate with sync_io off, and with it on. */
typedef const double speeds[2][2];

static double noise(struct random *random, double deviation)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_unit(random);
    return exp(deviation * sum);
}

static void add_run(json_t *document, const struct plan *plan, size_t place, size_t round,
                    double rate_per_s, struct random *random)
{
    json_t *run = case_to_json(&plan->cases[place]);
    json_set_count(run, "case", place);
    json_set_count(run, "repeat", round + 1);
    json_set_text(run, "status", "ok");
    json_set_bool(run, "verified", true);
    json_set_real(run, "elapsed_s", 0.5);
    double luck = noise(random, 0.02), sum = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        double turn_per_s = rate_per_s * luck * noise(random, 0.09);
        json_array_append_new(json_child_array(run, "turns"), json_real(turn_per_s));
        sum += turn_per_s;
    }
    score_add(run, "commits", "rate", "tx/s", sum / TURNS, SCORE_RANKS_HIGHER);
    json_array_append_new(json_child_array(document, "runs"), run);
}

/* Returns the number of runs that it took. Free the race. */
static size_t run_race(struct race *race, speeds truth, uint64_t seed)
{
    static const char *const words[] = {"--fs=a",
                                        "--fs=b",
                                        "--workload=commit",
                                        "--commit=sync",
                                        "--sync-io=off,on",
                                        "--full-block-writes=off,on",
                                        NULL};
    struct run_options options;
    struct plan plan;
    struct failure why;
    assert_true(run_options_parse(words, &options, &why));
    assert_true(plan_build(&options, 2, &plan, &why));
    *race = (struct race){{{"sync-io", {"off", "on"}, 2}, {"full-block-writes", {"off", "on"}, 2}},
                          .factor_count = 2,
                          .runners = {{.standing = STANDING_RIVAL}, {.standing = STANDING_RIVAL}},
                          .runner_count = 2};
    race_begin(race, &plan, 0);

    json_auto_t *document = results_new();
    struct random random = random_seeded(seed, 0);
    bool wanted[8];
    for (size_t round = 0; round < ROUNDS && race_wants(race, wanted); round++) {
        double drift = noise(&random, 0.2);
        for (size_t i = 0; i < plan.case_count; i++) {
            const struct run_case *one = &plan.cases[i];
            if (wanted[i])
                add_run(document, &plan, i, round,
                        drift * truth[one->targets - plan.targets][one->store.sync_io], &random);
        }
        g_autoptr(GPtrArray) all = cases_by_workload(document);
        race_judge(race, all->pdata[0]);
    }
    plan_free(&plan);
    run_options_free(&options);
    return json_array_size(json_object_get(document, "runs"));
}

struct tally {
    int beaten[2], sync_io_chosen[2];
    size_t runs;
};

static struct tally tally_races(speeds truth)
{
    struct tally tally = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct race race;
        tally.runs += run_race(&race, truth, seed);
        for (size_t target = 0; target < 2; target++) {
            tally.beaten[target] += race.runners[target].standing == STANDING_BEATEN;
            tally.sync_io_chosen[target] += (int)race_best_level(&race, target, SYNC_IO);
        }
        race_free(&race);
    }
    return tally;
}

static void twins_have_no_winner_and_keep_their_defaults(void **state)
{
    (void)state;
    struct tally tally = tally_races((speeds){{100, 100}, {100, 100}});
    assert_in_range(tally.beaten[0] + tally.beaten[1], 0, SEEDS / 20);
    assert_in_range(tally.sync_io_chosen[0], 0, SEEDS / 20);
}

/* One twin may take up the setting rounds before the other does. */
static void a_setting_that_helps_both_twins_makes_no_winner(void **state)
{
    (void)state;
    struct tally tally = tally_races((speeds){{100, 112}, {100, 112}});
    assert_in_range(tally.beaten[0] + tally.beaten[1], 0, SEEDS / 20);
    assert_in_range(tally.sync_io_chosen[0], SEEDS * 3 / 4, SEEDS);
}

static void a_slower_twin_is_found_and_dropped(void **state)
{
    (void)state;
    struct tally tally = tally_races((speeds){{85, 85}, {100, 100}});
    assert_in_range(tally.beaten[0], SEEDS * 9 / 10, SEEDS);
    assert_int_equal(tally.beaten[1], 0);
    assert_in_range(tally.runs, 0, SEEDS * ROUNDS * 8 * 3 / 4);
}

/* On average over the settings, the second target is the slower. */
static void a_target_is_judged_by_its_best_settings(void **state)
{
    (void)state;
    struct tally tally = tally_races((speeds){{100, 100}, {40, 130}});
    assert_int_equal(tally.beaten[1], 0);
    assert_in_range(tally.beaten[0], SEEDS * 9 / 10, SEEDS);
    assert_int_equal(tally.sync_io_chosen[1], SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twins_have_no_winner_and_keep_their_defaults),
        cmocka_unit_test(a_setting_that_helps_both_twins_makes_no_winner),
        cmocka_unit_test(a_slower_twin_is_found_and_dropped),
        cmocka_unit_test(a_target_is_judged_by_its_best_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
