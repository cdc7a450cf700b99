/* Timed work, epochs, background writing and reorg. Also runs under the sanitizers. */
#include "tests/engine/support/bank.h"

static void pass_time(struct sim *sim, hail_db *db, uint64_t ms)
{
    sim_sleep(sim, ms * NS_PER_MS);
    assert_ok(db, hail_tick(db));
}

static uint64_t rows_surviving_after(uint64_t waited_ms)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 5);
    for (uint64_t ms = 0; ms < waited_ms; ms += 10)
        pass_time(sim, db, 10);
    crash_with_open(sim, db, SIM_POWER_CUT);
    db = must_open(SIM_DATABASE, &options);
    uint64_t rows = must_count_rows(db);
    must_close(db);
    sim_free(sim);
    return rows;
}

static void async_updates_are_durable_within_the_flush_interval(void **state)
{
    (void)state;
    assert_int_equal(rows_surviving_after(0), 0);
    assert_int_equal(rows_surviving_after(hail_default_options().flush_interval_ms), 5);
}

struct epoch_shape {
    uint64_t blocks, most_in_one_tick, steps_back;
};

static struct epoch_shape watch_a_timed_epoch(bool spread, bool sorted)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = 4 << 20;
    options.epoch_interval_ms = 10000;
    options.epoch_spread = spread;
    options.epoch_sorted = sorted;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 5000);
    hail_statistics before = statistics_of(db), now = before;
    assert_int_equal(before.blocks_written, 0);

    struct epoch_shape shape = {0};
    size_t first = 0, count = 0;
    sim_log(sim, &first);
    for (int tick = 0; now.epochs == before.epochs; tick++) {
        assert_true(tick < 400);
        pass_time(sim, db, 50);
        now = statistics_of(db);
        shape.most_in_one_tick = max_u64(shape.most_in_one_tick, now.blocks_written - shape.blocks);
        shape.blocks = now.blocks_written;
    }
    assert_int_equal(now.blocks_written_by_epoch, before.pool_dirty_blocks);
    assert_int_equal(now.pool_dirty_blocks, 0);
    assert_int_equal(now.epochs_timed, 1);

    const struct sim_event *events = sim_log(sim, &count);
    for (uint64_t i = first, last_offset = 0; i < count; i++) {
        if (events[i].action != SIM_WRITE || events[i].file != HAIL_FILE_DATABASE ||
            events[i].reason != HAIL_FOR_EPOCH)
            continue;
        shape.steps_back += events[i].offset < last_offset;
        last_offset = events[i].offset;
    }
    must_close(db);
    sim_free(sim);
    return shape;
}

static void an_epoch_is_sorted_and_spread_as_asked(void **state)
{
    (void)state;
    struct epoch_shape at_once = watch_a_timed_epoch(false, true);
    assert_int_equal(at_once.most_in_one_tick, at_once.blocks);
    assert_int_equal(at_once.steps_back, 0);
    struct epoch_shape spread = watch_a_timed_epoch(true, true);
    assert_true(spread.most_in_one_tick < spread.blocks / 10);
    assert_int_equal(spread.steps_back, 0);
    assert_true(watch_a_timed_epoch(false, false).steps_back > at_once.blocks / 10);
}

static size_t files_after_a_long_journal(bool keep, uint64_t *switches)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.journal_switch_bytes = 32 << 10;
    options.epoch_journal_bytes = 64 << 10;
    options.journal_keep = keep;
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (uint64_t row = 0; row < 3000; row += 10) {
        put_rows(db, row, row + 10);
        pass_time(sim, db, 1);
    }
    assert_true(statistics_of(db).epochs_requested > 5);
    *switches = statistics_of(db).journal_switches;
    size_t files = 0;
    while (sim_file_path(sim, files) != NULL)
        files++;
    must_close(db);
    assert_int_equal(sim_file_path(sim, 1) != NULL, keep);
    sim_free(sim);
    return files;
}

static void generations_are_dropped_unless_kept(void **state)
{
    (void)state;
    uint64_t switches = 0;
    assert_true(files_after_a_long_journal(false, &switches) < 10);
    assert_true(switches > 30);
    size_t kept = files_after_a_long_journal(true, &switches);
    assert_true(kept > switches);
}

static hail_statistics write_with_background(uint32_t max_blocks)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = 128 << 10;
    options.background_max_blocks = max_blocks;
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (uint64_t row = 0; row < 4000; row += 20) {
        put_rows(db, row, row + 20);
        uint64_t before = statistics_of(db).blocks_written_by_background;
        pass_time(sim, db, options.background_delay_ms);
        assert_true(statistics_of(db).blocks_written_by_background - before <= max_blocks);
    }
    hail_statistics statistics = statistics_of(db);
    assert_int_equal(statistics.blocks_written, statistics.blocks_written_by_background +
                                                    statistics.blocks_written_by_client +
                                                    statistics.blocks_written_by_epoch);
    assert_int_equal(must_count_rows(db), 4000);
    must_close(db);
    sim_free(sim);
    return statistics;
}

static void background_writing_spares_the_clients(void **state)
{
    (void)state;
    hail_statistics off = write_with_background(0);
    hail_statistics on = write_with_background(100);
    print_message("clients wrote %" PRIu64 " blocks without it, %" PRIu64 " with it\n",
                  off.blocks_written_by_client, on.blocks_written_by_client);
    assert_true(on.blocks_written_by_client < off.blocks_written_by_client / 2);
    assert_true(write_with_background(2).background_rounds_stopped > 0);
}

static void reorg_packs_the_tree_and_its_blocks_are_reused(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 4000);
    for (uint64_t row = 1000; row < 4000; row++)
        assert_ok(db, delete_row(db, row));
    hail_integ_report sparse = must_be_sound(db);

    hail_reorg_report report;
    assert_ok(db, hail_reorg(db, &report));
    hail_integ_report packed = must_be_sound(db);
    assert_true(packed.levels[0].nodes < sparse.levels[0].nodes / 2);
    assert_int_equal(packed.free_blocks - sparse.free_blocks, report.blocks_freed);
    put_rows(db, 1000, 3000);
    assert_int_equal(must_count_rows(db), 3000);
    assert_int_equal(must_be_sound(db).blocks, sparse.blocks);
    must_close(db);
    sim_free(sim);
}

enum {
    STEADY_ROWS = 500,
    CHURNED_ROWS = 1500
};
enum {
    CHURNER,
    REORGANISER,
    READER,
    READ_ONLY_READER,
    ROLES
};

static uint64_t count_steady_rows(hail_db *db, bool forwards)
{
    hail_cursor *cursor = NULL;
    hail_bytes key, value;
    uint64_t count = 0;
    int result = HAIL_OK;
    assert_ok(db, hail_cursor_open(db, &cursor));
    while ((result = (forwards ? hail_cursor_next : hail_cursor_previous)(cursor, &key, &value)) ==
           HAIL_OK)
        count += value.size > 0 && load_u64(value.data) < STEADY_ROWS;
    hail_cursor_close(cursor);
    check_code(result, HAIL_ENOTFOUND, hail_message(db), __FILE__, __LINE__);
    return count;
}

static void play_role(void *context, int role)
{
    hail_options options = *(const hail_options *)context;
    options.create = false;
    options.read_only = role == READ_ONLY_READER;
    hail_db *db = must_open(options.system != NULL ? SIM_DATABASE : "test.db", &options);
    for (int round = 0; round < (role == CHURNER ? 4 : 30); round++) {
        if (role == CHURNER) {
            put_rows(db, STEADY_ROWS, STEADY_ROWS + CHURNED_ROWS);
            for (uint64_t row = STEADY_ROWS; row < STEADY_ROWS + CHURNED_ROWS; row++)
                assert_ok(db, delete_row(db, row));
        } else if (role == REORGANISER) {
            assert_ok(db, hail_reorg(db, NULL));
        } else {
            assert_int_equal(count_steady_rows(db, round % 2 == 0), STEADY_ROWS);
        }
    }
    must_close(db);
}

static void churn_and_reorganise(struct sim *sim)
{
    const char *path = sim != NULL ? SIM_DATABASE : "test.db";
    hail_options options = tiny_options(sim);
    options.journal = sim != NULL ? HAIL_JOURNAL_BEFORE : HAIL_JOURNAL_OFF;
    hail_db *db = must_open(path, &options);
    put_rows(db, 0, STEADY_ROWS);
    must_close(db);
    if (sim != NULL)
        assert_true(sim_run(sim, ROLES, play_role, &options));
    else
        run_children(ROLES, play_role, &options);
    db = must_open(path, &options);
    assert_int_equal(must_count_rows(db), STEADY_ROWS);
    must_close(db);
}

static void readers_miss_nothing_during_reorg_and_churn(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 8)
    {
        struct sim *sim = sim_new(&(struct sim_settings){.seed = seed});
        churn_and_reorganise(sim);
        sim_free(sim);
        churn_and_reorganise(NULL);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(async_updates_are_durable_within_the_flush_interval),
        cmocka_unit_test(an_epoch_is_sorted_and_spread_as_asked),
        cmocka_unit_test(generations_are_dropped_unless_kept),
        cmocka_unit_test(background_writing_spares_the_clients),
        cmocka_unit_test(reorg_packs_the_tree_and_its_blocks_are_reused),
        scratch_test(readers_miss_nothing_during_reorg_and_churn),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
