/* Batches of I/O, by io_uring and by threads. Also runs under the sanitizers. */
#include "engine/os/queue.h"
#include "tests/engine/support/harness.h"

#include <errno.h>

enum {
    ROWS = 12000
};

static hail_options async_options(struct sim *sim)
{
    hail_options options = tiny_options(sim);
    options.pool_bytes = 512 << 10;
    options.epoch_journal_bytes = 64 << 20;
    options.async_io = true;
    return options;
}

static int forbid_ring(void *context, uint32_t depth, int locked_file, void **ring)
{
    (void)context, (void)depth, (void)locked_file, (void)ring;
    return -EPERM;
}

static void put_slowly(void *sim, int process)
{
    (void)process;
    hail_options options = async_options(sim);
    options.manual_tick = false;
    options.flush_interval_ms = 4;
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (uint64_t row = 0; row < ROWS; row++) {
        put_rows(db, row, row + 1);
        sim_sleep(sim, 100000);
    }
    hail_statistics seen = statistics_of(db);
    assert_true(seen.blocks_written_by_background > ROWS / 8);
    assert_in_range(seen.blocks_written_by_client, 0, seen.blocks_written / 50);
    assert_in_range(seen.blocks_written_by_background, 0, seen.buffers_allocated * 5 / 4);
    assert_int_equal(must_count_rows(db), ROWS);
    must_close(db);
}

static void a_worker_finds_its_victims_clean(void **state)
{
    (void)state;
    for (int forbidden = false; forbidden <= true; forbidden++) {
        struct sim *sim = sim_new(&(struct sim_settings){.seed = 1, .no_io_uring = forbidden});
        assert_true(sim_run(sim, 1, put_slowly, sim));
        sim_free(sim);
    }
}

/* The writes of one batch have the same start. */
static struct {
    hail_io_event last;
    uint64_t in_batches[HAIL_REASON_COUNT];
} watched;

static void watch(void *context, const hail_io_event *event)
{
    (void)context;
    if (event->kind == HAIL_IO_WRITE && event->start_ns == watched.last.start_ns) {
        watched.in_batches[event->reason]++;
        assert_true(event->reason == HAIL_FOR_RECOVERY || event->offset > watched.last.offset);
    }
    watched.last = *event;
}

static void crash_after_rows(void *options, int index)
{
    (void)index;
    hail_db *db = must_open("test.db", options);
    put_rows(db, ROWS / 2, ROWS);
    assert_ok(db, hail_sync(db));
    _Exit(0);
}

static hail_statistics work_crash_and_back_up(const struct hail_system *system)
{
    memset(&watched, 0, sizeof watched);
    hail_options options = async_options(NULL);
    options.system = system;
    options.observer = watch;
    options.manual_tick = true;
    hail_db *db = must_open("test.db", &options);
    put_rows(db, 0, ROWS / 2);
    must_close(db);
    run_children(1, crash_after_rows, &options);

    db = must_open("test.db", &options);
    assert_true(hail_last_recovery(db).blocks_restored > QUEUE_DEPTH);
    assert_ok(db, hail_backup(db, "copy.db"));
    hail_statistics statistics = statistics_of(db);
    must_close(db);
    db = must_open("copy.db", &options);
    assert_int_equal(must_count_rows(db), ROWS);
    must_be_sound(db);
    must_close(db);

    const hail_reason reasons[] = {HAIL_FOR_BACKGROUND, HAIL_FOR_EPOCH, HAIL_FOR_RECOVERY,
                                   HAIL_FOR_BACKUP};
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        assert_true(watched.in_batches[reasons[i]] >= 10);
    return statistics;
}

static void threads_stand_in_for_a_forbidden_ring(void **state)
{
    (void)state;
    struct hail_system system = *hail_linux_system();
    system.ring_open = forbid_ring;
    hail_statistics statistics = work_crash_and_back_up(&system);
    assert_true(statistics.batches_by_threads > 0 && statistics.batches_by_io_uring == 0);
}

static void *ring_or_skip(int file)
{
    void *ring = NULL;
    if (hail_linux_system()->ring_open(NULL, QUEUE_DEPTH, file, &ring) != 0)
        skip();
    return ring;
}

static void evictions_epochs_recovery_and_backup_go_through_the_ring(void **state)
{
    (void)state;
    assert_int_equal(hail_linux_system()->ring_close(NULL, ring_or_skip(2)), 0);
    hail_statistics statistics = work_crash_and_back_up(NULL);
    assert_true(statistics.batches_by_io_uring > 0 && statistics.batches_by_threads == 0);
}

/* Otherwise a dead process's write could land on top of a survivor's newer one. */
static void a_ring_keeps_its_owner_looking_alive(void **state)
{
    (void)state;
    const struct hail_system *system = hail_linux_system();
    int owner = system->open(NULL, "locked", HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0600);
    int onlooker = system->open(NULL, "locked", 0, 0);
    assert_int_equal(system->lock(NULL, owner, 7, HAIL_LOCK_TRY), 0);
    void *ring = ring_or_skip(owner);
    assert_int_equal(system->close(NULL, owner), 0);
    assert_int_equal(system->is_locked(NULL, onlooker, 7, 1), 1);
    assert_int_equal(system->ring_close(NULL, ring), 0);
    assert_int_equal(system->close(NULL, onlooker), 0);
}

static int fail_second_write(void *context, void *ring, const struct hail_batch *batch)
{
    int result = sim_system(context)->ring_run(context, ring, batch);
    batch->transfers[1].result = -EIO;
    return result;
}

static void a_write_that_fails_in_a_batch_stops_the_database(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    struct hail_system system = *sim_system(sim);
    system.ring_run = fail_second_write;
    hail_options options = async_options(sim);
    options.system = &system;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 100);
    assert_code(hail_epoch(db), HAIL_EIO);
    assert_code(try_put_row(db, 100), HAIL_EIO);
    assert_code(hail_close(db, NULL, NULL), HAIL_EIO);
    sim_free(sim);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_finds_its_victims_clean),
        scratch_test(threads_stand_in_for_a_forbidden_ring),
        scratch_test(evictions_epochs_recovery_and_backup_go_through_the_ring),
        scratch_test(a_ring_keeps_its_owner_looking_alive),
        cmocka_unit_test(a_write_that_fails_in_a_batch_stops_the_database),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
