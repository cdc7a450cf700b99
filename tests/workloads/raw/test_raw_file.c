/* Records and raw files: the data is noise, and a wrong byte never passes.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/raw/raw_file.h"

#include <fcntl.h>
#include <unistd.h>

static void any_changed_byte_fails_the_check(void **state)
{
    (void)state;
    static const size_t sizes[] = {16, 100, 512, 8191, 8192};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct records records = records_new(sizes[i], 1, 0);
        record_make(&records, 7, 1);
        assert_true(record_matches(&records, 7, 1));
        for (size_t byte = 0; byte < sizes[i]; byte++) {
            records.buffer[byte] ^= 0x10;
            assert_false(record_matches(&records, 7, 1));
            records.buffer[byte] ^= 0x10;
        }
        records_free(&records);
    }
}

static void a_record_belongs_to_one_place_version_file_and_seed(void **state)
{
    (void)state;
    struct records records = records_new(512, 1, 0);
    struct records others[] = {records_new(512, 1, 1), records_new(512, 2, 0)};
    record_make(&records, 7, 1);
    assert_false(record_matches(&records, 8, 1));
    assert_false(record_matches(&records, 7, 2));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        memcpy(others[i].buffer, records.buffer, 512);
        assert_false(record_matches(&others[i], 7, 1));
        records_free(&others[i]);
    }
    records_free(&records);
}

static struct raw_file written_file(uint64_t records)
{
    struct failure why;
    struct raw_file file = raw_file_new(".", "data", 0, 4096, 1);
    assert_succeeds(raw_file_open(&file, O_CREAT | O_EXCL, &why));
    for (uint64_t record = 0; record < records; record++)
        assert_succeeds(raw_file_write(&file, record, RAW_FIRST_VERSION, &why));
    return file;
}

static void damage_holes_and_truncation_are_named(void **state)
{
    (void)state;
    struct failure why;
    struct raw_file file = written_file(100);
    assert_succeeds(raw_file_check_sample(&file, 100, NULL, &why));

    assert_int_equal(pwrite(file.descriptor, "damage", 6, 99 * 4096 + 1000), 6);
    assert_false(raw_file_check_sample(&file, 100, NULL, &why));
    assert_contains(why.text, "./data-0 does not hold what was written at byte 405504");

    assert_false(raw_file_read(&file, 100, RAW_FIRST_VERSION, &why));
    assert_contains(why.text, "ends before byte 409600");

    assert_int_equal(ftruncate(file.descriptor, 1 << 20), 0);
    assert_false(raw_file_read(&file, 100, RAW_FIRST_VERSION, &why));
    assert_contains(why.text, "does not hold what was written");
    raw_file_free(&file);
}

static void a_symlink_is_not_followed(void **state)
{
    (void)state;
    struct failure why;
    struct raw_file file = raw_file_new(".", "data", 0, 4096, 1);
    assert_int_equal(symlink("elsewhere", "data-0"), 0);
    assert_false(raw_file_open(&file, O_CREAT, &why));
    assert_int_equal(access("elsewhere", F_OK), -1);
    raw_file_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_changed_byte_fails_the_check),
        cmocka_unit_test(a_record_belongs_to_one_place_version_file_and_seed),
        scratch_test(damage_holes_and_truncation_are_named),
        scratch_test(a_symlink_is_not_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
