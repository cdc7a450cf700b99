/* What the evidence and the cuts make of a run's safety. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/results/cases.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/json.h"

#include <glib.h>

#define PROMISE "A power cut loses nothing."
#define WRITE_BACK "'fs': {'disks': [{'write_cache': 'write back', 'fua': true}]}"
#define SYNCS "'counters': {'journal_syncs': 500}"
#define NO_FLUSHES "'system': {'device_flushes': 2}"
#define NOBARRIER "'fs': {'mount_options': 'rw,nobarrier'}"

static json_t *results;

/* A run whose engine promises everything. `facts` are members in JSON, with ' for ". */
static json_t *run_with(const char *facts)
{
    json_t *run = made_up_run(results, "ext4", 10, 1);
    json_set_bool(run, "crash_safe", true);
    json_set_text(run, "crash_loses", "nothing");
    json_set_text(run, "durability", PROMISE);
    g_autofree char *text = g_strdelimit(g_strdup_printf("{%s}", facts), "'", '"');
    assert_int_equal(json_object_update_new(run, json_loads(text, 0, NULL)), 0);
    return run;
}

static void expect(const json_t *run, const char *verdict, const char *reason)
{
    bool sound = g_str_equal(verdict, "untested") || g_str_equal(verdict, "survived");
    assert_string_equal(field_text(run, "safety.verdict"), verdict);
    assert_contains(field_text(run, "safety.reason"), reason);
    assert_true(json_is_integer(field(run, "safety.cuts")));
    assert_int_equal(field_is_true(run, "crash_safe"), sound);
    assert_int_equal(field_is(run, "durability", PROMISE), sound);
    assert_int_equal(g_str_equal(run_crash_loses(run), "nothing"), sound);
}

static void the_evidence_decides_between_at_risk_and_untested(void **state)
{
    (void)state;
    static const char *const risky[][2] = {
        {NOBARRIER, "nobarrier"},
        {"'journal_fs': {'mount_options': 'rw,barrier=0'}", "barrier=0"},
        {"'filesystems': [{}, {'type': 'tmpfs'}]", "memory"},
        {"'fs': {'block_device': {'name': 'zram0'}}", "memory"},
        {"'fs': {'disks': [{'image_in_memory': true}]}", "memory"},
        {"'fs': {'mount_options': 'rw,fsync=volatile'}", "ignores syncs"},
        {"'fs': {'skips_flushes': true}", "no flush"},
        {WRITE_BACK "," SYNCS "," NO_FLUSHES, "no flush"},
        {"'crash_safe': false, 'durability': 'No journal.'", "No journal."},
    };
    static const char *const innocent[] = {
        "'fs': {'mount_options': 'rw,barrier=1,data=writeback,subvol=/nobarrier'}",
        "'fs': {'lab': {}, 'disks': [{'image_in_memory': true}]}",
        WRITE_BACK "," SYNCS,
        WRITE_BACK "," SYNCS ", 'system': {'device_flushes': 250}",
        WRITE_BACK "," SYNCS "," NO_FLUSHES ", 'settings': {'sync_io': true}",
        WRITE_BACK "," NO_FLUSHES ", 'counters': {'journal_syncs': 3}",
        "'fs': {'disks': [{'write_cache': 'write through'}]}," SYNCS "," NO_FLUSHES,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(risky); i++) {
        json_t *run = run_with(risky[i][0]);
        safety_judge(run);
        safety_judge(run);
        expect(run, "at-risk", risky[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(innocent); i++) {
        json_t *run = run_with(innocent[i]);
        safety_judge(run);
        expect(run, "untested", "not cut");
    }
}

static json_t *cut(const char *facts, const char *cache, uint64_t corrupting, uint64_t losing)
{
    json_t *run = run_with(facts);
    json_auto_t *failures = json_pack("[{siss}]", "seed", 7, "what", "3 commits are gone");
    safety_record_cuts(run, &(struct cut_outcome){20, corrupting, losing, cache, 3, 0.1,
                                                  corrupting + losing ? failures : NULL});
    safety_judge(run);
    assert_int_equal(safety_of(run).cuts, 20);
    assert_int_equal(safety_of(run).failed_cuts, corrupting + losing);
    return run;
}

static void cuts_decide_but_luck_clears_nobody(void **state)
{
    (void)state;
    expect(cut("", "volatile", 0, 0), "survived", "In 20 power cuts");
    expect(cut("", "volatile", 0, 4), "loses-commits", "seed 7: 3 commits are gone");
    expect(cut(NOBARRIER, "volatile", 1, 4), "corrupts", "damaged and 4 lost");
    expect(cut(NOBARRIER, "protected", 0, 0), "survived", "only for a drive whose cache");
    expect(cut(NOBARRIER, "volatile", 0, 0), "at-risk", "luck");
    expect(cut("", "lying", 0, 0), "at-risk", "luck");
    expect(cut("'crash_safe': false, 'durability': 'No journal.'", "protected", 0, 0), "at-risk",
           "No journal.");
}

static void the_worst_run_speaks_for_its_case(void **state)
{
    (void)state;
    run_with("");
    cut("", "volatile", 0, 1);
    cut("", "volatile", 0, 0);
    g_autoptr(GPtrArray) workloads = cases_by_workload(results);
    const struct cases *cases = workloads->pdata[0];
    assert_int_equal(cases->count, 1);
    assert_int_equal(cases->items->safety.verdict, SAFETY_LOSES_COMMITS);
    assert_false(case_is_acceptable(cases->items));
}

static void a_result_without_safety_is_judged_when_it_is_read(void **state)
{
    (void)state;
    struct failure why;
    json_t *run = run_with(NOBARRIER);
    assert_succeeds(results_save(results, ".", &why));
    json_auto_t *loaded = results_load(".", &why);
    expect(json_array_get(field(loaded, "runs"), 0), "at-risk", "nobarrier");

    made_up_set(run, "safety", "{\"verdict\": \"fine\"}");
    assert_succeeds(results_save(results, ".", &why));
    assert_null(results_load(".", &why));
    assert_contains(why.text, "\"verdict\" must be survived");
}

static int begin(void **state)
{
    results = made_up_results();
    return scratch_setup(state);
}

static int end(void **state)
{
    json_decref(results);
    return scratch_teardown(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_evidence_decides_between_at_risk_and_untested, begin,
                                        end),
        cmocka_unit_test_setup_teardown(cuts_decide_but_luck_clears_nobody, begin, end),
        cmocka_unit_test_setup_teardown(the_worst_run_speaks_for_its_case, begin, end),
        cmocka_unit_test_setup_teardown(a_result_without_safety_is_judged_when_it_is_read, begin,
                                        end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
