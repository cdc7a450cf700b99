/* Each warning is raised by its own cause, and by no other. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tools/program/machine/warnings.h"
#include "workloads/support/json.h"
#include "workloads/support/text.h"

#include <stdlib.h>

/* Apostrophes stand for quotes. */
static json_t *parse(const char *text)
{
    char *copy = text_copy(text);
    for (char *c = strchr(copy, '\''); c; c = strchr(c, '\''))
        *c = '"';
    json_t *value = json_loads(copy, 0, NULL);
    assert_non_null(value);
    free(copy);
    return value;
}

/* `change` is laid over a run that deserves no warning. */
static void expect(const char *change, const char *expected_codes)
{
    json_t *run = parse("{'elapsed_s': 58, 'close_s': 2, 'database_bytes': 1e9,"
                        " 'settings': {'workers': 4}, 'fs': {'type': 'xfs', 'block_device': "
                        " {'name': 'sda', 'rotational': false, 'loop': false}},"
                        " 'counters': {'journal_syncs': 1000, 'journal_sync_ns': 3e8},"
                        " 'system': {'duration_s': 60, 'own_cpu_s': 58, 'own_read_bytes': 5e9,"
                        " 'usable_cpus': 2, 'usable_memory_bytes': 4e9, 'other_cpu_percent': 1}}");
    json_t *changes = parse(change);
    json_object_update_recursive(run, changes);
    json_t *warnings = warnings_for_run(run);
    struct text_list codes = {0};
    for (size_t i = 0; i < json_array_size(warnings); i++)
        text_list_add(&codes, json_get_text(json_array_get(warnings, i), "code"));
    char *joined = text_list_join(&codes, " ");
    assert_string_equal(joined, expected_codes);
    free(joined);
    text_list_free(&codes);
    json_decref(warnings);
    json_decref(changes);
    json_decref(run);
}

static void warns_about_the_run(void **state)
{
    (void)state;
    expect("{}", "");
    expect("{'system': {'own_read_bytes': 4096}}", "cached");
    expect("{'system': {'own_read_bytes': 0}, 'memory': {'limit_bytes': 1e8}}", "");
    expect("{'system': {'own_read_bytes': 0}, 'database_bytes': null}", "");
    expect("{'system': {'own_cpu_s': 115}}", "cpu-bound");
    expect("{'settings': {'workers': 1}}", "cpu-bound");
    expect("{'elapsed_s': 1}", "too-short");
    expect("{'elapsed_s': 1, 'close_s': 9}", "");
    expect("{'system': {'other_cpu_percent': 40}}", "busy");
    expect("{'system': {'stolen_cpu_percent': 20}}", "busy");
    expect("{'counters': {'journal_sync_ns': 2e6}}", "fast-syncs");
    expect("{'fs': {'block_device': {'rotational': true, 'model': 'Spinner'}}}", "fast-syncs");
    expect("{'fs': {'block_device': {'rotational': true}}}", "");
}

static void warns_about_the_target(void **state)
{
    (void)state;
    expect("{'fs': {'type': 'tmpfs'}}", "in-memory");
    expect("{'journal_fs': {'type': 'ramfs'}}", "in-memory");
    expect("{'fs': {'type': 'overlay'}}", "overlay");
    expect("{'fs': {'block_device': {'loop': true, 'loop_direct_io': true}}}", "loop");
    expect("{'fs': {'block_device': {'loop': true}}}", "loop cached-twice");
    expect("{'fs': {'emulated': {'iops': 200}}}", "emulated");
    expect("{'fs': {'lab': {}}, 'journal_fs': {'lab': {}}}", "same-disk");
    expect("{'journal_fs': {'block_device': {'name': 'sdb'}}}", "");
}

static void a_failed_run_has_nothing_to_judge(void **state)
{
    (void)state;
    json_t *run = json_object(), *warnings = warnings_for_run(run);
    assert_int_equal(json_array_size(warnings), 0);
    json_decref(warnings);
    json_decref(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warns_about_the_run),
        cmocka_unit_test(warns_about_the_target),
        cmocka_unit_test(a_failed_run_has_nothing_to_judge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
