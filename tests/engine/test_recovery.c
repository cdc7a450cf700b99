/* Backups, forward recovery, and the cost of recovery. Also runs under the sanitizers. */
#include "tests/engine/support/bank.h"
#include "tests/engine/support/snapshot.h"

#define BACKUP SIM_DIRECTORY "/backup"

enum {
    ROWS_IN_BACKUP = 200,
    STAGES = 4,
    ROWS_PER_STAGE = 60
};
enum {
    ALL_ROWS = ROWS_IN_BACKUP + STAGES * ROWS_PER_STAGE
};

/* A backup, and then stages of updates, each in its own session, the last of which crashes. */
struct story {
    struct sim *sim;
    hail_options options;
    hail_recovery_limit after_stage[STAGES];
};

static struct story tell_story(uint64_t seed, hail_journal_mode mode)
{
    struct story story = {.sim = sim_seeded(seed)};
    story.options = tiny_options(story.sim);
    story.options.journal = mode;
    story.options.journal_keep = mode == HAIL_JOURNAL_BEFORE;
    story.options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    hail_db *db = must_open(SIM_DATABASE, &story.options);
    put_rows(db, 0, ROWS_IN_BACKUP);
    assert_ok(db, hail_backup(db, BACKUP));
    assert_code(hail_backup(db, BACKUP), HAIL_EEXIST);
    for (uint64_t stage = 0; stage < STAGES; stage++) {
        must_close(db);
        db = must_open(SIM_DATABASE, &story.options);
        uint64_t row = ROWS_IN_BACKUP + stage * ROWS_PER_STAGE;
        put_rows(db, row, row + ROWS_PER_STAGE - 10);
        assert_ok(db, hail_epoch(db));
        assert_ok(db, hail_begin(db, 0));
        put_rows(db, row + ROWS_PER_STAGE - 10, row + ROWS_PER_STAGE);
        assert_ok(db, hail_commit(db));
        story.after_stage[stage].position = statistics_of(db).journal_position;
        story.after_stage[stage].time_ns = sim_system(story.sim)->unix_time_ns(story.sim);
        sim_sleep(story.sim, 1000 * NS_PER_MS);
    }
    crash_with_open(story.sim, db, SIM_POWER_CUT);
    return story;
}

static uint64_t rows_in(const struct story *story, const char *path)
{
    hail_options options = story->options;
    options.create = false;
    options.read_only = true;
    hail_db *db = must_open(path, &options);
    uint64_t rows = must_count_rows(db);
    must_close(db);
    return rows;
}

static uint64_t rows_after_rolling(const struct story *story, const hail_recovery_limit *limit)
{
    hail_error error = {0};
    check_code(hail_roll_forward(BACKUP, SIM_DATABASE, limit, &story->options, NULL, &error),
               HAIL_OK, error.message, __FILE__, __LINE__);
    return rows_in(story, BACKUP);
}

static void a_backup_rolls_to_the_end_without_its_original(void **state)
{
    (void)state;
    for (hail_journal_mode mode = HAIL_JOURNAL_BEFORE; mode <= HAIL_JOURNAL_NOBEFORE; mode++) {
        struct story story = tell_story(1, mode);
        assert_int_equal(sim_system(story.sim)->remove(story.sim, SIM_DATABASE), 0);
        assert_int_equal(rows_in(&story, BACKUP), ROWS_IN_BACKUP);
        assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS);
        assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS);
        sim_free(story.sim);
    }
}

static void a_backup_rolls_to_a_transaction_or_a_time_and_then_on(void **state)
{
    (void)state;
    for (int by_time = 0; by_time < 2; by_time++) {
        struct story story = tell_story(1, HAIL_JOURNAL_NOBEFORE);
        for (uint64_t stage = 0; stage < STAGES; stage++) {
            uint64_t rows = ROWS_IN_BACKUP + (stage + 1) * ROWS_PER_STAGE;
            hail_recovery_limit limit = story.after_stage[stage];
            if (by_time) {
                limit.position = 0;
            } else {
                limit.time_ns = 0;
                hail_recovery_limit just_before = {.position = limit.position - 1};
                assert_in_range(rows_after_rolling(&story, &just_before), rows - 10, rows);
            }
            assert_int_equal(rows_after_rolling(&story, &limit), rows);
        }
        sim_free(story.sim);
    }
}

static void a_backup_rolls_through_a_crash_of_its_original(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 16)
    {
        struct story story = tell_story(seed, HAIL_JOURNAL_BEFORE);
        hail_db *db = must_open(SIM_DATABASE, &story.options);
        put_rows(db, ALL_ROWS, ALL_ROWS + 100);
        crash_with_open(story.sim, db, SIM_POWER_CUT);
        db = must_open(SIM_DATABASE, &story.options);
        put_rows(db, must_count_rows(db), ALL_ROWS + 200);
        must_close(db);
        assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS + 200);
        sim_free(story.sim);
    }
}

static void a_backup_that_was_updated_or_lacks_a_generation_is_refused(void **state)
{
    (void)state;
    struct story story = tell_story(1, HAIL_JOURNAL_NOBEFORE);
    struct snapshot files = snapshot_take(story.sim);
    const struct snapshot_file *needed = &files.files[files.count - 2];
    hail_error error = {0};
    assert_int_equal(sim_system(story.sim)->remove(story.sim, needed->path), 0);
    assert_code(hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &story.options, NULL, &error),
                HAIL_ENOJOURNAL);
    assert_contains(error.message, needed->path);
    snapshot_install(story.sim, needed);
    assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS);

    hail_db *db = must_open(BACKUP, &story.options);
    assert_code(hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &story.options, NULL, NULL),
                HAIL_EBUSY);
    put_rows(db, ALL_ROWS, ALL_ROWS + 1);
    must_close(db);
    assert_int_not_equal(hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &story.options, NULL, NULL),
                         HAIL_OK);
    assert_int_equal(rows_in(&story, BACKUP), ALL_ROWS + 1);
    snapshot_free(&files);
    sim_free(story.sim);
}

static void only_a_real_update_spoils_a_backup(void **state)
{
    (void)state;
    struct story story = tell_story(1, HAIL_JOURNAL_NOBEFORE);
    hail_db *db = must_open(BACKUP, &story.options);
    assert_code(delete_row(db, ALL_ROWS), HAIL_ENOTFOUND);
    assert_ok(db, hail_begin(db, 0));
    must_put(db, "never", "committed");
    hail_abort(db);
    assert_ok(db, hail_reorg(db, NULL));
    must_close(db);
    assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS);
    sim_free(story.sim);
}

static void assert_too_late(const struct story *story, const char *backup, int64_t time_ns)
{
    hail_error error = {0};
    hail_recovery_limit limit = {.time_ns = time_ns};
    uint64_t rows = rows_in(story, backup);
    assert_code(hail_roll_forward(backup, SIM_DATABASE, &limit, &story->options, NULL, &error),
                HAIL_EINVAL);
    assert_contains(error.message, "later than the time asked for");
    assert_int_equal(rows_in(story, backup), rows);
}

static void a_time_before_the_backup_is_refused(void **state)
{
    (void)state;
    struct story story = tell_story(1, HAIL_JOURNAL_BEFORE);
    assert_too_late(&story, BACKUP, 1);
    rows_after_rolling(&story, &(hail_recovery_limit){.time_ns = story.after_stage[2].time_ns});
    assert_too_late(&story, BACKUP, story.after_stage[1].time_ns);

    /* A plain copy has no journal of its making to tell by. */
    must_close(must_open(SIM_DATABASE, &story.options));
    struct snapshot files = snapshot_take(story.sim);
    assert_string_equal(files.files[1].path, SIM_DATABASE);
    snprintf(files.files[1].path, SIM_PATH_BYTES, SIM_DIRECTORY "/copy");
    snapshot_install(story.sim, &files.files[1]);
    must_close(must_open(SIM_DATABASE, &story.options));
    assert_too_late(&story, SIM_DIRECTORY "/copy", story.after_stage[3].time_ns);
    snapshot_free(&files);
    sim_free(story.sim);
}

/* Each last session has one generation, so that the one before it ends as if all were there. */
static void a_missing_last_generation_is_noticed_while_the_original_is_there(void **state)
{
    (void)state;
    for (int crashes = false; crashes <= true; crashes++) {
        struct story story = tell_story(1, HAIL_JOURNAL_BEFORE);
        must_close(must_open(SIM_DATABASE, &story.options));
        hail_db *db = must_open(SIM_DATABASE, &story.options);
        put_rows(db, ALL_ROWS, ALL_ROWS + 1);
        assert_ok(db, hail_sync(db));
        if (crashes)
            crash_with_open(story.sim, db, SIM_POWER_CUT);
        else
            must_close(db);
        struct snapshot files = snapshot_take(story.sim);
        const struct snapshot_file *newest = &files.files[files.count - 1];
        assert_int_equal(sim_system(story.sim)->remove(story.sim, newest->path), 0);

        hail_recovery_report report;
        hail_error error = {0};
        assert_code(hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &story.options, &report, &error),
                    HAIL_ENOJOURNAL);
        assert_contains(error.message, "only to position");
        assert_in_range(report.last_position, story.after_stage[STAGES - 2].position + 1,
                        story.after_stage[STAGES - 1].position);
        assert_in_range(report.last_time_ns, story.after_stage[STAGES - 2].time_ns,
                        story.after_stage[STAGES - 1].time_ns);
        assert_int_equal(rows_in(&story, BACKUP), ALL_ROWS);
        snapshot_install(story.sim, newest);
        assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS + 1);
        snapshot_free(&files);
        sim_free(story.sim);
    }
}

static void a_reader_can_back_up_a_database_that_nobody_writes(void **state)
{
    (void)state;
    struct story story = tell_story(1, HAIL_JOURNAL_BEFORE);
    assert_int_equal(sim_system(story.sim)->remove(story.sim, BACKUP), 0);
    hail_db *writer = must_open(SIM_DATABASE, &story.options);
    hail_options read_only = story.options;
    read_only.read_only = true;
    hail_db *reader = must_open(SIM_DATABASE, &read_only);
    assert_code(hail_backup(reader, BACKUP), HAIL_EREADONLY);
    must_close(writer);
    assert_ok(reader, hail_backup(reader, BACKUP));
    assert_true(statistics_of(reader).journal_is_kept);
    must_close(reader);
    assert_int_equal(rows_in(&story, BACKUP), ALL_ROWS);

    writer = must_open(SIM_DATABASE, &story.options);
    put_rows(writer, ALL_ROWS, ALL_ROWS + 1);
    must_close(writer);
    assert_int_equal(rows_after_rolling(&story, NULL), ALL_ROWS + 1);
    sim_free(story.sim);
}

static int recover(const struct story *story, bool forwards)
{
    if (forwards)
        return hail_roll_forward(BACKUP, SIM_DATABASE, NULL, &story->options, NULL, NULL);
    hail_db *db = NULL;
    int result = hail_open(SIM_DATABASE, &story->options, &db, NULL);
    return result == HAIL_OK ? hail_close(db, NULL, NULL) : result;
}

/* The fault strikes at each call in turn, or under the sanitizers at every eighth. */
static void interrupt_at_every_call(const struct snapshot *files, struct story story, bool forwards,
                                    enum sim_fault fault, uint64_t rows)
{
    uint64_t call = 1;
    for (bool struck = true; struck; call += slowdown()) {
        story.sim = snapshot_boot(files);
        story.options.system = sim_system(story.sim);
        sim_arm(story.sim, fault, call);
        (void)recover(&story, forwards);
        struck = sim_fault_has_struck(story.sim);
        sim_crash(story.sim, fault);
        sim_restart(story.sim);
        assert_code(recover(&story, forwards), HAIL_OK);
        for (size_t i = 0; sim_file_path(story.sim, i) != NULL; i++) {
            if (g_str_has_prefix(sim_file_path(story.sim, i),
                                 forwards ? BACKUP "." : SIM_DATABASE "."))
                fail_msg("a fault at call %" PRIu64 " left %s", call, sim_file_path(story.sim, i));
        }
        assert_int_equal(rows_in(&story, forwards ? BACKUP : SIM_DATABASE), rows);
        sim_free(story.sim);
    }
    assert_true(call > 100);
}

static void forward_recovery_can_be_interrupted_anywhere(void **state)
{
    (void)state;
    struct story story = tell_story(1, HAIL_JOURNAL_NOBEFORE);
    struct snapshot files = snapshot_take(story.sim);
    sim_free(story.sim);
    interrupt_at_every_call(&files, story, true, SIM_POWER_CUT, ALL_ROWS);
    interrupt_at_every_call(&files, story, true, SIM_KILL_ALL, ALL_ROWS);
    snapshot_free(&files);
}

static void backward_recovery_can_be_interrupted_anywhere(void **state)
{
    (void)state;
    struct snapshot files = snapshot_of_crashed_database(1);
    struct story story = {.options = tiny_options(NULL)};
    story.options.manual_tick = true;
    interrupt_at_every_call(&files, story, false, SIM_POWER_CUT, SNAPSHOT_ROWS);
    snapshot_free(&files);
}

/* False if the close ended before that call. */
static bool fail_a_close_then_cut_an_open(enum sim_fault fault, uint64_t close_call,
                                          uint64_t open_call)
{
    struct story story = {.sim = sim_seeded(close_call << 8 | open_call)};
    story.options = tiny_options(story.sim);
    hail_db *db = must_open(SIM_DATABASE, &story.options);
    put_rows(db, 0, 20);
    assert_ok(db, hail_sync(db));
    sim_arm(story.sim, fault, close_call);
    (void)hail_close(db, NULL, NULL);
    bool struck = sim_fault_has_struck(story.sim);
    sim_restart(story.sim);
    sim_arm(story.sim, SIM_POWER_CUT, open_call);
    (void)recover(&story, false);
    cut_power(story.sim);
    db = must_open(SIM_DATABASE, &story.options);
    assert_int_equal(must_count_rows(db), 20);
    must_close(db);
    sim_free(story.sim);
    return struck;
}

/* The page cache may say that the database was closed, when the disk does not. */
static void an_open_trusts_no_header_that_was_never_synced(void **state)
{
    (void)state;
    for (uint64_t open_call = 10; open_call < 60; open_call += 4) {
        for (uint64_t call = 1; fail_a_close_then_cut_an_open(SIM_IO_ERROR, call, open_call);
             call++)
            fail_a_close_then_cut_an_open(SIM_KILL_ALL, call, open_call);
    }
}

/* The images of the last updates are in the page cache, and their blocks have not been written. */
static void recovery_syncs_the_journal_before_it_restores_a_block(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = 1 << 20;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 300);
    assert_ok(db, hail_epoch(db));
    put_rows(db, 300, 400);
    crash_with_open(sim, db, SIM_KILL_ALL);

    size_t next = 0, count = 0;
    sim_log(sim, &next);
    db = must_open(SIM_DATABASE, &options);
    assert_true(hail_last_recovery(db).blocks_restored > 0);
    const struct sim_event *events = sim_log(sim, &count);
    for (; events[next].action != SIM_SYNC || events[next].file != HAIL_FILE_JOURNAL; next++)
        assert_false(events[next].action == SIM_WRITE && events[next].file == HAIL_FILE_DATABASE &&
                     events[next].offset >= FIRST_BLOCK_OFFSET);
    must_close(db);
    sim_free(sim);
}

/* An idle journal gets an empty batch, which a failed sync can lose along with what follows it. */
static void an_empty_batch_that_was_lost_is_written_again(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 64)
    {
        struct story story = {.sim = sim_seeded(seed)};
        story.options = tiny_options(story.sim);
        story.options.sync_commit = story.options.journal_keep = true;
        story.options.full_block_writes = true; /* so that each batch has sectors of its own */
        story.options.block_bytes = 4096;
        story.options.pool_bytes = 1 << 20;
        hail_db *db = must_open(SIM_DATABASE, &story.options);
        assert_ok(db, hail_backup(db, BACKUP));
        put_rows(db, 0, 1);
        sim_sleep(story.sim, 1000 * NS_PER_MS);
        assert_ok(db, hail_tick(db));
        sim_arm(story.sim, SIM_UNHEARD_ERROR, 1);
        assert_int_not_equal(try_put_row(db, 1), HAIL_OK);
        crash_with_open(story.sim, db, SIM_KILL_ALL);

        db = must_open(SIM_DATABASE, &story.options);
        put_rows(db, 1, 3);
        crash_with_open(story.sim, db, SIM_POWER_CUT);
        assert_int_equal(rows_after_rolling(&story, NULL), 3);
        sim_free(story.sim);
    }
}

static uint64_t bytes_moved_by_recovery(uint64_t rows_at_epoch, uint64_t rows_since)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = 8 << 20;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, rows_at_epoch);
    assert_ok(db, hail_epoch(db));
    put_rows(db, rows_at_epoch, rows_at_epoch + rows_since);
    assert_ok(db, hail_sync(db));
    crash_with_open(sim, db, SIM_POWER_CUT);

    size_t first = 0, count = 0;
    sim_log(sim, &first);
    db = must_open(SIM_DATABASE, &options);
    const struct sim_event *events = sim_log(sim, &count);
    uint64_t bytes = 0;
    for (size_t i = first; i < count; i++)
        bytes += events[i].action <= SIM_WRITE ? events[i].length : 0;
    assert_int_equal(hail_last_recovery(db).updates_redone, rows_since);
    assert_int_equal(must_count_rows(db), rows_at_epoch + rows_since);
    must_close(db);
    sim_free(sim);
    return bytes;
}

static void recovery_follows_the_journal_and_not_the_database(void **state)
{
    (void)state;
    uint64_t small = bytes_moved_by_recovery(2000, 50);
    uint64_t large = bytes_moved_by_recovery(40000, 50);
    uint64_t longer = bytes_moved_by_recovery(40000, 2000);
    print_message("recovery moved %" PRIu64 " bytes; %" PRIu64
                  " for 20 times the database, %" PRIu64 " for 40 times the updates\n",
                  small, large, longer);
    assert_true(large < 2 * small);
    assert_true(longer > 4 * large);
}

enum {
    TELLERS = 3,
    BACKUPS = 4
};

static void transfer_or_back_up(void *context, int process)
{
    struct random random = random_seeded(1, (uint64_t)process);
    hail_db *db = must_open("bank.db", context);
    hail_bytes value;
    int64_t transfers = 0;
    while (process < TELLERS && hail_get(db, bytes_of("done"), &value) == HAIL_ENOTFOUND)
        assert_ok(db, bank_transfer(db, process, &random, HAIL_NOSYNC, &transfers));
    for (int i = 0; process == TELLERS && i < BACKUPS; i++) {
        for (uint64_t commits = statistics_of(db).commits;
             statistics_of(db).commits < commits + 500;)
            hail_linux_system()->yield(NULL);
        char path[32];
        snprintf(path, sizeof path, "backup%d", i);
        assert_ok(db, hail_backup(db, path));
    }
    must_put(db, "done", "");
    must_close(db);
}

static int64_t audited_transfers(const char *path)
{
    hail_options options = tiny_options(NULL);
    options.create = false;
    options.read_only = true;
    hail_db *db = must_open(path, &options);
    int64_t transfers[SIM_MAX_PROCESSES], total = 0;
    assert_ok(db, bank_audit(db, transfers));
    must_be_sound(db);
    must_close(db);
    for (int teller = 0; teller < TELLERS; teller++)
        total += transfers[teller];
    return total;
}

static void backups_among_real_writers_are_consistent(void **state)
{
    (void)state;
    hail_options options = tiny_options(NULL);
    options.pool_bytes = 64 << 10;
    options.journal_keep = true;
    run_children(TELLERS + 1, transfer_or_back_up, &options);
    int64_t earlier = 0;
    for (int i = 0; i < BACKUPS; i++) {
        char path[32];
        snprintf(path, sizeof path, "backup%d", i);
        int64_t transfers = audited_transfers(path);
        assert_true(transfers > earlier);
        earlier = transfers;
        assert_code(hail_roll_forward(path, "bank.db", NULL, NULL, NULL, NULL), HAIL_OK);
        assert_int_equal(audited_transfers(path), audited_transfers("bank.db"));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backup_rolls_to_the_end_without_its_original),
        cmocka_unit_test(a_backup_rolls_to_a_transaction_or_a_time_and_then_on),
        cmocka_unit_test(a_backup_rolls_through_a_crash_of_its_original),
        cmocka_unit_test(a_backup_that_was_updated_or_lacks_a_generation_is_refused),
        cmocka_unit_test(only_a_real_update_spoils_a_backup),
        cmocka_unit_test(a_time_before_the_backup_is_refused),
        cmocka_unit_test(a_missing_last_generation_is_noticed_while_the_original_is_there),
        cmocka_unit_test(a_reader_can_back_up_a_database_that_nobody_writes),
        cmocka_unit_test(forward_recovery_can_be_interrupted_anywhere),
        cmocka_unit_test(backward_recovery_can_be_interrupted_anywhere),
        cmocka_unit_test(an_open_trusts_no_header_that_was_never_synced),
        cmocka_unit_test(recovery_syncs_the_journal_before_it_restores_a_block),
        cmocka_unit_test(an_empty_batch_that_was_lost_is_written_again),
        cmocka_unit_test(recovery_follows_the_journal_and_not_the_database),
        scratch_test(backups_among_real_writers_are_consistent),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
