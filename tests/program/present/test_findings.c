/* Pairing, safety and effects, as a reader meets them. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/present/comparison.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/summary.h"
#include "tools/program/results/effects.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <math.h>

/* The machine slows down by a quarter with each round, and each run has a little noise. */
static json_t *run_in_round(json_t *results, const char *fs, int round, double elapsed_s)
{
    double noise = 1 + 0.004 * sin(1.7 * pow((double)json_array_size(field(results, "runs")), 2));
    json_t *run = made_up_run(results, fs, 1000, elapsed_s * pow(1.25, round) * noise);
    json_set_count(run, "repeat", (uint64_t)round + 1);
    json_set_bool(run, "crash_safe", true);
    json_set_text(run, "crash_loses", "nothing");
    return run;
}

static json_t *sweep_of(int rounds, double xfs_s)
{
    json_t *results = made_up_results();
    for (int round = 0; round < rounds; round++) {
        run_in_round(results, "ext4", round, 1);
        run_in_round(results, "xfs", round, xfs_s);
    }
    return results;
}

static void expect(const json_t *results, const char *part)
{
    g_autofree char *tables = made_up_tables(results, TABLE_MARKDOWN);
    assert_contains(tables, part);
}

static void rounds_cancel_drift_within_a_sweep_but_not_between_two(void **state)
{
    (void)state;
    json_auto_t *different = sweep_of(6, 1.1), *alike = sweep_of(6, 1);
    expect(different, "ext4 is faster: 1.10×");
    expect(alike, "are equal within 5%");
    made_up_set(alike, "plan", "{\"finished\": true, \"margin_percent\": 0.1}");
    expect(alike, "it is unsettled between");

    size_t index;
    json_t *run;
    json_array_foreach (field(different, "runs"), index, run)
        json_set_text(run, "source", field_text(run, "fs.type"));
    expect(different, "it is unsettled between ext4 and xfs");
}

static void the_rounds_choose_the_leader_where_medians_would_mislead(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    for (int round = 0; round < 12; round++) {
        if (round < 4) /* and then it was dropped */
            run_in_round(results, "ext4", round, 1.2);
        run_in_round(results, "xfs", round, 1);
    }
    expect(results, "xfs is faster: 1.20×");
}

static void turns_settle_a_single_round(void **state)
{
    (void)state;
    json_auto_t *results = sweep_of(1, 1.15);
    expect(results, "rests on single runs");
    for (size_t item = 0; item < 2; item++)
        for (int turn = 0; turn < 40; turn++)
            json_array_append_new(
                json_child_array(json_array_get(field(results, "runs"), item), "turns"),
                json_real((2 + sin(turn)) * (item ? 1 : 1.15) *
                          (1 + 0.02 * sin(turn * turn + (double)item))));
    expect(results, "ext4 is faster: 1.1");
}

static void repeats_stop_once_every_verdict_is_settled(void **state)
{
    (void)state;
    json_auto_t *early = sweep_of(2, 2), *different = sweep_of(5, 1.1), *alike = sweep_of(8, 1);
    assert_false(results_settled(early, 0.05));
    assert_true(results_settled(different, 0.05));
    assert_true(results_settled(alike, 0.05));
    assert_false(results_settled(alike, 0.002));
}

static json_t *with_a_reckless_case(void)
{
    json_t *results = sweep_of(5, 1.5);
    for (int round = 0; round < 5; round++)
        json_set_text(field(run_in_round(results, "fast", round, 0.5), "fs"), "mount_options",
                      "nobarrier");
    return results;
}

static void a_case_at_risk_is_listed_below_with_its_price(void **state)
{
    (void)state;
    json_auto_t *results = with_a_reckless_case();
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    g_autofree char *choice = finding_choice(workloads->pdata[0]);
    assert_contains(choice, "ext4 is faster: 1.50×");
    assert_null(strstr(choice, "fast is"));
    expect(results, "| slower | untested | nothing |\n| fast | – |");
    expect(results, "fast was 2.0");
    expect(results, "as fast as ext4, but a power cut can lose whatever");

    struct failure why;
    assert_succeeds(summary_write(results, workloads, ".", &why));
    g_autofree char *csv = file_read("summary.csv", NULL, &why);
    assert_true(
        g_regex_match_simple(",collatz,ext4,.*,1,fastest,.*,faster,5,,untested,", csv, 0, 0));
    assert_true(g_regex_match_simple(",collatz,fast,.*,faster,.*,unsafe,,,at-risk,", csv, 0, 0));
}

static void where_nothing_is_safe_nothing_wins(void **state)
{
    (void)state;
    json_auto_t *safe = sweep_of(5, 2), *results = sweep_of(5, 2);
    size_t index;
    json_t *run;
    json_array_foreach (field(results, "runs"), index, run)
        json_set_bool(run, "crash_safe", false);
    expect(results, "At 1:1k, no case can be recommended");
    expect(results, "Safety aside, ext4 is faster: 2.00×");

    struct failure why;
    g_autoptr(GPtrArray) workloads = cases_by_workload(results), before = cases_by_workload(safe);
    assert_succeeds(summary_write(results, workloads, ".", &why));
    g_autofree char *csv = file_read("summary.csv", NULL, &why);
    assert_null(strstr(csv, "fastest"));

    json_auto_t *comparison = comparison_new(&(struct compared){"a", safe, before},
                                             &(struct compared){"b", results, workloads}, NAN);
    const json_t *row = json_array_get(field(comparison, "cases"), 0);
    assert_string_equal(field_text(row, "outcome"), "unsafe");
    assert_string_equal(field_text(row, "safety.a"), "untested");
    assert_string_equal(field_text(row, "safety.b"), "at-risk");
}

static void the_table_of_cuts_shows_what_a_survivor_lost(void **state)
{
    (void)state;
    json_auto_t *results = sweep_of(1, 0.5);
    json_t *runs = field(results, "runs");
    safety_record_cuts(json_array_get(runs, 0),
                       &(struct cut_outcome){20, 0, 0, "volatile", 31, 0.18, NULL});
    safety_record_cuts(json_array_get(runs, 1),
                       &(struct cut_outcome){20, 2, 3, "volatile", 5, 0.1, NULL});
    expect(results, "| ext4 | survived | 20 | 0 | 31 commits (180 ms) |");
    expect(results, "| xfs | corrupts | 20 | 5 | the database |");
    expect(results, "At 1:1k, ext4 took");
    safety_record_cuts(json_array_get(runs, 1),
                       &(struct cut_outcome){20, 2, 0, "volatile", 0, 0, NULL});
    expect(results, "| xfs | corrupts | 20 | 2 | no commit, after a repair by hand |");
    expect(results,
           "20 power cuts are evidence, not proof: a fault that strikes less than one cut in 7");
}

/* sync_io is worth 12% on xfs alone, full block writes cost 20% everywhere, and `ways` is idle. */
static json_t *factorial_sweep(int ways)
{
    json_t *results = made_up_results();
    for (int round = 0; round < 6; round++)
        for (int item = 0; item < 8 * ways; item++) {
            bool xfs = item & 1, sync_io = item & 2, full = item & 4;
            json_t *run = run_in_round(results, xfs ? "xfs" : "ext4", round,
                                       (xfs && sync_io ? 1 / 1.12 : 1) / (full ? 0.8 : 1));
            json_object_set_new(run, "settings",
                                json_pack("{sbsbsi}", "sync_io", sync_io, "full_block_writes", full,
                                          "workers", 1 + item / 8));
        }
    return results;
}

static void each_factor_has_an_effect_and_clear_interactions_are_split(void **state)
{
    (void)state;
    json_auto_t *results = factorial_sweep(2);
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    const struct cases *cases = workloads->pdata[0];
    json_auto_t *effects = effects_of(cases, cases->headline, cases_main_metric(cases));
    g_autofree char *all = json_dumps(effects, 0);
    assert_int_equal(json_array_size(effects), 4);
    assert_contains(all, "\"sync_io on, against off: none on ext4, +12% on xfs\"");
    assert_contains(all, "\"xfs, against ext4: none with sync_io=off, +12% with sync_io=on\"");
    assert_contains(all, "\"full_block_writes on, against off: −20%\"");
    assert_contains(all, "\"workers 2, against 1: none\"");
    expect(results, "| sync_io | off to on | 1.06× (");
}

static void plain_text_fits_two_screens_however_many_cases_there_are(void **state)
{
    (void)state;
    for (int ways = 1; ways <= 25; ways *= 5) {
        json_auto_t *results = factorial_sweep(ways);
        g_autofree char *text = made_up_tables(results, TABLE_TEXT);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        assert_in_range(g_strv_length(lines), 20, 63);
        assert_contains(text, "At 1:1k, ");
        assert_contains(text, "+12% on xfs");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_cancel_drift_within_a_sweep_but_not_between_two),
        cmocka_unit_test(the_rounds_choose_the_leader_where_medians_would_mislead),
        cmocka_unit_test(turns_settle_a_single_round),
        cmocka_unit_test(repeats_stop_once_every_verdict_is_settled),
        scratch_test(a_case_at_risk_is_listed_below_with_its_price),
        scratch_test(where_nothing_is_safe_nothing_wins),
        cmocka_unit_test(the_table_of_cuts_shows_what_a_survivor_lost),
        cmocka_unit_test(each_factor_has_an_effect_and_clear_interactions_are_split),
        cmocka_unit_test(plain_text_fits_two_screens_however_many_cases_there_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
