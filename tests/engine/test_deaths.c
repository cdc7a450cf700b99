/*
 * One process is killed at every seventh of its moments, or with TEST_SEEDS=1 at each, while it
 * does anything but change the tree. The others must not notice. Also runs under the sanitizers.
 */
#include "tests/engine/support/harness.h"

#define BACKUP SIM_DIRECTORY "/backup"

enum {
    FIRST_ROWS = 200,
    ALL_ROWS = 260
};

enum role {
    VICTIM,
    WRITER,
    WATCHER,
    ROLES
};

struct story {
    struct sim *sim;
    hail_options options;
    void (*victim_does)(const struct story *story, hail_db *db);
    uint64_t moment;
    uint64_t durable_rows;
    bool writer_is_in, victim_is_done, stopped;
};

/* Its helper flushes the writer's journal and runs the epochs. */
static void be_idle(const struct story *story, hail_db *db)
{
    (void)db;
    while (story->durable_rows < ALL_ROWS)
        sim_sleep(story->sim, NS_PER_MS);
}

static void read_everything(const struct story *story, hail_db *db)
{
    (void)story;
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    while (hail_cursor_next(cursor, NULL, NULL) == HAIL_OK)
        continue;
    hail_cursor_close(cursor);
}

static void back_up_and_check(const struct story *story, hail_db *db)
{
    (void)story;
    assert_ok(db, hail_backup(db, BACKUP));
    must_be_sound(db);
}

static void play_victim(struct story *story)
{
    hail_options options = story->options;
    options.manual_tick = story->victim_does != be_idle;
    while (!story->writer_is_in)
        sim_sleep(story->sim, NS_PER_MS / 10);
    sim_arm_for(story->sim, VICTIM, SIM_KILL_ONE, story->moment);
    hail_db *db = must_open(SIM_DATABASE, &options);
    story->victim_does(story, db);
    must_close(db);
    story->victim_is_done = true;
}

static bool goes_on(struct story *story, hail_db *db, int result)
{
    if (result != HAIL_OK) {
        check_code(result, HAIL_ERECOVER, hail_message(db), __FILE__, __LINE__);
        assert_contains(hail_message(db), "died while it was syncing " SIM_DATABASE ";");
        story->stopped = true;
    }
    return result == HAIL_OK;
}

static void play_writer(struct story *story)
{
    hail_db *db = must_open(SIM_DATABASE, &story->options);
    story->writer_is_in = true;
    for (uint64_t row = FIRST_ROWS; row < ALL_ROWS && goes_on(story, db, try_put_row(db, row));
         row++) {
        sim_sleep(story->sim, NS_PER_MS / 2);
        if (row % 20 == 19 && goes_on(story, db, hail_sync(db)))
            story->durable_rows = row + 1;
    }
    while (!story->victim_is_done && !sim_was_killed(story->sim, VICTIM))
        sim_sleep(story->sim, NS_PER_MS);
    goes_on(story, db, hail_epoch(db));
    assert_code(hail_close(db, NULL, NULL), story->stopped ? HAIL_ERECOVER : HAIL_OK);
}

/* It cannot release what the victim held, and must get by all the same. */
static void play_watcher(struct story *story)
{
    hail_options options = story->options;
    options.read_only = true;
    hail_db *db = must_open(SIM_DATABASE, &options);
    while (!story->victim_is_done && !sim_was_killed(story->sim, VICTIM))
        sim_sleep(story->sim, NS_PER_MS / 4);
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    uint64_t rows = 0;
    int result = HAIL_OK;
    while ((result = hail_cursor_next(cursor, NULL, NULL)) == HAIL_OK)
        rows++;
    assert_true(result == HAIL_ERECOVER || (result == HAIL_ENOTFOUND && rows >= FIRST_ROWS));
    hail_cursor_close(cursor);
    must_close(db);
}

static void play(void *story, int role)
{
    (role == VICTIM ? play_victim : role == WRITER ? play_writer : play_watcher)(story);
}

static void tell(struct story *story)
{
    story->sim =
        sim_new(&(struct sim_settings){.seed = story->moment, .switching = SIM_AT_EVERY_STEP});
    story->options = tiny_options(story->sim);
    story->options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    story->options.epoch_journal_bytes = 16 << 10;
    story->options.flush_interval_ms = 4;
    hail_db *db = must_open(SIM_DATABASE, &story->options);
    put_rows(db, 0, FIRST_ROWS);
    must_close(db);

    if (!sim_run(story->sim, ROLES, play, story))
        fail_msg("they hung after a death at moment %" PRIu64, story->moment);
    sim_disarm(story->sim);
    cut_power(story->sim);
    db = must_open(SIM_DATABASE, &story->options);
    assert_true(must_count_rows(db) >= (story->stopped ? story->durable_rows : ALL_ROWS));
    must_close(db);
    sim_free(story->sim);
}

/* Returns the share of the deaths, in percent, that stopped the database. */
static uint64_t kill_throughout(void (*victim_does)(const struct story *story, hail_db *db))
{
    uint64_t stride = (seeds_to_try(0).end > 0 ? 1 : 7) * slowdown();
    uint64_t deaths = 0, stops = 0;
    for (uint64_t moment = 1, misses = 0; misses < 3; moment += stride) {
        struct story story = {.victim_does = victim_does, .moment = moment};
        tell(&story);
        misses += story.victim_is_done;
        deaths += !story.victim_is_done;
        stops += story.stopped;
    }
    print_message("%" PRIu64 " deaths, %" PRIu64 " of them in a sync of the database\n", deaths,
                  stops);
    assert_true(deaths * stride > 1000);
    return (100 * stops + deaths - 1) / max_u64(deaths, 1);
}

static void a_reader_stops_nobody(void **state)
{
    (void)state;
    assert_int_equal(kill_throughout(read_everything), 0);
}

static void an_idle_process_stops_others_only_in_a_sync_of_the_database(void **state)
{
    (void)state;
    assert_in_range(kill_throughout(be_idle), 0, 5);
}

static void and_so_does_a_backup(void **state)
{
    (void)state;
    assert_in_range(kill_throughout(back_up_and_check), 0, 5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_stops_nobody),
        cmocka_unit_test(an_idle_process_stops_others_only_in_a_sync_of_the_database),
        cmocka_unit_test(and_so_does_a_backup),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
