/* What makes the engine fast, counted and not timed. Also runs under the sanitizers. */
#include "engine/os/system.h"
#include "tests/engine/support/harness.h"

static void recurring_strings_are_stored_about_once_in_a_leaf(void **state)
{
    (void)state;
    enum {
        KEYS = 20000,
        DISTINCT_VALUES = 48,
        VALUE_BYTES = 20,
        ENTRY_BYTES = 6
    };
    struct sim *sim = sim_seeded(1);
    hail_options options = hail_default_options();
    options.create = options.manual_tick = true;
    options.pool_bytes = 1 << 20;
    options.system = sim_system(sim);
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (unsigned i = 0; i < KEYS; i++) {
        char key[16], value[VALUE_BYTES + 1];
        snprintf(key, sizeof key, "%05u", i * 7919 % KEYS);
        snprintf(value, sizeof value, "%0*u", VALUE_BYTES, i * 31 % DISTINCT_VALUES);
        must_put(db, key, value);
    }
    hail_level_report leaves = must_be_sound(db).levels[0];
    uint64_t once_each = DISTINCT_VALUES * (VALUE_BYTES + 1) + options.block_bytes / 16;
    assert_in_range(leaves.used_bytes - (uint64_t)KEYS * ENTRY_BYTES, 1,
                    leaves.nodes * once_each * 5 / 4);
    assert_in_range(leaves.nodes, 1, KEYS / 250);
    must_close(db);
    sim_free(sim);
}

static struct {
    hail_db *writer;
    uint64_t journal_writes;
} during_sync;

static int write_rows_and_sync(void *context, int file, hail_reason reason)
{
    hail_db *db = during_sync.writer;
    if (db != NULL) {
        during_sync.writer = NULL;
        uint64_t before = statistics_of(db).journal_writes;
        put_rows(db, 1, 300); /* about half the journal buffer */
        during_sync.journal_writes = statistics_of(db).journal_writes - before;
    }
    return hail_linux_system()->sync(context, file, reason);
}

static void others_write_the_journal_while_one_syncs_it(void **state)
{
    (void)state;
    struct hail_system system = *hail_linux_system();
    system.sync = write_rows_and_sync;
    hail_options options = tiny_options(NULL);
    options.pool_bytes = 1 << 20;
    options.manual_tick = true;
    options.system = &system;
    hail_db *syncer = must_open("test.db", &options);
    hail_db *writer = must_open("test.db", &options);
    put_rows(syncer, 0, 1);
    during_sync.writer = writer;
    assert_ok(syncer, hail_sync(syncer));
    assert_true(during_sync.journal_writes >= 2);

    /* That sync began too early to vouch for them. */
    uint64_t syncs = statistics_of(writer).journal_syncs;
    assert_ok(writer, hail_sync(writer));
    assert_int_equal(statistics_of(writer).journal_syncs, syncs + 1);
    must_close(writer);
    must_close(syncer);
}

static void scan_until_misses(hail_db *db, hail_cursor *cursor, uint64_t misses)
{
    hail_bytes key, value;
    while (statistics_of(db).pool_misses < misses)
        assert_ok(db, hail_cursor_next(cursor, &key, &value));
}

static void a_block_whose_eviction_would_cost_a_sync_is_passed_over(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 2000);
    assert_ok(db, hail_epoch(db));
    assert_int_equal(must_count_rows(db), 2000); /* cools the inner nodes */
    put_rows(db, 1, 2);
    hail_statistics before = statistics_of(db);

    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    scan_until_misses(db, cursor, before.pool_misses + before.pool_blocks * 3);
    assert_int_equal(statistics_of(db).journal_syncs, before.journal_syncs);
    hail_cursor_close(cursor);
    must_close(db);
    sim_free(sim);
}

static hail_statistics after_rows(hail_options options, uint64_t rows, uint64_t *leaves)
{
    struct sim *sim = sim_seeded(1);
    options.system = sim_system(sim);
    options.manual_tick = true;
    hail_db *db = must_open(SIM_DATABASE, &options);
    struct random random = random_seeded(1, 0);
    for (uint64_t row = 0; row < rows; row++) {
        char key[32];
        snprintf(key, sizeof key, "%" PRIx64, random_next(&random));
        must_put(db, key, key);
        assert_ok(db, hail_tick(db));
    }
    hail_statistics statistics = statistics_of(db);
    *leaves = must_be_sound(db).levels[0].nodes;
    must_close(db);
    sim_free(sim);
    return statistics;
}

static void leaves_are_fuller_once_the_pool_is_outgrown(void **state)
{
    (void)state;
    hail_options options = tiny_options(NULL);
    uint64_t leaves_within = 0, leaves_beyond = 0;
    options.pool_bytes = 1 << 20;
    assert_int_equal(after_rows(options, 8000, &leaves_within).shifts, 0);
    options.pool_bytes = 256 << 10;
    assert_true(after_rows(options, 8000, &leaves_beyond).shifts > 0);
    assert_in_range(leaves_beyond, 1, leaves_within * 95 / 100);
}

static void images_that_are_ignored_bring_on_no_epochs(void **state)
{
    (void)state;
    hail_options options = tiny_options(NULL);
    options.epoch_journal_bytes = 64 << 10;
    options.epoch_interval_ms = UINT32_MAX;
    options.flush_interval_ms = 1000;
    options.pool_bytes = 64 << 10;
    uint64_t leaves = 0;
    hail_statistics counted = after_rows(options, 8000, &leaves);
    options.epoch_ignores_images = true;
    hail_statistics ignored = after_rows(options, 8000, &leaves);
    assert_in_range(counted.journal_bytes_written / options.epoch_journal_bytes, counted.epochs,
                    counted.epochs * 5 / 4);
    assert_in_range(ignored.epochs, 3, counted.epochs / 5);
    assert_in_range(ignored.before_images, 1, counted.before_images / 3);
}

static void a_scan_visits_each_leaf_once_and_seldom_descends(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.pool_bytes = 4 << 20;
    hail_db *db = must_open(SIM_DATABASE, &options);
    put_rows(db, 0, 5000);
    hail_integ_report tree = must_be_sound(db);
    assert_true(tree.depth >= 3);
    uint64_t hits = statistics_of(db).pool_hits;
    uint64_t rows = 0;
    assert_ok(db, count_rows(db, &rows));
    assert_int_equal(rows, 5000);
    assert_in_range(statistics_of(db).pool_hits - hits, tree.levels[0].nodes,
                    tree.levels[0].nodes + (tree.levels[1].nodes + 1) * tree.depth);
    must_close(db);
    sim_free(sim);
}

/* A disk whose speed the test chooses, on a clock that only its reads advance. */
static struct {
    uint64_t now_ns, read_ns;
    uint64_t announced[3], announcements;
    uint64_t evictions, announced_evictions;
} disk;

static uint64_t disk_clock(void *context)
{
    (void)context;
    return disk.now_ns;
}

static int64_t disk_read(void *context, int file, void *data, size_t size, uint64_t offset,
                         hail_reason reason)
{
    disk.now_ns += disk.read_ns;
    return hail_linux_system()->read(context, file, data, size, offset, reason);
}

static void disk_will_read(void *context, int file, uint64_t offset, uint64_t size_bytes)
{
    disk.announced[disk.announcements++ % G_N_ELEMENTS(disk.announced)] = offset;
    hail_linux_system()->will_read(context, file, offset, size_bytes);
}

static void note_eviction(void *context, const hail_io_event *event)
{
    (void)context;
    bool was_announced = false;
    for (size_t i = 0; i < G_N_ELEMENTS(disk.announced); i++)
        was_announced |= disk.announced[i] == event->offset;
    disk.evictions += event->reason == HAIL_FOR_EVICTION;
    disk.announced_evictions += event->reason == HAIL_FOR_EVICTION && was_announced;
}

static void evictions_announce_their_reads_only_while_misses_are_slow(void **state)
{
    (void)state;
    struct hail_system system = *hail_linux_system();
    system.monotonic_ns = disk_clock;
    system.read = disk_read;
    system.will_read = disk_will_read;
    hail_options options = tiny_options(NULL);
    options.manual_tick = true;
    options.system = &system;
    options.observer = note_eviction;
    hail_db *db = must_open("test.db", &options);
    put_rows(db, 0, 400);
    assert_true(disk.evictions > 100);
    assert_int_equal(disk.announcements, 0);

    disk.read_ns = NS_PER_MS;
    disk.evictions = 0;
    put_rows(db, 400, 800);
    assert_in_range(disk.announced_evictions, disk.evictions * 9 / 10, disk.evictions);

    disk.read_ns = 0;
    put_rows(db, 800, 900);
    uint64_t announcements = disk.announcements;
    put_rows(db, 900, 1000);
    assert_int_equal(disk.announcements, announcements);
    must_close(db);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recurring_strings_are_stored_about_once_in_a_leaf),
        scratch_test(others_write_the_journal_while_one_syncs_it),
        cmocka_unit_test(a_block_whose_eviction_would_cost_a_sync_is_passed_over),
        cmocka_unit_test(leaves_are_fuller_once_the_pool_is_outgrown),
        cmocka_unit_test(images_that_are_ignored_bring_on_no_epochs),
        cmocka_unit_test(a_scan_visits_each_leaf_once_and_seldom_descends),
        scratch_test(evictions_announce_their_reads_only_while_misses_are_slow),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
