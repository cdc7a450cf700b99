/* The statistics, against textbook values and by seeded simulation. */
#include "tests/support/testing.h"

#include "tools/program/stats/stats.h"
#include "workloads/support/random.h"

#include <math.h>

#define TRIALS 4000
#define REPEATS_MAX 30

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-4 * fabs(expected)))
        fail_msg("%.8g is not %.8g", value, expected);
}

static void medians_of_odd_even_single_and_empty_samples(void **state)
{
    (void)state;
    assert_near(stats_median((double[]){9, 1, 5}, 3).value, 5);
    assert_near(stats_median((double[]){9, 1, 5, 2}, 4).value, 3.5);
    struct estimate single = stats_median((double[]){7}, 1);
    assert_near(single.value, 7);
    assert_true(isnan(single.low) && isnan(single.high));
    assert_true(isnan(stats_median(NULL, 0).value));
    assert_false(stats_is_tight(single, 0.5));
}

/* The ranks in any table of distribution-free 95% limits for a median. */
static void median_intervals_use_the_tabled_ranks(void **state)
{
    (void)state;
    static const int table[][3] = {{6, 1, 6},   {8, 1, 8},   {9, 2, 8},    {12, 3, 10},
                                   {15, 4, 12}, {20, 6, 15}, {30, 10, 21}, {100, 40, 61}};
    double values[100];
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++) {
        int count = table[row][0];
        for (int i = 0; i < count; i++)
            values[i] = count - i;
        struct estimate median = stats_median(values, (size_t)count);
        assert_near(median.low, table[row][1]);
        assert_near(median.high, table[row][2]);
    }
}

/* The logarithms are 0, 1 and 2: mean 1, standard error 1/sqrt(3), and t is 4.3027. */
static void three_values_get_students_interval(void **state)
{
    (void)state;
    struct estimate median = stats_median((double[]){1, M_E, M_E * M_E}, 3);
    assert_near(median.low, exp(1 - 4.3027 / sqrt(3)));
    assert_near(median.high, exp(1 + 4.3027 / sqrt(3)));
}

/*
 * The critical values of the two-sided Mann-Whitney test at 5%. For 30 and 30 the table has 317;
 * the normal approximation that takes over there errs by one, on the safe side.
 */
static void ratio_intervals_use_the_tabled_critical_values(void **state)
{
    (void)state;
    static const int table[][3] = {{4, 4, 0},    {3, 5, 0},   {5, 5, 2},     {6, 8, 8},
                                   {10, 10, 23}, {12, 7, 18}, {20, 20, 127}, {30, 30, 316}};
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++) {
        int m = table[row][0];
        int n = table[row][1];
        /* The ratios of all pairs are then 1.01^k, for each k from 0 to m * n - 1. */
        double values[REPEATS_MAX];
        double baseline[REPEATS_MAX];
        for (int i = 0; i < REPEATS_MAX; i++) {
            values[i] = pow(1.01, i);
            baseline[i] = pow(1.01, -i * m);
        }
        struct estimate ratio = stats_ratio(values, (size_t)m, baseline, (size_t)n, 1);
        assert_near(ratio.low, pow(1.01, table[row][2]));
        assert_near(ratio.high, pow(1.01, m * n - 1 - table[row][2]));
    }
}

/* The logarithms are 3, 4, 5 and 0, 1, 2: Welch's test has four degrees of freedom. */
static void three_against_three_get_welchs_interval(void **state)
{
    (void)state;
    struct estimate ratio =
        stats_ratio((double[]){exp(3), exp(4), exp(5)}, 3, (double[]){1, exp(1), exp(2)}, 3, 1);
    assert_near(ratio.value, exp(3));
    assert_near(ratio.low, exp(3 - 2.7764 * sqrt(2.0 / 3)));
    assert_near(ratio.high, exp(3 + 2.7764 * sqrt(2.0 / 3)));
}

/* 25 comparisons leave a tail of 0.1%, where tables of t have 7.1732, and 5.8934 at five degrees.
 */
static void many_comparisons_widen_an_interval(void **state)
{
    (void)state;
    struct estimate ratio =
        stats_ratio((double[]){exp(3), exp(4), exp(5)}, 3, (double[]){1, exp(1), exp(2)}, 3, 25);
    assert_near(ratio.low, exp(3 - 7.1732 * sqrt(2.0 / 3)));
    const double alike[] = {1, 1 + 1e-6}, spread[] = {1, 1, 1, M_E, M_E, M_E};
    assert_near(stats_ratio(spread, 6, alike, 2, 25).high, exp(0.5 + 5.8934 * sqrt(0.05)));
}

static void a_wide_interval_does_not_show_cases_alike(void **state)
{
    (void)state;
    assert_int_equal(stats_difference((struct estimate){1, 0.8, 1.2}), DIFFERENCE_UNCLEAR);
    assert_int_equal(stats_difference((struct estimate){0.33, 0.1, 1.05}), DIFFERENCE_INCONCLUSIVE);
    assert_int_equal(stats_difference((struct estimate){3, 0.95, 9}), DIFFERENCE_INCONCLUSIVE);
}

static void too_little_evidence_claims_nothing(void **state)
{
    (void)state;
    const double slow[] = {1, 1, 1};
    assert_int_equal(stats_difference(stats_ratio((double[]){100}, 1, slow, 3, 1)),
                     DIFFERENCE_UNKNOWN);
    assert_int_equal(stats_difference(stats_ratio(slow, 3, (double[]){0, 0}, 2, 1)),
                     DIFFERENCE_UNKNOWN);
    assert_int_equal(stats_difference(stats_ratio((double[]){1.001, 1.001}, 2, slow, 3, 1)),
                     DIFFERENCE_UNCLEAR);
}

/* As percentiles are, when they fall into one bucket of a histogram. */
static void equal_values_are_no_proof_of_precision(void **state)
{
    (void)state;
    const double one_bucket[] = {100, 100}, the_next[] = {103, 103};
    assert_true(stats_median(one_bucket, 2).low < 95);
    assert_int_equal(stats_difference(stats_ratio(the_next, 2, one_bucket, 2, 1)),
                     DIFFERENCE_UNCLEAR);
}

static void one_stalled_run_does_not_hide_a_difference(void **state)
{
    (void)state;
    const double fast[] = {100, 101, 99, 102, 98, 100, 1};
    const double slow[] = {50, 51, 49, 52, 48, 50, 50};
    assert_int_equal(stats_difference(stats_ratio(fast, 7, slow, 7, 1)), DIFFERENCE_HIGHER);
    assert_int_equal(stats_difference(stats_ratio(slow, 7, fast, 7, 1)), DIFFERENCE_LOWER);
}

static void drift_doubles_an_interval_in_logarithms(void **state)
{
    (void)state;
    struct estimate wide = stats_allow_for_drift((struct estimate){2, 1, 3});
    assert_near(wide.low, 0.5);
    assert_near(wide.high, 4.5);
    assert_true(isnan(stats_allow_for_drift((struct estimate){2, NAN, NAN}).low));
}

/* Times around `median`, with 5% noise that is skewed to the slow side, as real ones are. */
static void simulate(struct random *random, double median, double *times, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double normal =
            sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
        times[i] = median * exp(normal * (normal > 0 ? 0.06 : 0.04));
    }
}

static void intervals_hold_the_truth_19_times_in_20(void **state)
{
    (void)state;
    static const size_t counts[] = {2, 3, 4, 5, 6, 10, 30};
    struct random random = random_seeded(1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        size_t count = counts[i];
        int medians_held = 0;
        int ratios_held = 0;
        int slowdowns_found = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double a[REPEATS_MAX];
            double b[REPEATS_MAX];
            simulate(&random, 10, a, count);
            simulate(&random, 20, b, count);
            struct estimate median = stats_median(a, count);
            struct estimate ratio = stats_ratio(b, count, a, count, 1);
            medians_held += median.low <= 10 && median.high >= 10;
            ratios_held += ratio.low <= 2 && ratio.high >= 2;
            slowdowns_found += stats_difference(ratio) == DIFFERENCE_HIGHER;
        }
        assert_in_range(medians_held, TRIALS * 0.94, TRIALS * 0.99);
        assert_in_range(ratios_held, TRIALS * 0.94, TRIALS - 1);
        if (count >= 3)
            assert_int_equal(slowdowns_found, TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(medians_of_odd_even_single_and_empty_samples),
        cmocka_unit_test(median_intervals_use_the_tabled_ranks),
        cmocka_unit_test(three_values_get_students_interval),
        cmocka_unit_test(ratio_intervals_use_the_tabled_critical_values),
        cmocka_unit_test(three_against_three_get_welchs_interval),
        cmocka_unit_test(many_comparisons_widen_an_interval),
        cmocka_unit_test(a_wide_interval_does_not_show_cases_alike),
        cmocka_unit_test(too_little_evidence_claims_nothing),
        cmocka_unit_test(equal_values_are_no_proof_of_precision),
        cmocka_unit_test(one_stalled_run_does_not_hide_a_difference),
        cmocka_unit_test(drift_doubles_an_interval_in_logarithms),
        cmocka_unit_test(intervals_hold_the_truth_19_times_in_20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
