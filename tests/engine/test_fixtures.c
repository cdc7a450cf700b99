/*
 * Files that an earlier release wrote, which every later one must open. Never change those in
 * fixtures/: for a new format, run this program as `write DIRECTORY` and add that directory.
 * Also runs under the sanitizers.
 */
#include "tests/engine/support/snapshot.h"

#include <unistd.h>

static const char *const formats[] = {"format-1", "compressed-journal"};

static hail_db *open_fixture(const char *format, const char *name, bool read_only)
{
    char source[4096];
    snprintf(source, sizeof source, "%s/tests/engine/fixtures/%s/.", SOURCE_DIRECTORY, format);
    struct failure why;
    struct subprocess copy = {.arguments =
                                  ARGUMENTS("cp", "-R", "--no-preserve=mode", source, format)};
    assert_succeeds(subprocess_run(&copy, &why));

    char path[64];
    snprintf(path, sizeof path, "%s/%s", format, name);
    hail_options options = tiny_options(NULL);
    options.create = false;
    options.read_only = read_only;
    return must_open(path, &options);
}

static void a_closed_database_opens(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        hail_db *db = open_fixture(formats[i], "closed.db", true);
        assert_int_equal(must_count_rows(db), SNAPSHOT_ROWS);
        assert_true(must_be_sound(db).free_blocks > 0);
        must_close(db);
    }
}

static void a_crashed_database_recovers_and_goes_on(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        hail_db *db = open_fixture(formats[i], "crashed.db", false);
        hail_recovery_report recovery = hail_last_recovery(db);
        assert_true(recovery.generations_read > 1 && recovery.blocks_restored > 0 &&
                    recovery.updates_redone > recovery.transactions_redone);
        assert_int_equal(must_count_rows(db), SNAPSHOT_ROWS);
        put_rows(db, SNAPSHOT_ROWS, 2 * SNAPSHOT_ROWS);
        assert_int_equal(must_count_rows(db), 2 * SNAPSHOT_ROWS);
        must_close(db);
    }
}

/*
 * Release 1.0.0 wrote these, with blocks of 1 KiB, from the records below in their order:
 *
 *     tall.db      118 of them, closed, and then at the greatest depth
 *     bricked.db   146 with a reorg after every tenth, then a crash that it could not recover from
 *     backup.db    a backup of original.db after 10; its kept journal has 20, in two sessions
 */
static void unpack_release(void)
{
    struct failure why;
    struct subprocess unpack = {
        .arguments =
            ARGUMENTS("tar", "-xzf",
                      SOURCE_DIRECTORY "/tests/engine/fixtures/release-1.0.0/databases.tar.gz")};
    assert_succeeds(subprocess_run(&unpack, &why));
}

struct largest {
    uint8_t key[HAIL_MAX_KEY_BYTES(HAIL_MIN_BLOCK_BYTES)];
    uint8_t value[HAIL_MAX_VALUE_BYTES(HAIL_MIN_BLOCK_BYTES)];
};

static struct largest falling_record(size_t number)
{
    struct largest record = {.key = {0, 0, (uint8_t)(255 - number)}};
    for (size_t i = 3; i < sizeof record.key; i++)
        record.key[i] = (uint8_t)(number * (i + 1));
    for (size_t i = 0; i < sizeof record.value; i++)
        record.value[i] = (uint8_t)(number + i);
    return record;
}

/* The database must hold `count` of the records, and take those up to `end`. Returns its depth. */
static uint32_t check_and_go_on(const char *path, size_t count, size_t end)
{
    hail_options options = tiny_options(NULL);
    options.create = false;
    hail_db *db = must_open(path, &options);
    assert_int_equal(must_be_sound(db).keys, count);
    for (size_t number = 0; number < end; number++) {
        struct largest record = falling_record(number);
        hail_bytes key = {record.key, sizeof record.key},
                   value = {record.value, sizeof record.value};
        if (number >= count)
            assert_ok(db, hail_put(db, key, value));
        assert_ok(db, hail_get(db, key, &value));
        assert_int_equal(compare_bytes(value, (hail_bytes){record.value, sizeof record.value}), 0);
    }
    uint32_t depth = must_be_sound(db).depth;
    must_close(db);
    return depth;
}

static void trees_that_grew_too_tall_are_mended(void **state)
{
    (void)state;
    unpack_release();
    assert_int_equal(check_and_go_on("tall.db", 118, 118), HAIL_MAX_DEPTH);
    assert_in_range(check_and_go_on("tall.db", 118, 256), 1, 12);
    assert_in_range(check_and_go_on("bricked.db", 146, 256), 1, 9);
}

static void an_old_backup_opens_and_rolls_forward(void **state)
{
    (void)state;
    unpack_release();
    hail_error error;
    assert_code(hail_roll_forward("backup.db", "original.db", &(hail_recovery_limit){.time_ns = 1},
                                  NULL, NULL, &error),
                HAIL_EINVAL);
    assert_contains(error.message, "as of 2026-");
    check_and_go_on("backup.db", 10, 10);
    assert_code(hail_roll_forward("backup.db", "original.db", NULL, NULL, NULL, NULL), HAIL_OK);
    check_and_go_on("backup.db", 20, 30);
}

enum {
    LARGE_VALUES = 6
};

/* Number n has the key "n" and 700 * n + 300 bytes, which count up from n. */
static hail_bytes large_value(size_t number, uint8_t *buffer)
{
    for (size_t i = 0; i < 700 * number + 300; i++)
        buffer[i] = (uint8_t)(number + i % 253);
    return (hail_bytes){buffer, 700 * number + 300};
}

static void large_values_open_closed_and_crashed(void **state)
{
    (void)state;
    for (int crashed = 0; crashed < 2; crashed++) {
        hail_db *db = open_fixture("large-values", crashed ? "crashed.db" : "closed.db", !crashed);
        assert_int_equal(hail_last_recovery(db).updates_redone > 0, crashed);
        assert_int_equal(must_be_sound(db).large_values, LARGE_VALUES);
        for (size_t number = 0; number < LARGE_VALUES; number++) {
            uint8_t buffer[4096];
            hail_bytes value;
            assert_ok(db, hail_get(db, (hail_bytes){&"0123456789"[number], 1}, &value));
            assert_int_equal(compare_bytes(value, large_value(number, buffer)), 0);
        }
        must_close(db);
    }
}

/* Before an epoch the keys get each other's values, and after it their own. */
static hail_db *open_and_put_large_values(const char *path)
{
    hail_options options = tiny_options(NULL);
    options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    hail_db *db = must_open(path, &options);
    for (size_t shift = 2; shift-- > 0;) {
        assert_ok(db, hail_epoch(db));
        for (size_t number = 0; number < LARGE_VALUES; number++) {
            uint8_t buffer[4096];
            assert_ok(db, hail_put(db, (hail_bytes){&"0123456789"[number], 1},
                                   large_value((number + shift) % LARGE_VALUES, buffer)));
        }
    }
    assert_ok(db, hail_sync(db));
    return db;
}

static void write_fixtures(void *directory, int index)
{
    (void)index;
    assert_int_equal(chdir(directory), 0);
    must_close(open_and_put_large_values("closed.db"));
    (void)open_and_put_large_values("crashed.db");
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "write") == 0) {
        run_children(1, write_fixtures, argv[2]);
        return EXIT_SUCCESS;
    }
    const struct CMUnitTest tests[] = {
        scratch_test(a_closed_database_opens),
        scratch_test(a_crashed_database_recovers_and_goes_on),
        scratch_test(large_values_open_closed_and_crashed),
        scratch_test(trees_that_grew_too_tall_are_mended),
        scratch_test(an_old_backup_opens_and_rolls_forward),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
