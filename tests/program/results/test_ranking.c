/* How often a whole ranking is wrong, and how often it finds a real difference, by seeded
 * simulation. These rankings have no rounds to pair by; test_verdict.c has those that do. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/results/effects.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"
#include "workloads/support/json.h"
#include "workloads/support/random.h"

#include <math.h>

#define SWEEPS 1000

struct sweep {
    int cases, repeats;
    double slowdown; /* of the first case; the others are equal */
    bool uneven;     /* every other case is then three times as noisy, and one run in ten stalls */
};

/* 10% noise, unless it is uneven. */
static double noisy_time(struct random *random, struct sweep sweep, size_t number)
{
    double normal = sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
    double stall = sweep.uneven && random_below(random, 10) == 0 ? 1 + random_unit(random) : 1;
    return exp((sweep.uneven && number % 2 ? 0.3 : 0.1) * normal) * stall *
           (number == 0 ? sweep.slowdown : 1);
}

/* The percentage of sweeps in which the slow case, or without one any case, is called slower. */
static double percent_called_slower(struct sweep sweep)
{
    json_auto_t *results = made_up_results();
    for (int i = 0; i < sweep.cases * sweep.repeats; i++)
        json_set_count(made_up_run(results, "xfs", 10, 1), "case", (uint64_t)(i / sweep.repeats));
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    const struct cases *cases = workloads->pdata[0];
    assert_int_equal(cases->count, sweep.cases);

    struct random random = random_seeded((uint64_t)sweep.cases, (uint64_t)sweep.repeats);
    int called = 0;
    for (int trial = 0; trial < SWEEPS; trial++) {
        size_t index;
        json_t *run;
        json_array_foreach (field(results, "runs"), index, run)
            json_real_set(field(run, "elapsed_s"),
                          noisy_time(&random, sweep, index / (size_t)sweep.repeats));
        g_autofree struct ranking *ranking =
            ranking_new(cases, cases->headline, cases_main_metric(cases));
        bool any = false;
        for (size_t i = 0; i < ranking->count; i++)
            any |= stats_difference(ranking->places[i].against_best) == DIFFERENCE_LOWER &&
                   (sweep.slowdown == 1 || ranking->places[i].item == cases->items);
        called += any;
    }
    double percent = 100.0 * called / SWEEPS;
    print_message("%2d cases, %2d repeats, %.1f times as slow%s: %.1f%%\n", sweep.cases,
                  sweep.repeats, sweep.slowdown, sweep.uneven ? ", uneven" : "", percent);
    return percent;
}

static void equal_cases_are_called_slower_in_at_most_5_percent_of_sweeps(void **state)
{
    (void)state;
    for (int cases = 2; cases <= 20; cases++)
        assert_true(percent_called_slower((struct sweep){cases, 5, 1, false}) <= 5);
    static const int sizes[] = {2, 6, 20}, repeats[] = {2, 3, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(repeats); j++)
            assert_true(percent_called_slower((struct sweep){sizes[i], repeats[j], 1, false}) <= 5);
        assert_true(percent_called_slower((struct sweep){sizes[i], 5, 1, true}) <= 5);
    }
}

static void a_real_difference_is_still_found(void **state)
{
    (void)state;
    assert_true(percent_called_slower((struct sweep){2, 5, 1.3, false}) >= 80);
    assert_true(percent_called_slower((struct sweep){6, 5, 1.3, false}) >= 50);
    assert_true(percent_called_slower((struct sweep){6, 5, 1.5, false}) >= 90);
    assert_true(percent_called_slower((struct sweep){6, 3, 2, false}) >= 50);
    assert_true(percent_called_slower((struct sweep){6, 10, 1.3, false}) >= 95);
    assert_true(percent_called_slower((struct sweep){20, 5, 1.5, false}) >= 45);
    assert_true(percent_called_slower((struct sweep){20, 5, 2, false}) >= 95);
    assert_true(percent_called_slower((struct sweep){20, 10, 1.3, false}) >= 85);
}

/* Three factors of two levels each, none of which matters, on a machine that drifts. */
static void idle_factors_get_an_effect_in_at_most_5_percent_of_sweeps(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    for (int i = 0; i < 8 * 4; i++) {
        json_t *run = made_up_run(results, i & 1 ? "xfs" : "ext4", 10, 1);
        json_object_set_new(run, "settings",
                            json_pack("{sbsb}", "sync_io", i & 2, "direct", i & 4));
        json_set_count(run, "repeat", (uint64_t)i / 8 + 1);
    }
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    const struct cases *cases = workloads->pdata[0];
    struct random random = random_seeded(8, 4);
    int wrong = 0;
    for (int trial = 0; trial < SWEEPS; trial++) {
        double drift = 1;
        size_t index;
        json_t *run;
        json_array_foreach (field(results, "runs"), index, run) {
            drift = index % 8 ? drift : 1 + random_unit(&random);
            json_real_set(field(run, "elapsed_s"),
                          drift * noisy_time(&random, (struct sweep){8, 4, 1, true}, index));
        }
        json_auto_t *effects = effects_of(cases, cases->headline, cases_main_metric(cases));
        assert_int_equal(json_array_size(effects), 3);
        g_autofree char *all = json_dumps(effects, 0);
        wrong += strstr(all, "faster") || strstr(all, "slower") || strstr(all, "depends_on");
    }
    print_message("idle factors: %.1f%%\n", 100.0 * wrong / SWEEPS);
    assert_true(wrong <= SWEEPS / 20);
}

static void every_range_and_phase_shares_the_5_percent(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    for (int workers = 1; workers <= 3; workers++) {
        made_up_io_run(results, "xfs", workers, 100);
        made_up_run(results, "xfs", 10 * workers, 1);
        made_up_run(results, "ext4", 10 * workers, 1);
    }
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    assert_int_equal(((struct cases *)workloads->pdata[0])->standard.comparisons, 2 * 3);
    assert_int_equal(((struct cases *)workloads->pdata[1])->standard.comparisons, 3 * 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_cases_are_called_slower_in_at_most_5_percent_of_sweeps),
        cmocka_unit_test(a_real_difference_is_still_found),
        cmocka_unit_test(idle_factors_get_an_effect_in_at_most_5_percent_of_sweeps),
        cmocka_unit_test(every_range_and_phase_shares_the_5_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
