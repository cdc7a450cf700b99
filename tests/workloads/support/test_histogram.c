/* Percentiles are close, and never leave the range of the data. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/support/histogram.h"

static void one_sample_is_every_percentile(void **state)
{
    (void)state;
    for (uint64_t ns = 1; ns; ns = ns < UINT64_MAX ? 2 * ns + 1 : 0) {
        struct histogram histogram = {0};
        histogram_record(&histogram, ns);
        assert_int_equal(histogram_percentile_ns(&histogram, 0), ns);
        assert_int_equal(histogram_percentile_ns(&histogram, 50), ns);
        assert_int_equal(histogram_percentile_ns(&histogram, 100), ns);
    }
}

static void merged_percentiles_are_within_two_percent(void **state)
{
    (void)state;
    static struct histogram halves[2], all;
    for (uint64_t i = 1; i <= 100000; i++)
        histogram_record(&halves[i % 2], 7 * i);
    histogram_merge(&all, &halves[0]);
    histogram_merge(&all, &halves[1]);
    assert_int_equal(all.min_ns, 7);
    for (uint64_t percent = 1; percent <= 100; percent++)
        assert_in_range(histogram_percentile_ns(&all, (double)percent), percent * 6860,
                        percent * 7140);
}

static void a_stall_shows_in_its_own_interval_only(void **state)
{
    (void)state;
    const uint64_t hour_ns = UINT64_C(3600000000000);
    static struct histogram now, before, interval;
    for (int i = 0; i < 999; i++)
        histogram_record(&now, 20);
    before = now;
    histogram_record(&now, hour_ns);
    histogram_since(&interval, &now, &before);
    assert_int_equal(interval.count, 1);
    assert_int_equal(interval.max_ns, hour_ns);
    assert_int_equal(histogram_percentile_ns(&now, 99.9), 20);

    before = now;
    histogram_record(&now, 25);
    histogram_since(&interval, &now, &before);
    assert_int_equal(interval.max_ns, 25);
}

static void an_empty_one_reports_only_its_count(void **state)
{
    (void)state;
    static struct histogram empty;
    json_t *summary = histogram_to_json(&empty);
    assert_int_equal(json_object_size(summary), 1);
    json_decref(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_sample_is_every_percentile),
        cmocka_unit_test(merged_percentiles_are_within_two_percent),
        cmocka_unit_test(a_stall_shows_in_its_own_interval_only),
        cmocka_unit_test(an_empty_one_reports_only_its_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
