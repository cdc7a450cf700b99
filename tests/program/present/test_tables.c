/* What the tables and the verdict say about known figures. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/present/format.h"
#include "tools/program/present/table.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <stdlib.h>

/* Takes the results. Each of `parts` must be in the Markdown, or must not if it begins with '!'. */
static void expect(json_t *results, const char *const *parts)
{
    char *tables = made_up_tables(results, TABLE_MARKDOWN);
    for (; *parts; parts++) {
        if (**parts != '!')
            assert_contains(tables, *parts);
        else if (strstr(tables, *parts + 1))
            fail_msg("\"%s\" is in %s", *parts + 1, tables);
    }
    free(tables);
    json_decref(results);
}

static void single_runs_give_a_ratio_but_claim_nothing(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_run(results, "ext4", 1000000, 4);
    made_up_run(results, "xfs", 1000000, 2);
    expect(results,
           ARGUMENTS("| 1 | 1,000,000 | 178 | 871 | 36,893,488,147,419,103,232 |",
                     "| ext4 | 4 s | 0 s | 750k | 500k | 1 MiB | 1.00× |",
                     "| xfs | 2 s | 0 s | 1.5M | 1M | 1 MiB | 2.00× |", "| xfs | 60% | 30% | 10% |",
                     "xfs was 2.00× as fast as ext4, but that rests on single runs", "!Ranking"));
}

static void the_verdict_gives_the_unit_and_the_whole_spread(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_set(made_up_io_run(results, "xfs", 1, 1), "metrics",
                "[{\"name\": \"rate\", \"unit\": \"tx/s\", \"value\": 1500, \"rank\": true}]");
    expect(results, ARGUMENTS("In io, the rate of xfs was 1.5k tx/s."));

    results = made_up_results();
    made_up_run(results, "jfs", 1000, 10);
    made_up_run(results, "ext4", 1000, 4);
    made_up_run(results, "xfs", 1000, 2);
    expect(results, ARGUMENTS("xfs was 2.00× as fast as ext4 and 5.00× as fast as jfs, but"));
}

static void putting_writes_off_earns_nothing(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_run(results, "honest", 1000, 2);
    json_set_real(made_up_run(results, "lazy", 1000, 1), "close_s", 3);
    expect(results, ARGUMENTS("honest was 2.00× as fast as lazy"));
}

static void repeats_tell_clear_from_unclear(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_repeats(results, "btrfs", 1000, 20, 7);
    made_up_repeats(results, "xfs", 1000, 10, 7);
    expect(json_incref(results), ARGUMENTS("| xfs | 10.3 s (10–10.6) |",
                                           "At 1:1k, xfs is faster: 2.00× (1.9", "| slower |"));
    made_up_repeats(results, "ext4", 1000, 10.05, 7);
    expect(results, ARGUMENTS("xfs and ext4 are equal within 5%", "| equal within 5% |",
                              "as fast as btrfs"));
}

static void the_first_row_follows_the_plan_not_the_shuffle(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    json_set_count(made_up_run(results, "xfs", 2000, 8), "case", 3);
    json_set_count(made_up_run(results, "xfs", 1000, 2), "case", 1);
    json_set_count(made_up_run(results, "ext4", 1000, 1), "case", 0);
    json_set_count(made_up_run(results, "ext4", 2000, 2), "case", 2);
    expect(results, ARGUMENTS("1.00× |\n| 1:1k xfs |", "0.50× |\n| 1:2k ext4 |", "0.25× |\n\n"));
}

static void only_complete_and_right_runs_are_scored(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_run(results, "good", 1000, 4);
    json_set_bool(made_up_run(results, "good", 1000, 400), "warmup", true);
    json_set_bool(made_up_run(results, "wrong", 1000, 1), "verified", false);
    json_set_bool(made_up_run(results, "killed", 1000, 1), "resumed", true);
    json_t *full = made_up_run(results, "full", 1000, 1);
    json_set_text(full, "status", "failed");
    json_set_text(full, "error", "No space left");
    expect(results, ARGUMENTS("good took 4 s", "| wrong | not verified |", "| killed | resumed |",
                              "| full | failed |", "Failed (full): No space left", "!| 1 s"));
}

static void a_time_limited_run_is_ranked_by_its_rate(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_run(results, "xfs", 1000, 10);
    json_t *cut = made_up_run(results, "btrfs", 250, 10);
    json_set_bool(cut, "time_limited", true);
    json_set_count(cut, "requested_last", 1000);
    expect(results,
           ARGUMENTS("| btrfs | stopped at 250 |", "0.25×", "Note (btrfs): The time limit"));
}

static void labels_name_only_what_differs(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_set(made_up_run(results, "xfs", 10, 1), "settings",
                "{\"sync_io\": false, \"seed\": 1}");
    made_up_set(made_up_run(results, "xfs", 10, 1), "settings", "{\"sync_io\": true, \"seed\": 2}");
    expect(results, ARGUMENTS("| sync_io=off |", "| sync_io=on |", "!seed", "!xfs"));

    results = made_up_results();
    made_up_run(results, "ext4", 10, 1);
    made_up_run(results, "xfs", 10, 1);
    json_set_text(field(made_up_run(results, "xfs", 10, 1), "fs"), "path", "/ssd");
    expect(results, ARGUMENTS("| ext4 |", "| xfs /mnt/xfs |", "| xfs /ssd |"));
}

static void a_warning_is_said_once(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    const char *warnings = "[{\"code\": \"cached\", \"message\": \"It never left the cache.\"}]";
    made_up_set(made_up_run(results, "ext4", 10, 1), "warnings", warnings);
    made_up_set(made_up_run(results, "xfs", 10, 1), "warnings", warnings);
    expect(json_incref(results), ARGUMENTS("Warning: It never left the cache.\n\nAt "));
    json_set_bool(made_up_run(results, "jfs", 10, 1), "crash_safe", false);
    expect(results, ARGUMENTS("Warning (ext4; xfs): It never", "At risk (jfs):"));
}

static void threads_in_place_of_io_uring_are_noted(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_set(made_up_run(results, "ext4", 10, 1), "counters", "{\"batches_by_threads\": 0}");
    made_up_set(made_up_run(results, "xfs", 10, 1), "counters", "{\"batches_by_threads\": 3}");
    expect(results, ARGUMENTS("Note (xfs): io_uring is forbidden or missing here"));
}

static void other_workloads_are_shown_by_their_metrics(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_io_run(results, "ext4", 1, 1 << 20);
    made_up_io_run(results, "xfs", 1, 3 << 20);
    expect(results, ARGUMENTS("| phase | throughput | p99 | speed |",
                              "| read: xfs | 6 MiB/s | 1.5 ms | 3.00× |",
                              "For read throughput, xfs was 3.00× as fast as ext4"));
}

static void where_lower_is_better_the_lowest_wins(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    for (int i = 0; i < 8; i++) {
        char *metrics = g_strdup_printf("[{\"name\": \"p99\", \"unit\": \"us\", \"value\": %d, "
                                        "\"better\": \"lower\", \"rank\": true}]",
                                        i % 2 ? 50 : 200);
        made_up_set(made_up_io_run(results, i % 2 ? "xfs" : "ext3", 1, 1), "metrics", metrics);
        free(metrics);
    }
    expect(results, ARGUMENTS("for p99, xfs is better: 4.00×", "| worse |"));
}

static void many_phases_are_summed_up(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    for (int run = 0; run < 8; run++) {
        json_t *metrics = json_array();
        for (int phase = 0; phase < 5; phase++)
            json_array_append_new(
                metrics, json_pack("{s:o, s:s, s:s, s:i, s:b}", "phase", json_sprintf("p%d", phase),
                                   "name", "rate", "unit", "tx/s", "value",
                                   run % 2 && phase > 1 ? 200 : 100, "rank", true));
        json_object_set_new(made_up_io_run(results, run % 2 ? "xfs" : "ext3", 1, 1), "metrics",
                            metrics);
    }
    expect(results, ARGUMENTS("| phase | rate (tx/s) | speed |",
                              "of 5 phases, xfs leads in 3, the best are equal in 2"));
}

static void the_ends_of_an_interval_name_any_other_unit(void **state)
{
    (void)state;
    assert_string_equal(format_estimate((struct estimate){1.01, 0.985, 1.04}, "s").text,
                        "1.01 s (985 ms–1.04 s)");
    assert_string_equal(format_estimate((struct estimate){950, 900, 1200}, "us").text,
                        "950 µs (900 µs–1.2 ms)");
    assert_string_equal(format_estimate((struct estimate){5312, 5000, 5400}, "s").text,
                        "5,312 s (5,000–5,400)");
    assert_string_equal(format_estimate((struct estimate){1 << 30, 1 << 28, 3 << 29}, "B/s").text,
                        "1 GiB/s (256 MiB/s–1.5 GiB/s)");
    assert_string_equal(format_estimate((struct estimate){1e4, 9500, 10500}, "").text,
                        "10k (9.5k–10.5k)");
}

static void nothing_is_shown_that_the_runs_cannot_support(void **state)
{
    (void)state;
    assert_string_equal(format_estimate((struct estimate){65800, 3.2, 8e8}, "us").text,
                        "65.8 ms (too noisy)");
    assert_string_equal(format_estimate((struct estimate){0.45, 1e-4, 7e4}, "x").text,
                        "0.45× (too noisy)");
    assert_string_equal(format_estimate((struct estimate){23, 3, 180}, "x").text,
                        "23.0× (at least 3.00×)");
    assert_string_equal(format_quantity(0.00042, "x").text, "0.00042×");
    assert_string_equal(format_quantity(0.2, "%").text, "<1%");

    json_t *results = made_up_results();
    made_up_run(results, "ext4", 1000, 1);
    made_up_run(results, "ext4", 1000, 2);
    made_up_run(results, "xfs", 1000, 3);
    made_up_run(results, "xfs", 1000, 6);
    expect(results,
           ARGUMENTS("| unsettled: about 15 s more |", "it is unsettled between ext4 and xfs",
                     "about 3 more repeats (15 s) should settle it", "!equal"));

    results = made_up_results();
    made_up_io_run(results, "xfs", 1, 100);
    made_up_io_run(results, "ext4", 1, 0);
    expect(results, ARGUMENTS("xfs was not comparable with ext4, since a score is zero"));
}

static void latency_ranks_by_p99_and_zeros_get_no_table(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    for (int i = 0; i < 2; i++) {
        g_autofree char *metrics =
            g_strdup_printf("[{\"phase\": \"latency\", \"name\": \"p99\", \"unit\": \"us\", "
                            "\"value\": %d, \"better\": \"lower\"},"
                            "{\"phase\": \"latency\", \"name\": \"worst\", \"unit\": \"us\", "
                            "\"value\": %d, \"better\": \"lower\", \"rank\": true},"
                            "{\"phase\": \"blocks written\", \"name\": \"in all\", \"value\": 0}]",
                            i ? 10 : 30, i ? 900 : 100);
        made_up_set(made_up_io_run(results, i ? "xfs" : "ext4", 1, 1), "metrics", metrics);
    }
    expect(results, ARGUMENTS("for p99 latency, xfs was 3.00× as good as ext4", "!blocks written"));
}

static void a_verdict_names_any_difference_in_what_a_crash_loses(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    json_set_text(made_up_run(results, "ext4", 10, 9), "crash_loses", "nothing");
    json_set_text(made_up_run(results, "xfs", 10, 1), "crash_loses", "nothing");
    expect(json_incref(results), ARGUMENTS("!power cut"));
    json_t *run = made_up_run(results, "fast", 10, 1);
    json_set_text(run, "crash_loses", "nothing");
    json_set_text(field(run, "fs"), "mount_options", "rw,nobarrier");
    expect(results,
           ARGUMENTS("At risk (fast): It is mounted with nobarrier",
                     "a power cut can lose whatever is in the device's cache, synced or not."));

    results = made_up_results(); /* as the first release recorded it */
    for (int i = 0; i < 8; i++) {
        run = made_up_run(results, "xfs", 10, i % 2 ? 1 : 23);
        json_set_bool(run, "crash_safe", true);
        json_set_text(field(run, "settings"), "commit", i % 2 ? "async" : "sync");
    }
    expect(
        results,
        ARGUMENTS(
            "| slower | nothing |", "commit=async is faster: 23.0×",
            "a power cut loses nothing with commit=sync, but recent commits with commit=async."));
}

static void different_cases_are_never_pooled_or_named_alike(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    json_set_count(made_up_run(results, "caf?", 10, 1), "case", 0);
    json_set_count(made_up_run(results, "caf?", 10, 2), "case", 1);
    expect(results, ARGUMENTS("| caf? hailstone | 1 s |", "| caf? hailstone case=1 | 2 s |"));

    results = made_up_results();
    made_up_run(results, "a b", 10, 1);
    made_up_run(results, "a\tb", 10, 2);
    expect(results, ARGUMENTS("| a b | 1 s |", "| a b \\#2 | 2 s |"));
}

static void warnings_that_differ_only_in_figures_are_said_once(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_set(made_up_run(results, "ext4", 10, 1), "warnings",
                "[\"Others took 31% for 900 ms.\"]");
    made_up_set(made_up_run(results, "ext4", 10, 1), "warnings", "[\"Others took 32% for 2 s.\"]");
    made_up_set(made_up_run(results, "xfs", 10, 1), "warnings", "[\"Others took 40% for 1.5 s.\"]");
    expect(
        results,
        ARGUMENTS("Warning (ext4): Others took 31% for 900 ms. Likewise, with other figures: xfs.",
                  "!32%"));
}

static void a_hostile_label_stays_text(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_run(results, "a|*b*\n<i>\x1b[2J", 10, 1);
    char *text = made_up_tables(results, TABLE_TEXT);
    char *html = made_up_tables(results, TABLE_HTML);
    assert_contains(text, "a|*b* <i> [2J");
    assert_contains(html, "a|*b* &lt;i&gt; [2J");
    expect(results, ARGUMENTS("| a\\|\\*b\\* \\<i\\> \\[2J hailstone |"));
    free(text);
    free(html);
}

static void a_wide_table_is_folded_and_stays_aligned(void **state)
{
    (void)state;
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    struct table *table = table_new(NULL);
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "a", TABLE_RIGHT);
    table_column(table, "b", TABLE_RIGHT);
    table_cell(table, "捌µ");
    table_cell(table, "%070d", 0);
    table_cell(table, "%060d", 0);
    table_print(table, out, TABLE_TEXT);
    assert_int_equal(fclose(out), 0);

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_int_equal(g_strv_length(lines), 9);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(format_width(lines[i]), 76);
        assert_int_equal(format_width(lines[4 + i]), 66);
    }
    assert_int_equal(format_width("捌µ"), 3);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_runs_give_a_ratio_but_claim_nothing),
        cmocka_unit_test(the_verdict_gives_the_unit_and_the_whole_spread),
        cmocka_unit_test(putting_writes_off_earns_nothing),
        cmocka_unit_test(repeats_tell_clear_from_unclear),
        cmocka_unit_test(the_first_row_follows_the_plan_not_the_shuffle),
        cmocka_unit_test(only_complete_and_right_runs_are_scored),
        cmocka_unit_test(a_time_limited_run_is_ranked_by_its_rate),
        cmocka_unit_test(labels_name_only_what_differs),
        cmocka_unit_test(a_warning_is_said_once),
        cmocka_unit_test(threads_in_place_of_io_uring_are_noted),
        cmocka_unit_test(other_workloads_are_shown_by_their_metrics),
        cmocka_unit_test(where_lower_is_better_the_lowest_wins),
        cmocka_unit_test(many_phases_are_summed_up),
        cmocka_unit_test(the_ends_of_an_interval_name_any_other_unit),
        cmocka_unit_test(nothing_is_shown_that_the_runs_cannot_support),
        cmocka_unit_test(latency_ranks_by_p99_and_zeros_get_no_table),
        cmocka_unit_test(a_verdict_names_any_difference_in_what_a_crash_loses),
        cmocka_unit_test(different_cases_are_never_pooled_or_named_alike),
        cmocka_unit_test(warnings_that_differ_only_in_figures_are_said_once),
        cmocka_unit_test(a_hostile_label_stays_text),
        cmocka_unit_test(a_wide_table_is_folded_and_stays_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
