/*
 * Readers beside a commit that is larger than the pool: they see all of it or none, and do not wait
 * for its disk. Also runs under the sanitizers.
 */
#include "tests/engine/support/harness.h"

enum {
    KEYS = 400,
    EDITIONS = 4,
    WRITER = 0,
    READ_ONLY_READER = 1,
    PROCESSES = 3
};

struct story {
    struct sim *sim;
    uint64_t seed;
    int committing; /* the edition that is in hail_commit(), or 0 */
    bool is_over;
    unsigned early_gets, early_steps; /* that saw that edition */
};

/* Each edition rewrites half the keys and deletes the others, which the next puts back. */
static bool is_in_edition(int number, int edition)
{
    return (number + edition) % 2 == 0;
}

static hail_bytes key_of(int number, char text[16])
{
    return (hail_bytes){text, (size_t)snprintf(text, 16, "%04d", number)};
}

static void publish(struct story *story, hail_db *db, int edition)
{
    assert_ok(db, hail_begin(db, HAIL_NOSYNC));
    for (int number = 0; number < KEYS; number++) {
        char key[16], value[128];
        int size = snprintf(value, sizeof value, "%d %0100d", edition, number);
        if (is_in_edition(number, edition))
            assert_ok(db, hail_put(db, key_of(number, key), (hail_bytes){value, (size_t)size}));
        else if (edition > 1)
            assert_ok(db, hail_delete(db, key_of(number, key)));
    }
    story->committing = edition;
    assert_ok(db, hail_commit(db));
    story->committing = 0;
}

static int edition_in(hail_bytes value)
{
    return byte_at(value, 0) - '0';
}

/* Gives the earliest edition, from `least` on, that fits what is found. */
static int look_up(hail_db *db, int number, int least)
{
    char key[16];
    hail_bytes value;
    int result = hail_get(db, key_of(number, key), &value);
    if (result == HAIL_ENOTFOUND)
        return least + is_in_edition(number, least);
    assert_ok(db, result);
    assert_true(is_in_edition(number, edition_in(value)));
    return edition_in(value);
}

static int look_with_cursor(hail_db *db, hail_cursor *cursor, int number, bool goes_back)
{
    char text[16];
    hail_bytes key, value;
    assert_ok(db, hail_cursor_seek(cursor, key_of(number, text), &key, &value));
    int edition = edition_in(value);
    number += !is_in_edition(number, edition);
    assert_int_equal(compare_bytes(key, key_of(number, text)), 0);

    assert_ok(db, (goes_back ? hail_cursor_previous : hail_cursor_next)(cursor, &key, &value));
    assert_true(edition_in(value) >= edition);
    int step = is_in_edition(number, edition_in(value)) ? 2 : 1;
    assert_int_equal(compare_bytes(key, key_of(number + (goes_back ? -step : step), text)), 0);
    return edition_in(value);
}

static void read_two_in_a_transaction(hail_db *db, struct random *random)
{
    assert_ok(db, hail_begin(db, 0));
    int first = (int)random_below(random, KEYS), second = (int)random_below(random, KEYS);
    char key[16];
    hail_bytes value;
    bool has_first = hail_get(db, key_of(first, key), &value) == HAIL_OK;
    bool has_second = hail_get(db, key_of(second, key), &value) == HAIL_OK;
    if (hail_commit(db) == HAIL_OK)
        assert_int_equal(has_first == has_second, first % 2 == second % 2);
}

static void read_on(struct story *story, hail_db *db, int process)
{
    struct random random = random_seeded(story->seed, (uint64_t)process);
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    for (int latest = 1; !story->is_over; sim_sleep(story->sim, 20000)) {
        int number = 4 + (int)random_below(&random, KEYS - 8);
        bool by_cursor = random_below(&random, 2) == 0;
        int seen = by_cursor ? look_with_cursor(db, cursor, number, random_below(&random, 2) == 0)
                             : look_up(db, number, latest);
        assert_in_range(seen, latest, EDITIONS);
        latest = seen;
        *(by_cursor ? &story->early_steps : &story->early_gets) += seen == story->committing;
        if (story->seed % 2 == 1)
            read_two_in_a_transaction(db, &random);
    }
    hail_cursor_close(cursor);
}

static hail_options options_of(const struct story *story)
{
    hail_options options = tiny_options(story->sim);
    options.journal_buffer_bytes = 128 << 10;
    return options;
}

static void take_part(void *context, int process)
{
    struct story *story = context;
    hail_options options = options_of(story);
    options.read_only = process == READ_ONLY_READER;
    hail_db *db = must_open(SIM_DATABASE, &options);
    if (process != WRITER)
        read_on(story, db, process);
    for (int edition = 2; process == WRITER && edition <= EDITIONS; edition++)
        publish(story, db, edition);
    story->is_over = true;
    must_close(db);
}

static void readers_go_on_and_never_see_half(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 16)
    {
        struct sim_settings machine = {.seed = seed, .switching = SIM_AT_SOME_STEPS};
        struct story story = {.sim = sim_new(&machine), .seed = seed};
        hail_options options = options_of(&story);
        hail_db *db = must_open(SIM_DATABASE, &options);
        publish(&story, db, 1);
        assert_true(sim_run(story.sim, PROCESSES, take_part, &story));
        if (seed % 2 == 0) /* a transaction does wait for the keys that are being written */
            assert_true(story.early_gets > 30 && story.early_steps > 30);
        must_be_sound(db);
        must_close(db);
        sim_free(story.sim);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(readers_go_on_and_never_see_half)};
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
