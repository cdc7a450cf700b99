/* The limits and errors that hailstone.h states. Also runs under the sanitizers. */
#include "engine/os/system_linux_region.h"
#include "tests/engine/support/harness.h"
#include "workloads/support/file.h"

#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = HAIL_MIN_BLOCK_BYTES
};

static const char filler[HAIL_MAX_VALUE_BYTES(BLOCK_BYTES) + 1];

static int open_database(void **state)
{
    if (scratch_setup(state) != 0)
        return -1;
    hail_options options = tiny_options(NULL);
    must_close(must_open("test.db", &options));
    return 0;
}

static hail_db *open_test_database(void)
{
    hail_options options = tiny_options(NULL);
    return must_open("test.db", &options);
}

#define database_test(test) cmocka_unit_test_setup_teardown(test, open_database, scratch_teardown)

static void keys_and_values_stop_at_their_limits(void **state)
{
    (void)state;
    hail_db *db = open_test_database();
    hail_bytes key = {filler, HAIL_MAX_KEY_BYTES(BLOCK_BYTES)}, long_key = {filler, key.size + 1};
    hail_bytes value = {filler, sizeof filler - 1};
    hail_bytes long_value = {filler, HAIL_MAX_LARGE_VALUE_BYTES + 1}; /* refused unread */
    hail_bytes nothing = {0}, got;
    for (int in_transaction = 0; in_transaction < 2; in_transaction++) {
        if (in_transaction)
            assert_ok(db, hail_begin(db, 0));
        assert_ok(db, hail_put(db, key, value));
        assert_code(hail_put(db, long_key, value), HAIL_ELIMIT);
        assert_code(hail_put(db, key, long_value), HAIL_ELIMIT);
        assert_code(hail_put(db, nothing, value), HAIL_ELIMIT);
        assert_code(hail_get(db, long_key, &got), HAIL_ELIMIT);
        assert_code(hail_delete(db, long_key), HAIL_ELIMIT);
        assert_ok(db, hail_put(db, key, nothing));
        assert_ok(db, hail_get(db, key, &got));
        assert_int_equal(got.size, 0);
    }
    must_close(db);
}

static void a_value_can_be_passed_to_the_next_call(void **state)
{
    (void)state;
    hail_db *db = open_test_database();
    hail_bytes value;
    must_put(db, "pointer", "target");
    assert_ok(db, hail_get(db, bytes_of("pointer"), &value));
    assert_ok(db, hail_put(db, value, value));
    assert_ok(db, hail_get(db, bytes_of("pointer"), &value));
    assert_ok(db, hail_get(db, value, &value));
    assert_int_equal(compare_bytes(value, bytes_of("target")), 0);
    must_close(db);
}

static void increments_are_decimal_and_never_wrap(void **state)
{
    (void)state;
    hail_db *db = open_test_database();
    hail_bytes key = bytes_of("n");
    int64_t sum = 0;
    assert_ok(db, hail_increment(db, key, INT64_MIN, &sum));
    assert_value(db, "n", "-9223372036854775808");
    assert_code(hail_increment(db, key, -1, &sum), HAIL_ELIMIT);
    assert_ok(db, hail_increment(db, key, INT64_MAX, &sum));
    assert_true(sum == -1);
    static const char *const others[] = {"", "-", "1x", " 1", "1.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        must_put(db, "n", others[i]);
        assert_code(hail_increment(db, key, 1, NULL), HAIL_EINVAL);
        assert_value(db, "n", others[i]);
    }
    must_close(db);
}

static void calls_out_of_turn_are_refused(void **state)
{
    (void)state;
    hail_db *db = open_test_database();
    assert_code(hail_commit(db), HAIL_EINVAL);
    hail_abort(db);
    assert_ok(db, hail_begin(db, 0));
    must_put(db, "key", "never committed");
    assert_code(hail_begin(db, 0), HAIL_EINVAL);
    assert_code(hail_epoch(db), HAIL_EINVAL);
    assert_code(hail_reorg(db, NULL), HAIL_EINVAL);
    assert_code(hail_backup(db, "backup"), HAIL_EINVAL);
    must_close(db);
    db = open_test_database();
    assert_value(db, "key", NULL);
    must_close(db);
}

static void a_transaction_stops_at_half_the_journal_buffer(void **state)
{
    (void)state;
    enum {
        PAIR_BYTES = sizeof(uint64_t) + sizeof filler - 1 + 6
    };
    hail_db *db = open_test_database();
    assert_ok(db, hail_begin(db, 0));
    uint64_t pairs = 0;
    int result = HAIL_OK;
    while ((result = hail_put(db, (hail_bytes){&pairs, sizeof pairs},
                              (hail_bytes){filler, sizeof filler - 1})) == HAIL_OK)
        pairs++;
    assert_code(result, HAIL_ELIMIT);
    uint64_t promised = tiny_options(NULL).journal_buffer_bytes / 2 / PAIR_BYTES;
    assert_in_range(pairs, promised, 2 * promised);
    assert_ok(db, hail_commit(db));
    assert_int_equal(must_be_sound(db).keys, pairs);
    must_close(db);
}

static void handles_stop_at_their_limit(void **state)
{
    (void)state;
    static hail_db *handles[HAIL_MAX_HANDLES];
    struct sim *sim = sim_new(&(struct sim_settings){.seed = 1});
    hail_options options = tiny_options(sim);
    for (size_t i = 0; i < HAIL_MAX_HANDLES; i++)
        handles[i] = must_open(SIM_DATABASE, &options);
    assert_refused(SIM_DATABASE, &options, HAIL_ELIMIT, "1024 handles");
    must_close(handles[HAIL_MAX_HANDLES / 2]);
    must_put(must_open(SIM_DATABASE, &options), "room", "again");
    sim_free(sim);
}

static void grow_or_inspect(void *options, int process)
{
    hail_options own = *(hail_options *)options;
    own.read_only = process == 2;
    hail_db *db = must_open(SIM_DATABASE, &own);
    if (process == 0)
        put_rows(db, 1, 300);
    hail_block_info info;
    for (uint32_t block = HAIL_ROOT_BLOCK; process > 0 && block < 30;) {
        int result = hail_inspect_block(db, block, &info, NULL, NULL);
        if (result == HAIL_ENOTFOUND)
            sim_sleep(own.system->context, 20000);
        else
            assert_ok(db, result);
        block += result == HAIL_OK;
    }
    must_close(db);
}

static void a_block_that_is_being_added_is_not_called_damaged(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 16)
    {
        struct sim *sim =
            sim_new(&(struct sim_settings){.seed = seed, .switching = SIM_AT_SOME_STEPS});
        hail_options options = tiny_options(sim);
        hail_db *db = must_open(SIM_DATABASE, &options);
        assert_true(sim_run(sim, 3, grow_or_inspect, &options));
        must_close(db);
        sim_free(sim);
    }
}

static void opening_names_what_is_wrong_and_harms_no_file(void **state)
{
    (void)state;
    hail_options options = tiny_options(NULL);
    assert_refused("missing.db", NULL, HAIL_ENOENT, "missing.db");
    assert_refused("missing/test.db", &options, HAIL_ENOENT, "missing/test.db: No such file");
    assert_int_equal(symlink("nowhere", "dangling.db"), 0);
    assert_int_not_equal(hail_open("dangling.db", &options, &(hail_db *){NULL}, NULL), HAIL_OK);
    assert_false(path_exists("nowhere"));

    struct failure why;
    assert_succeeds(file_replace("notes.txt", "my notes", 8, &why));
    assert_refused("notes.txt", &options, HAIL_EFOREIGN, "notes.txt");
    char *notes = file_read("notes.txt", NULL, &why);
    assert_string_equal(notes, "my notes");
    free(notes);

    options.exclusive = true;
    assert_refused("test.db", &options, HAIL_EEXIST, "test.db");
    options = tiny_options(NULL);
    options.journal_directory = "no such directory";
    assert_refused("test.db", &options, HAIL_ENOENT, "no such directory");
    assert_refused("new.db", &options, HAIL_ENOENT, "no such directory");
    options = tiny_options(NULL);
    options.block_bytes = 3000;
    assert_refused("new.db", &options, HAIL_EINVAL, "block");
    assert_false(path_exists("new.db"));
    must_close(open_test_database());
}

static void the_environment_chooses_the_portable_code(void **state)
{
    (void)state;
    assert_int_equal(setenv("HAIL_PORTABLE", "1", 1), 0);
    assert_true(hail_default_options().portable);
    hail_db *portable = open_test_database();
    assert_int_equal(unsetenv("HAIL_PORTABLE"), 0);
    assert_false(hail_default_options().portable);
    hail_db *fast = open_test_database();
    put_rows(portable, 0, 300);
    put_rows(fast, 200, 500);
    assert_int_equal(must_count_rows(portable), 500);
    assert_int_equal(must_count_rows(fast), 500);
    must_close(portable);
    must_close(fast);
}

/* The id of a segment whose creator has died without marking it for removal. */
static int orphan_segment(size_t size)
{
    int ends[2];
    int id = -1;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        id = shmget(IPC_PRIVATE, size, IPC_CREAT | NEWBORN_MODE);
        _exit(write(ends[1], &id, sizeof id) != sizeof id);
    }
    assert_int_equal(read(ends[0], &id, sizeof id), sizeof id);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(close(ends[0]) | close(ends[1]), 0);
    assert_true(id >= 0);
    return id;
}

static void a_new_session_removes_only_our_orphaned_segments(void **state)
{
    (void)state;
    int ours = orphan_segment(4096 + SIZE_SIGNATURE_BYTES);
    int foreign = orphan_segment(4096);
    must_close(open_test_database());
    struct shmid_ds segment;
    assert_int_equal(shmctl(foreign, IPC_RMID, NULL), 0);
    assert_int_equal(shmctl(ours, IPC_STAT, &segment), -1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        database_test(keys_and_values_stop_at_their_limits),
        database_test(a_new_session_removes_only_our_orphaned_segments),
        database_test(a_value_can_be_passed_to_the_next_call),
        database_test(increments_are_decimal_and_never_wrap),
        database_test(calls_out_of_turn_are_refused),
        database_test(a_transaction_stops_at_half_the_journal_buffer),
        cmocka_unit_test(handles_stop_at_their_limit),
        cmocka_unit_test(a_block_that_is_being_added_is_not_called_damaged),
        database_test(opening_names_what_is_wrong_and_harms_no_file),
        database_test(the_environment_chooses_the_portable_code),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
