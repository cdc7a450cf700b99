/* Full disks, and the bounds on the journal's files and on memory. Also runs under the sanitizers.
 */
#include "tests/engine/support/harness.h"

#define BACKUP SIM_DIRECTORY "/backup"

enum {
    DISK_BYTES = 256 << 10,
    MAX_RECORDS = 30000
};

struct store {
    struct sim *sim;
    hail_options options;
    hail_db *db;
    uint64_t seed;
    uint64_t keys;
    bool is_stored[MAX_RECORDS];
};

/* Odd seeds have few letters, so that tails are shared and a delete can make a leaf larger. */
static hail_bytes key_of(const struct store *store, uint64_t number, char *text)
{
    uint64_t mixed = number * 7919 % MAX_RECORDS;
    size_t size = 0;
    if (store->seed % 2 == 0)
        size = (size_t)sprintf(text, "%012" PRIx64, random_mix(number + store->seed) >> 16);
    for (; store->seed % 2 != 0 && (size == 0 || mixed > 0); mixed /= 3)
        size += (size_t)sprintf(text + size, "%s",
                                (const char *[]){"nought ", "one ", "a couple "}[mixed % 3]);
    return (hail_bytes){text, size};
}

static void fill_disk(struct store *store, uint64_t first)
{
    static const char value[100];
    char text[128];
    uint64_t refusals = 0;
    for (uint64_t number = first; number < MAX_RECORDS && refusals < 300; number++) {
        if (store->is_stored[number])
            continue;
        int result = hail_put(store->db, key_of(store, number, text),
                              (hail_bytes){value, number % sizeof value});
        assert_true(result == HAIL_OK || result == HAIL_ENOSPC);
        refusals += result != HAIL_OK;
        store->keys += store->is_stored[number] = result == HAIL_OK;
    }
    assert_true(refusals > 0);
}

static void delete_half(struct store *store)
{
    char text[128];
    for (uint64_t number = 1; number < MAX_RECORDS; number += 2) {
        if (!store->is_stored[number])
            continue;
        bool in_transaction = number % 3 == 0;
        if (in_transaction)
            assert_ok(store->db, hail_begin(store->db, HAIL_NOSYNC));
        assert_ok(store->db, hail_delete(store->db, key_of(store, number, text)));
        if (in_transaction)
            assert_ok(store->db, hail_commit(store->db));
        store->is_stored[number] = false;
        store->keys--;
    }
}

static struct store *crash_on_a_full_disk(uint64_t seed)
{
    struct store *store = g_new0(struct store, 1);
    store->seed = seed;
    store->sim = sim_new(&(struct sim_settings){.seed = seed});
    sim_limit_database(store->sim, DISK_BYTES + seed * 3000);
    store->options = tiny_options(store->sim);
    store->options.pool_bytes = 1 << 20;
    store->db = must_open(SIM_DATABASE, &store->options);
    fill_disk(store, 0);
    delete_half(store);
    assert_ok(store->db, hail_reorg(store->db, NULL));
    fill_disk(store, MAX_RECORDS / 2);
    assert_ok(store->db, hail_sync(store->db));
    crash_with_open(store->sim, store->db, SIM_POWER_CUT);
    return store;
}

static void recover_and_free(struct store *store)
{
    hail_db *db = must_open(SIM_DATABASE, &store->options);
    assert_int_equal(must_be_sound(db).keys, store->keys);
    must_close(db);
    sim_free(store->sim);
    free(store);
}

static void a_full_disk_takes_deletes_and_recovers_in_its_own_space(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 16)
    {
        recover_and_free(crash_on_a_full_disk(seed));
    }
}

static void a_recovery_that_lacks_space_says_how_much(void **state)
{
    (void)state;
    struct store *store = crash_on_a_full_disk(0);
    sim_limit_database(store->sim, DISK_BYTES / 2);
    hail_error error;
    assert_code(hail_open(SIM_DATABASE, &store->options, &store->db, &error), HAIL_ENOSPC);
    assert_contains(error.message, "may take up to ");
    uint64_t more_bytes = strtoull(strstr(error.message, "up to ") + strlen("up to "), NULL, 10)
                          << 10;
    assert_in_range(more_bytes, 1, 20 * DISK_BYTES);
    sim_limit_database(store->sim, DISK_BYTES / 2 + more_bytes);
    recover_and_free(store);
}

struct run {
    struct sim *sim;
    hail_options options;
    bool backs_up, is_done;
    uint64_t rows, peak_files;
    uint64_t rows_before_backup, rows_after_backup, epochs_in_backup;
};

static void dawdle(void *sim, const hail_io_event *event)
{
    if (event->reason == HAIL_FOR_BACKUP && event->file == HAIL_FILE_DATABASE &&
        event->length > 100000)
        sim_sleep(sim, 30 * NS_PER_MS);
}

static void write_or_back_up(void *context, int process)
{
    struct run *run = context;
    hail_options options = run->options;
    options.observer = dawdle;
    options.observer_context = run->sim;
    hail_db *db = must_open(SIM_DATABASE, &options);
    if (process == 1) {
        uint64_t epochs = statistics_of(db).epochs;
        run->rows_before_backup = run->rows;
        assert_ok(db, hail_backup(db, BACKUP));
        run->rows_after_backup = run->rows;
        run->epochs_in_backup = statistics_of(db).epochs - epochs;
        run->is_done = true;
    }
    for (uint64_t end = run->rows + 1000;
         process == 0 && (run->backs_up ? !run->is_done : run->rows < end); run->rows++) {
        put_rows(db, run->rows, run->rows + 1);
        uint64_t files = 0;
        for (size_t i = 0; sim_file_path(run->sim, i) != NULL; i++)
            files += g_str_has_suffix(sim_file_path(run->sim, i), ".journal");
        run->peak_files = max_u64(run->peak_files, files);
    }
    must_close(db);
}

/* Every commit is padded to 4 KiB, and the helpers look too seldom to keep up. */
static struct run write_padded_commits(hail_journal_mode mode, bool backs_up)
{
    struct run run = {.sim = sim_new(&(struct sim_settings){.seed = 1}), .backs_up = backs_up};
    hail_options *options = &run.options;
    *options = tiny_options(run.sim);
    options->journal = mode;
    options->pool_bytes = 4 << 20;
    hail_db *db = must_open(SIM_DATABASE, options);
    put_rows(db, 0, run.rows = 10000);
    must_close(db);
    options->manual_tick = false;
    options->sync_io = options->sync_commit = true;
    options->journal_switch_bytes = 32 << 10;
    options->epoch_journal_bytes = 128 << 10;
    assert_true(sim_run(run.sim, 1 + backs_up, write_or_back_up, &run));
    return run;
}

static void assert_journal_was_bounded(const struct run *run)
{
    uint64_t generation_bytes = run->options.journal_switch_bytes;
    assert_in_range(run->peak_files * generation_bytes, 1,
                    2 * (run->options.epoch_journal_bytes + generation_bytes) +
                        run->options.journal_buffer_bytes);
}

static void padding_counts_towards_an_epoch(void **state)
{
    (void)state;
    struct run run = write_padded_commits(HAIL_JOURNAL_BEFORE, false);
    assert_journal_was_bounded(&run);
    sim_free(run.sim);
}

static void epochs_go_on_during_a_backup(void **state)
{
    (void)state;
    for (hail_journal_mode mode = HAIL_JOURNAL_BEFORE; mode <= HAIL_JOURNAL_NOBEFORE; mode++) {
        struct run run = write_padded_commits(mode, true);
        assert_true(run.epochs_in_backup > 3 &&
                    run.rows_after_backup > run.rows_before_backup + 100);
        hail_db *db = must_open(BACKUP, &run.options);
        assert_in_range(must_count_rows(db), run.rows_before_backup, run.rows_before_backup + 100);
        must_close(db);
        if (mode == HAIL_JOURNAL_BEFORE) {
            assert_journal_was_bounded(&run);
        } else {
            assert_code(hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &run.options, NULL, NULL),
                        HAIL_OK);
            db = must_open(BACKUP, &run.options);
            assert_int_equal(must_count_rows(db), run.rows);
            must_close(db);
        }
        sim_free(run.sim);
    }
}

static void rereading_and_rewriting_take_no_more_memory(void **state)
{
    (void)state;
    static const char value[HAIL_MAX_VALUE_BYTES(HAIL_MIN_BLOCK_BYTES)];
    struct sim *sim = sim_new(&(struct sim_settings){.seed = 1});
    hail_options options = tiny_options(sim);
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 100);
    size_t before = sim_peak_memory_bytes(sim);
    assert_ok(db, hail_begin(db, 0));
    for (size_t turn = 0; turn < 100000; turn++) {
        assert_value(db, turn % 2 ? "!" : "~", NULL);
        assert_ok(db, hail_put(db, bytes_of("key"), (hail_bytes){value, turn % 2 * sizeof value}));
    }
    assert_ok(db, hail_commit(db));
    assert_in_range(sim_peak_memory_bytes(sim) - before, 0, 512 << 10);
    assert_int_equal(must_be_sound(db).keys, 101);
    must_close(db);
    sim_free(sim);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_takes_deletes_and_recovers_in_its_own_space),
        cmocka_unit_test(a_recovery_that_lacks_space_says_how_much),
        cmocka_unit_test(padding_counts_towards_an_epoch),
        cmocka_unit_test(epochs_go_on_during_a_backup),
        cmocka_unit_test(rereading_and_rewriting_take_no_more_memory),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
