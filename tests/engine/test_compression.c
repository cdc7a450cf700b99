/* A compressed journal. The crash tests cut the power under it too. Also runs under the sanitizers.
 */
#include "engine/format/batch.h"
#include "engine/format/compression.h"
#include "tests/engine/support/snapshot.h"

enum {
    MOST_BYTES = 3000
};

static void fill_from_alphabet(struct random *random, uint8_t *bytes, size_t size)
{
    uint64_t letters = UINT64_C(1) << random_below(random, 9);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_below(random, letters);
}

/* Exact allocations let the sanitizers see any byte too many. */
static void records_come_back_and_damage_stays_in_bounds(void **state)
{
    (void)state;
    unsigned shrunk = 0, left = 0;
    FOR_SEEDS(seed, 2000)
    {
        struct random random = random_seeded(seed, 0);
        size_t size = 1 + random_below(&random, MOST_BYTES), wrap = 1 + random_below(&random, size);
        g_autofree uint8_t *records = g_malloc(size), *buffer = g_malloc(size);
        fill_from_alphabet(&random, records, size);
        const hail_bytes parts[] = {{records, wrap}, {records + wrap, size - wrap}};
        hail_bytes stored = {buffer, compress_records(parts, buffer)};
        ++*(stored.size > 0 ? &shrunk : &left);
        if (stored.size == 0)
            continue;
        assert_true(stored.size < size);
        assert_int_equal(expanded_bytes(stored), size);
        g_autofree uint8_t *again = g_malloc(size);
        assert_true(expand_records(stored, again));
        assert_memory_equal(again, records, size);

        assert_false(expand_records((hail_bytes){buffer, stored.size - 1}, again));
        buffer[random_below(&random, stored.size)] ^= 1 << random_below(&random, 8);
        if (expanded_bytes(stored) <= size)
            (void)expand_records(stored, again);
    }
    assert_true(shrunk > 0 && left > 0);
}

static struct snapshot crash_with(hail_codec codec, uint64_t *journal_bytes)
{
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.journal_compression = codec;
    options.journal_zeroing = false;
    options.pool_bytes = options.journal_switch_bytes = 1 << 20;
    hail_db *db = must_open(SIM_DATABASE, &options);
    for (int row = 0; row < 1000; row++) {
        char key[16];
        snprintf(key, sizeof key, "row %d", row);
        must_put(db, key, "the same old story");
    }
    assert_ok(db, hail_sync(db));
    *journal_bytes = statistics_of(db).journal_bytes_written;
    crash_with_open(sim, db, SIM_POWER_CUT);
    struct snapshot snapshot = snapshot_take(sim);
    sim_free(sim);
    return snapshot;
}

static uint32_t journal_version(const struct snapshot *snapshot)
{
    return ((const struct generation_header *)(void *)snapshot->files[1].bytes)->version;
}

static int count_puts(void *count, const hail_record *record)
{
    *(unsigned *)count += record->type == HAIL_RECORD_PUT;
    return HAIL_OK;
}

static void it_is_smaller_marked_as_newer_and_needs_no_setting_to_be_read(void **state)
{
    (void)state;
    uint64_t plain_bytes = 0, compressed_bytes = 0;
    struct snapshot plain = crash_with(HAIL_CODEC_NONE, &plain_bytes);
    struct snapshot compressed = crash_with(HAIL_CODEC_LZ4, &compressed_bytes);
    assert_in_range(compressed_bytes, 1, plain_bytes * 3 / 4);
    assert_int_equal(journal_version(&plain), 1);
    assert_int_equal(journal_version(&compressed), 2);

    struct sim *sim = snapshot_boot(&compressed);
    hail_options options = tiny_options(sim);
    unsigned puts = 0;
    assert_code(hail_read_journal(SIM_DATABASE, &options, count_puts, &puts, NULL), HAIL_OK);
    assert_int_equal(puts, 1000);
    hail_db *db = must_open(SIM_DATABASE, &options);
    assert_int_equal(must_be_sound(db).keys, 1000);
    assert_value(db, "row 999", "the same old story");
    must_close(db);
    sim_free(sim);
    snapshot_free(&plain);
    snapshot_free(&compressed);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_back_and_damage_stays_in_bounds),
        cmocka_unit_test(it_is_smaller_marked_as_newer_and_needs_no_setting_to_be_read),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
