/* The engines' options: their defaults, where they apply, and what is refused. */
#include "tests/support/testing.h"
#include "workloads/stores/hailstone_store.h"
#include "workloads/stores/settings.h"
#include "workloads/workload.h"

#include <stdlib.h>

static void test_the_defaults_are_the_engines_own(void **state)
{
    (void)state;
    struct store_settings settings = store_default_settings("hailstone");
    hail_options ours = hailstone_options(&settings);
    hail_options engines = hail_default_options();
    assert_int_equal(ours.journal, HAIL_JOURNAL_BEFORE);
    assert_int_equal(ours.block_bytes, engines.block_bytes);
    assert_int_equal(ours.pool_bytes, engines.pool_bytes);
    assert_int_equal(ours.journal_buffer_bytes, engines.journal_buffer_bytes);
    assert_int_equal(ours.journal_switch_bytes, engines.journal_switch_bytes);
    assert_int_equal(ours.journal_zeroing, engines.journal_zeroing);
    assert_int_equal(ours.epoch_journal_bytes, engines.epoch_journal_bytes);
    assert_int_equal(ours.epoch_interval_ms, engines.epoch_interval_ms);
    assert_int_equal(ours.epoch_sorted, engines.epoch_sorted);
    assert_int_equal(ours.epoch_spread, engines.epoch_spread);
    assert_int_equal(ours.background_delay_ms, engines.background_delay_ms);
    assert_int_equal(ours.background_max_blocks, engines.background_max_blocks);
    assert_int_equal(ours.flush_interval_ms, 200);
    assert_contains(store_guarantee(&settings).text, "200 ms");
}

static void test_a_row_alone_sets_a_field_of_the_engine(void **state)
{
    (void)state;
    static const char *const given[][2] = {
        {"journal-switch", "3M"},        {"journal-zeroing", "off"},  {"epoch-order", "unsorted"},
        {"background-writer", "on"},     {"background-delay", "1.5"}, {"background-pages", "7"},
        {"background-multiplier", "0.5"}};
    struct failure why;
    struct store_settings settings = store_default_settings("hailstone");
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const struct setting *row = setting_find(store_settings_table(), given[i][0]);
        assert_succeeds(setting_parse(row, given[i][1], &settings, &why));
        g_autofree char *shown = setting_format(row, &settings);
        assert_string_equal(shown, given[i][1]);
    }
    hail_options options = hailstone_options(&settings);
    assert_int_equal(options.journal_switch_bytes, 3 * MIB);
    assert_true(!options.journal_zeroing && !options.epoch_sorted && options.epoch_spread);
    assert_int_equal(options.background_delay_ms, 1500);
    assert_int_equal(options.background_max_blocks, 7);
    assert_true(options.background_multiplier == 0.5);
}

static void test_the_lists_name_what_they_hold(void **state)
{
    (void)state;
    for (size_t i = 0; store_engines[i]; i++)
        assert_string_equal(store_engines[i]->name, store_engine_names[i]);
    for (size_t i = 0; workloads[i]; i++)
        assert_string_equal(workloads[i]->name, workload_names[i]);
}

static bool applies(const char *name, const struct store_settings *settings)
{
    return setting_applies(setting_find(store_settings_table(), name), settings);
}

static void test_an_option_applies_only_where_it_changes_something(void **state)
{
    (void)state;
    struct store_settings lmdb = store_default_settings("lmdb");
    assert_true(applies("batch", &lmdb) && applies("commit", &lmdb));
    assert_false(applies("sync-io", &lmdb) || applies("buffers", &lmdb));

    struct store_settings ours = store_default_settings("hailstone");
    assert_true(applies("sync_io", &ours));
    assert_false(applies("batch", &ours) || applies("background-pages", &ours));
    ours.journal = STORE_JOURNAL_OFF;
    hailstone_settings(&ours)->background_writer = true;
    assert_true(applies("background-pages", &ours) && !applies("sync-io", &ours));
}

static void test_only_a_mode_that_recovers_by_itself_is_crash_safe(void **state)
{
    (void)state;
    struct store_settings settings = store_default_settings("lmdb");
    assert_false(store_guarantee(&settings).crash_safe);
    settings.commit = STORE_COMMIT_SYNC;
    assert_true(store_guarantee(&settings).crash_safe);
    settings = store_default_settings("hailstone");
    assert_true(store_guarantee(&settings).crash_safe);
    settings.journal = STORE_JOURNAL_NOBEFORE;
    assert_false(store_guarantee(&settings).crash_safe);
}

static void assert_refused(const struct store_config *config, const char *reason)
{
    char why[STORE_ERROR_MAX];
    assert_false(store_check(config, why));
    assert_contains(why, reason);
}

static void test_a_refusal_names_its_cause(void **state)
{
    (void)state;
    struct store_config config = {.settings = store_default_settings("lmdb"),
                                  .journal_directory = "elsewhere"};
    assert_refused(&config, "--journal-fs");

    config = (struct store_config){.settings = store_default_settings("hailstone")};
    config.settings.block_size_bytes = 5000;
    assert_refused(&config, "--block-size");
    config.settings.journal = STORE_JOURNAL_OFF;
    config.settings.commit = STORE_COMMIT_SYNC;
    assert_refused(&config, "--commit sync");

    config = (struct store_config){.settings = store_default_settings("gtm"), .directory = "$x"};
    if (store_version(store_engine(&config.settings)))
        assert_refused(&config, "'$'");
    assert_int_equal(setenv("gtm_dist", SOURCE_DIRECTORY, 1), 0);
    assert_refused(&config, "install fis-gtm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_defaults_are_the_engines_own),
        cmocka_unit_test(test_a_row_alone_sets_a_field_of_the_engine),
        cmocka_unit_test(test_the_lists_name_what_they_hold),
        cmocka_unit_test(test_an_option_applies_only_where_it_changes_something),
        cmocka_unit_test(test_only_a_mode_that_recovers_by_itself_is_crash_safe),
        cmocka_unit_test(test_a_refusal_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
