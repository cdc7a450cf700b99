/* Each warning is raised by its own cause, and by no other. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tools/program/machine/warnings.h"
#include "workloads/support/json.h"
#include "workloads/support/text.h"

#include <stdlib.h>

/* Apostrophes stand for quotes. */
static json_t *parse(const char *text)
{
    char *copy = g_strdup(text);
    for (char *c = strchr(copy, '\''); c; c = strchr(c, '\''))
        *c = '"';
    json_t *value = json_loads(copy, 0, NULL);
    assert_non_null(value);
    free(copy);
    return value;
}

/* `change` is laid over a run that deserves no warning. Returns one field of each warning. */
static char *warned(const char *change, const char *field)
{
    json_auto_t *run = parse(
        "{'elapsed_s': 58, 'close_s': 2, 'database_bytes': 1e9, 'settings': {'workers': 4},"
        " 'fs': {'type': 'xfs', 'block_device': {'name': 'sda1'}, 'disks': [{'name': 'sda'}]},"
        " 'counters': {'journal_syncs': 1000, 'journal_sync_ns': 3e8},"
        " 'system': {'duration_s': 60, 'own_cpu_s': 58, 'own_read_bytes': 5e9,"
        " 'usable_cpus': 2, 'usable_memory_bytes': 4e9, 'other_cpu_percent': 1}}");
    json_auto_t *changes = parse(change);
    json_object_update_recursive(run, changes);
    json_auto_t *warnings = warnings_for_run(run);
    g_auto(GStrv) texts = strv_new();
    for (size_t i = 0; i < json_array_size(warnings); i++)
        strv_add(&texts, json_get_text(json_array_get(warnings, i), field));
    return g_strjoinv(" ", texts);
}

static void expect(const char *change, const char *expected_codes)
{
    g_autofree char *codes = warned(change, "code");
    assert_string_equal(codes, expected_codes);
}

static void expect_words(const char *change, const char *words)
{
    g_autofree char *messages = warned(change, "message");
    assert_contains(messages, words);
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
    expect("{'system': {'other_cpu_percent': 40}, 'ranks_here': 2}", "");
    expect("{'system': {'own_cpu_s': 115}, 'time_split_s': {'cpu': 20}}", "");
    expect("{'time_split_s': {'cpu': 110}}", "cpu-bound");
}

#define READ_NOTHING "'system': {'own_read_bytes': 0}"

static void a_run_that_waits_for_storage_is_not_called_cached(void **state)
{
    (void)state;
    expect("{" READ_NOTHING ", 'time_split_s': {'cpu': 10, 'sync': 90}}", "");
    expect("{" READ_NOTHING ", 'time_split_s': {'cpu': 90, 'sync': 10}}", "cached");
    expect("{" READ_NOTHING ", 'time_split_s': {'cpu': 0.001, 'sync': 0.009}}", "cached");
    expect("{" READ_NOTHING ", 'settings': {'commit': 'sync'}}", "");
    expect("{" READ_NOTHING ", 'fs': {'outside_cache': true}}", "outside-cache");
    expect("{" READ_NOTHING ", 'fs': {'type': 'tmpfs'}}", "in-memory");
    expect_words("{" READ_NOTHING ", 'memory': {'limit_bytes': 2e9}}", "or the cap smaller");
}

#define SYNCS_OF_12_US "'counters': {'journal_sync_ns': 12e6}"
#define NO_VOLATILE_CACHE "'fs': {'disks': [{'write_cache': 'write through'}]}"

static void a_protected_drive_may_sync_fast(void **state)
{
    (void)state;
    expect("{" SYNCS_OF_12_US ", 'system': {'device_flushes': 3}}", "fast-syncs");
    expect("{" SYNCS_OF_12_US ", 'system': {'device_flushes': 1000}}", "");
    expect("{" SYNCS_OF_12_US ", " NO_VOLATILE_CACHE "}", "");
    expect("{'counters': {'journal_sync_ns': 1e6}, " NO_VOLATILE_CACHE "}", "fast-syncs");
    expect("{'counters': {'journal_sync_ns': 1e6, 'journal_write_ns': 11e6},"
           " 'settings': {'sync_io': true}, " NO_VOLATILE_CACHE "}",
           "");
    expect("{'counters': {'journal_sync_ns': 1e6}, 'fs': {'type': 'tmpfs'}}", "in-memory");
    expect("{'fs': {'disks': [{'rotational': true, 'model': 'Spinner'}]}}", "fast-syncs");
    expect("{'fs': {'disks': [{'rotational': true, 'model': 'QEMU HARDDISK'}]}}", "");
    expect("{'fs': {'disks': [{'rotational': true}]}}", "");
}

static void warns_about_the_target(void **state)
{
    (void)state;
    expect("{'fs': {'disks': [{'name': 'zram0'}]}}", "in-memory");
    expect_words("{'fs': {'type': 'tmpfs'}}", "The target is tmpfs");
    expect_words("{'journal_fs': {'type': 'ramfs'}}", "The journal's directory is tmpfs");
    expect_words("{'filesystems': [{}, {'type': 'tmpfs'}]}", "One of the targets is tmpfs");
    expect("{'fs': {'type': 'overlay'}}", "overlay");
    expect("{'fs': {'disks': [{'loop': true, 'loop_direct_io': true}]}}", "loop");
    expect("{'fs': {'disks': [{}, {'loop': true}]}}", "loop cached-twice");
    expect("{'fs': {'emulated': {'iops': 200}}}", "emulated");
    expect("{'fs': {'lab': {}}, 'journal_fs': {'lab': {}}}", "same-disk");
    expect("{'journal_fs': {'disks': [{'name': 'sdb'}]}}", "");
    expect("{'journal_fs': {'disks': [{'name': 'sdb'}, {'name': 'sda'}]}}", "same-disk");
    expect("{'journal_fs': {'disks': [{'name': 'x', 'backing_disks': ['sda']}]}}", "same-disk");
}

#define CAPPED_BY(mechanism) "'memory': {'limit_bytes': 1e8, 'mechanism': '" mechanism "'}"

static void version_2_caps_dirty_pages_too(void **state)
{
    (void)state;
    expect("{" CAPPED_BY("cgroup v2") "}", "");
    expect("{" CAPPED_BY("cgroup v1") ", 'fs': {'type': 'jfs'}}", "");
    expect("{" CAPPED_BY("cgroup v2") ", 'fs': {'type': 'jfs'}}", "cap-unequal");
    expect(
        "{" CAPPED_BY("systemd scope") ", 'fs': {'type': 'ext4', 'mount_options': 'data=journal'}}",
        "cap-unequal");
    expect("{" CAPPED_BY("cgroup v2") ", 'settings': {'dirty_bytes': 1e6}}", "dirty-scaled");
    expect("{" CAPPED_BY("cgroup v1") ", 'settings': {'dirty_bytes': 1e6}}", "");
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
        cmocka_unit_test(a_run_that_waits_for_storage_is_not_called_cached),
        cmocka_unit_test(a_protected_drive_may_sync_fast),
        cmocka_unit_test(version_2_caps_dirty_pages_too),
        cmocka_unit_test(warns_about_the_target),
        cmocka_unit_test(a_failed_run_has_nothing_to_judge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
