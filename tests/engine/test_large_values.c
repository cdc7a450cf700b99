/* Values that take overflow blocks. Also runs under the sanitizers. */
#include "engine/format/overflow.h"
#include "tests/engine/support/snapshot.h"

static uint8_t pattern[HAIL_MAX_LARGE_VALUE_BYTES + 256];

static hail_bytes value_of(size_t size)
{
    return (hail_bytes){pattern + size % 251, size};
}

static hail_options roomy_options(struct sim *sim, uint32_t block_bytes)
{
    hail_options options = tiny_options(sim);
    options.block_bytes = block_bytes;
    options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * block_bytes;
    options.journal_buffer_bytes = 4 << 20;
    options.journal_switch_bytes = 8 << 20;
    return options;
}

static void expect_size(hail_db *db, const char *key, size_t size)
{
    hail_bytes got, found;
    assert_ok(db, hail_get(db, bytes_of(key), &got));
    assert_int_equal(compare_bytes(got, value_of(size)), 0);
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    assert_ok(db, hail_cursor_seek(cursor, bytes_of(key), &found, &got));
    assert_int_equal(compare_bytes(got, value_of(size)), 0);
    hail_cursor_close(cursor);
}

static void every_size_survives_at_every_block_size(void **state)
{
    (void)state;
    for (uint32_t block = HAIL_MIN_BLOCK_BYTES; block <= HAIL_MAX_BLOCK_BYTES; block *= 2) {
        const size_t piece = overflow_capacity(block);
        const size_t sizes[] = {
            block / 4, block / 4 + 1, piece, piece + 1, 7, 3 * piece, HAIL_MAX_LARGE_VALUE_BYTES};
        struct sim *sim = sim_seeded(block);
        hail_options options = roomy_options(sim, block);
        hail_db *db = must_open(SIM_DATABASE, &options);
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
            if (i % 2 == 0)
                assert_ok(db, hail_begin(db, 0));
            assert_ok(db, hail_put(db, bytes_of("key"), value_of(sizes[i])));
            expect_size(db, "key", sizes[i]);
            assert_ok(db, i % 2 == 0 ? hail_commit(db) : hail_sync(db));
            crash_with_open(sim, db, SIM_POWER_CUT);

            db = must_open(SIM_DATABASE, &options);
            expect_size(db, "key", sizes[i]);
            hail_integ_report report = must_be_sound(db);
            bool is_large = sizes[i] > block / 4;
            assert_int_equal(report.value_bytes, sizes[i]);
            assert_int_equal(report.large_values, is_large);
            assert_int_equal(report.overflow_blocks, is_large ? (sizes[i] + piece - 1) / piece : 0);
        }
        must_close(db);
        sim_free(sim);
    }
}

static void freed_blocks_are_used_again(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = roomy_options(sim, 1024);
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (int round = 0; round < 20; round++)
        assert_ok(db, hail_put(db, bytes_of("key"), value_of(10 * overflow_capacity(1024))));
    assert_int_equal(must_be_sound(db).blocks, 1 + 10 + 10);
    assert_ok(db, hail_delete(db, bytes_of("key")));
    assert_int_equal(must_be_sound(db).free_blocks, 20);
    put_rows(db, 0, 50);
    assert_int_equal(must_be_sound(db).blocks, 21);
    must_close(db);
    sim_free(sim);
}

static void a_value_past_a_limit_is_refused(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = roomy_options(sim, 1024);
    options.journal_buffer_bytes = 64 << 10;
    hail_db *db = must_open(SIM_DATABASE, &options);
    assert_code(hail_put(db, bytes_of("k"), value_of(HAIL_MAX_LARGE_VALUE_BYTES + 1)), HAIL_ELIMIT);
    assert_contains(hail_message(db), "limit of 1048576");
    assert_code(hail_put(db, bytes_of("k"), value_of(32 << 10)), HAIL_ELIMIT);
    assert_contains(hail_message(db), "half the journal buffer");
    assert_ok(db, hail_put(db, bytes_of("k"), value_of((32 << 10) - 1)));
    must_close(db);
    sim_free(sim);
}

static void a_full_disk_keeps_the_old_value_and_loses_no_block(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = roomy_options(sim, 1024);
    hail_db *db = must_open(SIM_DATABASE, &options);
    sim_limit_database(sim, 100 << 10);
    assert_ok(db, hail_put(db, bytes_of("key"), value_of(5000)));
    assert_code(hail_put(db, bytes_of("key"), value_of(200000)), HAIL_ENOSPC);
    expect_size(db, "key", 5000);
    assert_true(must_be_sound(db).free_blocks > 20);
    assert_ok(db, hail_put(db, bytes_of("other"), value_of(20000)));
    must_close(db);
    sim_free(sim);
}

static uint32_t database_version(const hail_options *options)
{
    hail_header_info info;
    assert_code(hail_read_header(SIM_DATABASE, options, &info, NULL), HAIL_OK);
    return info.format_version;
}

/* Release 1.0 refuses any version but 1 as newer. */
static void files_are_newer_only_while_they_hold_one(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = roomy_options(sim, 1024);
    hail_db *db = must_open(SIM_DATABASE, &options);
    assert_ok(db, hail_put(db, bytes_of("key"), value_of(256)));
    assert_ok(db, hail_sync(db));
    assert_ok(db, hail_put(db, bytes_of("key"), value_of(257)));
    assert_ok(db, hail_sync(db));

    struct snapshot files = snapshot_take(sim);
    assert_int_equal(files.count, 3);
    assert_int_equal(database_version(&options), 1);
    assert_int_equal(((struct generation_header *)(void *)files.files[1].bytes)->version, 1);
    assert_int_equal(((struct generation_header *)(void *)files.files[2].bytes)->version, 3);
    snapshot_free(&files);

    must_close(db);
    assert_int_equal(database_version(&options), 2);
    db = must_open(SIM_DATABASE, &options);
    must_put(db, "key", "small again");
    must_close(db);
    assert_int_equal(database_version(&options), 1);
    sim_free(sim);
}

static struct snapshot database_of_one_value(size_t size)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = roomy_options(sim, 1024);
    hail_db *db = must_open(SIM_DATABASE, &options);
    assert_ok(db, hail_put(db, bytes_of("key"), value_of(size)));
    must_close(db);
    struct snapshot snapshot = snapshot_take(sim);
    sim_free(sim);
    return snapshot;
}

/* Were the delete journaled first, no recovery could ever get past it. */
static void a_damaged_chain_is_named_and_stops_nothing_else(void **state)
{
    (void)state;
    struct snapshot sound = database_of_one_value(4000);
    const size_t fields[] = {offsetof(struct overflow, next), offsetof(struct overflow, identity),
                             offsetof(struct block, kind), offsetof(struct block, front_bytes)};
    FOR_SEEDS(seed, 80)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(&sound);
        uint8_t *block = damaged.files[0].bytes + block_offset(1024, 2 + random_below(&random, 5));
        block[fields[seed % 4]] ^= (uint8_t)(1 + random_below(&random, 7));
        if (block_used_bytes((struct block *)(void *)block) <= 1024)
            block_seal((struct block *)(void *)block);

        struct sim *sim = snapshot_boot(&damaged);
        hail_options options = roomy_options(sim, 1024);
        hail_db *db = must_open(SIM_DATABASE, &options);
        hail_bytes value;
        assert_code(hail_get(db, bytes_of("key"), &value), HAIL_ECORRUPT);
        assert_contains(hail_message(db), "block");
        assert_code(hail_delete(db, bytes_of("key")), HAIL_ECORRUPT);
        assert_code(hail_integ(db, NULL), HAIL_ECORRUPT);
        must_put(db, "other", "still works");
        must_close(db);
        sim_free(sim);
        snapshot_free(&damaged);
    }
    snapshot_free(&sound);
}

/* Process 0 replaces the value again and again, and its blocks go at once to the next. */
static void replace_or_read(void *sim, int process)
{
    hail_options options = roomy_options(sim, 1024);
    options.read_only = process == 2;
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (size_t round = 0; round < 30; round++) {
        hail_bytes value = value_of(2000 + 97 * round);
        if (process == 0)
            assert_ok(db, hail_put(db, bytes_of("key"), value));
        else
            assert_ok(db, hail_get(db, bytes_of("key"), &value));
        assert_int_equal(compare_bytes(value, value_of(value.size)), 0);
    }
    must_close(db);
}

static void a_reader_never_gets_a_mixture(void **state)
{
    (void)state;
    struct snapshot start = database_of_one_value(3000);
    FOR_SEEDS(seed, 40)
    {
        struct sim *sim =
            sim_new(&(struct sim_settings){.seed = seed, .switching = SIM_AT_SOME_STEPS});
        snapshot_install(sim, &start.files[0]);
        assert_true(sim_run(sim, 3, replace_or_read, sim));
        sim_free(sim);
    }
    snapshot_free(&start);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_survives_at_every_block_size),
        cmocka_unit_test(freed_blocks_are_used_again),
        cmocka_unit_test(a_value_past_a_limit_is_refused),
        cmocka_unit_test(a_full_disk_keeps_the_old_value_and_loses_no_block),
        cmocka_unit_test(files_are_newer_only_while_they_hold_one),
        cmocka_unit_test(a_damaged_chain_is_named_and_stops_nothing_else),
        cmocka_unit_test(a_reader_never_gets_a_mixture),
    };
    struct random random = random_seeded(1, 0);
    random_fill(&random, pattern, sizeof pattern);
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
