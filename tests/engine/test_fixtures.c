/*
 * Files that an earlier release wrote, which every later one must open. Never change those in
 * fixtures/: for a new format, run this program as `write DIRECTORY` and add that directory.
 * Also runs under the sanitizers.
 */
#include "tests/engine/support/snapshot.h"

#include <unistd.h>

static const char *const formats[] = {"format-1"};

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
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        hail_db *db = open_fixture(formats[i], "closed.db", true);
        assert_int_equal(must_count_rows(db), SNAPSHOT_ROWS);
        assert_true(must_be_sound(db).free_blocks > 0);
        must_close(db);
    }
}

static void a_crashed_database_recovers_and_goes_on(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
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

static void write_fixtures(void *directory, int index)
{
    (void)index;
    assert_int_equal(chdir(directory), 0);
    must_close(open_and_fill("closed.db", NULL));
    (void)open_and_fill("crashed.db", NULL);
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
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
