/* The simulated disk keeps what POSIX promises, and no more. Also runs under the sanitizers. */
#include "tests/engine/support/harness.h"

#include <errno.h>

enum {
    SECTOR = SIM_SECTOR_BYTES,
    SEEDS = 200
};

#define FILE_PATH SIM_DIRECTORY "/file"
#define OTHER_PATH SIM_DIRECTORY "/other"
#define CALL(sim, call, ...) (sim_system(sim)->call(sim, __VA_ARGS__))

static int64_t write_sectors(struct sim *sim, int file, char letter, size_t first, size_t count)
{
    _Alignas(SECTOR) char bytes[2 * SECTOR];
    memset(bytes, letter, sizeof bytes);
    return CALL(sim, write, file, bytes, count * SECTOR, first * SECTOR, HAIL_FOR_EPOCH);
}

/* A durable file of two sectors, "aa", opened with these flags. */
static int make_file(struct sim *sim, unsigned flags)
{
    int file = CALL(sim, open, FILE_PATH, HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0644);
    assert_int_equal(write_sectors(sim, file, 'a', 0, 2), 2 * SECTOR);
    assert_int_equal(CALL(sim, sync, file, HAIL_FOR_EPOCH), 0);
    assert_int_equal(CALL(sim, sync_directory, SIM_DIRECTORY, HAIL_FOR_EPOCH), 0);
    return CALL(sim, open, FILE_PATH, HAIL_OPEN_WRITE | flags, 0);
}

/* A letter for each sector: '?' for any other bytes. "-" if the file is missing. */
static void describe(struct sim *sim, const char *path, char letters[8])
{
    char bytes[4 * SECTOR];
    int file = CALL(sim, open, path, 0, 0);
    int64_t size = file < 0 ? 0 : CALL(sim, read, file, bytes, sizeof bytes, 0, HAIL_FOR_MISS);
    snprintf(letters, 8, "%s", file < 0 ? "-" : "");
    for (int64_t i = 0; i < size / SECTOR; i++) {
        const char *sector = bytes + i * SECTOR;
        bool uniform = sector[0] != 0 && memcmp(sector, sector + 1, SECTOR - 1) == 0;
        letters[i] = uniform ? sector[0] : '?';
        letters[i + 1] = '\0';
    }
}

/* Over many seeds, the file must end in each of these states, and in no other. */
static void expect_outcomes(void (*act)(struct sim *), const char *path,
                            const char *const *outcomes)
{
    unsigned seen = 0;
    size_t count = 0;
    while (outcomes[count] != NULL)
        count++;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sim *sim = sim_seeded(seed);
        act(sim);
        cut_power(sim);
        char letters[8];
        describe(sim, path, letters);
        size_t which = 0;
        while (which < count && strcmp(outcomes[which], letters) != 0)
            which++;
        if (which == count)
            fail_msg("seed %" PRIu64 " left \"%s\"", seed, letters);
        seen |= 1U << which;
        sim_free(sim);
    }
    assert_int_equal(seen, (1U << count) - 1);
}

static void overwrite(struct sim *sim)
{
    write_sectors(sim, make_file(sim, 0), 'b', 0, 2);
}

static void overwrite_and_sync(struct sim *sim)
{
    int file = make_file(sim, 0);
    write_sectors(sim, file, 'b', 0, 2);
    CALL(sim, sync, file, HAIL_FOR_EPOCH);
}

static void write_twice(struct sim *sim)
{
    int file = make_file(sim, 0);
    write_sectors(sim, file, 'b', 0, 1);
    write_sectors(sim, file, 'c', 1, 1);
}

static void append(struct sim *sim)
{
    write_sectors(sim, make_file(sim, 0), 'b', 2, 1);
}

static void write_one_synchronously(struct sim *sim)
{
    overwrite(sim);
    int file = CALL(sim, open, FILE_PATH, HAIL_OPEN_WRITE | HAIL_OPEN_DSYNC, 0);
    write_sectors(sim, file, 'c', 1, 1);
}

static void unsynced_writes_are_dropped_torn_and_reordered(void **state)
{
    (void)state;
    expect_outcomes(overwrite_and_sync, FILE_PATH, ARGUMENTS("bb"));
    expect_outcomes(overwrite, FILE_PATH, ARGUMENTS("aa", "ab", "ba", "bb"));
    expect_outcomes(write_twice, FILE_PATH, ARGUMENTS("aa", "ba", "ac", "bc"));
    expect_outcomes(append, FILE_PATH, ARGUMENTS("aa", "aa?", "aab"));
    expect_outcomes(write_one_synchronously, FILE_PATH, ARGUMENTS("ac", "bc"));
}

static void create_and_sync_the_file_alone(struct sim *sim)
{
    int file = CALL(sim, open, FILE_PATH, HAIL_OPEN_WRITE | HAIL_OPEN_NEW | HAIL_OPEN_DSYNC, 0644);
    write_sectors(sim, file, 'a', 0, 1);
}

static void rename_it(struct sim *sim)
{
    make_file(sim, 0);
    CALL(sim, rename, FILE_PATH, OTHER_PATH);
}

static void remove_it(struct sim *sim)
{
    make_file(sim, 0);
    CALL(sim, remove, FILE_PATH);
    CALL(sim, sync_directory, SIM_OTHER_DIRECTORY, HAIL_FOR_EPOCH);
}

static void names_need_a_sync_of_their_directory(void **state)
{
    (void)state;
    expect_outcomes(create_and_sync_the_file_alone, FILE_PATH, ARGUMENTS("-", "a"));
    expect_outcomes(rename_it, OTHER_PATH, ARGUMENTS("-", "aa"));
    expect_outcomes(remove_it, FILE_PATH, ARGUMENTS("-", "aa"));
}

static void sync_again_after_a_failure(struct sim *sim)
{
    int file = make_file(sim, 0);
    write_sectors(sim, file, 'b', 0, 1);
    sim_arm(sim, SIM_IO_ERROR, 1);
    assert_int_equal(CALL(sim, sync, file, HAIL_FOR_EPOCH), -EIO);
    assert_int_equal(CALL(sim, sync, file, HAIL_FOR_EPOCH), 0);
}

static void a_failed_sync_may_lose_data_for_good(void **state)
{
    (void)state;
    expect_outcomes(sync_again_after_a_failure, FILE_PATH, ARGUMENTS("aa", "ba"));
}

static void a_kill_keeps_the_cache_and_frees_the_locks(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    int file = make_file(sim, 0);
    write_sectors(sim, file, 'b', 0, 2);
    assert_int_equal(CALL(sim, lock, file, 5, HAIL_LOCK_TRY), 0);
    assert_int_equal(CALL(sim, lock, CALL(sim, open, FILE_PATH, 0, 0), 5, HAIL_LOCK_TRY), -EAGAIN);
    sim_crash(sim, SIM_KILL_ALL);
    assert_int_equal(write_sectors(sim, file, 'c', 0, 2), -EIO);
    sim_restart(sim);

    char letters[8];
    describe(sim, FILE_PATH, letters);
    assert_string_equal(letters, "bb");
    assert_int_equal(CALL(sim, is_locked, CALL(sim, open, FILE_PATH, 0, 0), 0, 10), 0);
    sim_free(sim);
}

static void direct_calls_must_be_aligned_and_a_full_disk_stays_full(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    int file = make_file(sim, HAIL_OPEN_DIRECT);
    assert_int_equal(write_sectors(sim, file, 'b', 1, 1), SECTOR);
    assert_int_equal(CALL(sim, write, file, "x", 1, 0, HAIL_FOR_EPOCH), -EINVAL);
    sim_arm(sim, SIM_DISK_FULL, 1);
    assert_int_equal(write_sectors(sim, file, 'b', 2, 1), -ENOSPC);
    assert_int_equal(CALL(sim, allocate, file, 0, 1 << 20), -ENOSPC);
    sim_disarm(sim);
    assert_int_equal(write_sectors(sim, file, 'b', 2, 1), SECTOR);
    sim_free(sim);
}

static void wait_for_ever(void *context, int process)
{
    (void)process;
    uint32_t word = 0;
    while (sim_is_alive(context))
        CALL(context, wait, &word, 0, NS_PER_MS);
}

static void a_hang_is_reported(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    assert_false(sim_run(sim, 1, wait_for_ever, sim));
    sim_free(sim);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsynced_writes_are_dropped_torn_and_reordered),
        cmocka_unit_test(names_need_a_sync_of_their_directory),
        cmocka_unit_test(a_failed_sync_may_lose_data_for_good),
        cmocka_unit_test(a_kill_keeps_the_cache_and_frees_the_locks),
        cmocka_unit_test(direct_calls_must_be_aligned_and_a_full_disk_stays_full),
        cmocka_unit_test(a_hang_is_reported),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
