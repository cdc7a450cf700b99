/* Damaged, foreign, missing and newer files are named, never misread. Also runs under the
 * sanitizers. */
#include "engine/format/batch.h"
#include "engine/format/block.h"
#include "tests/engine/support/snapshot.h"

static struct snapshot closed, crashed;

/* Opens, reads and checks all. Either that fails, or every row is there and right. */
static int read_everything(struct sim *sim, hail_error *error)
{
    hail_options options = tiny_options(sim);
    options.create = false;
    hail_db *db = NULL;
    int result = hail_open(SIM_DATABASE, &options, &db, error);
    if (result != HAIL_OK)
        return result;
    uint64_t rows = 0;
    result = count_rows(db, &rows);
    if (result == HAIL_OK) {
        assert_int_equal(rows, SNAPSHOT_ROWS);
        result = hail_integ(db, NULL);
    }
    snprintf(error->message, sizeof error->message, "%s", hail_message(db));
    (void)hail_close(db, NULL, NULL);
    return result;
}

/* Frees the snapshot. */
static int try_damaged(struct snapshot *damaged, hail_error *error)
{
    struct sim *sim = snapshot_boot(damaged);
    int result = read_everything(sim, error);
    sim_free(sim);
    snapshot_free(damaged);
    return result;
}

static void expect_named(struct snapshot *damaged, int code, const char *cause)
{
    hail_error error = {0};
    check_code(try_damaged(damaged, &error), code, error.message, __FILE__, __LINE__);
    assert_contains(error.message, cause);
}

static struct header *header_copy(const struct snapshot *snapshot, size_t copy)
{
    return (void *)(snapshot->files[0].bytes + copy * HEADER_SPACING_BYTES);
}

static void flip(void *bytes, uint64_t bit)
{
    ((uint8_t *)bytes)[bit / 8] ^= (uint8_t)(1 << bit % 8);
}

static void the_undamaged_files_are_read(void **state)
{
    (void)state;
    assert_int_equal(closed.count, 1);
    assert_true(crashed.count > 3);
    struct snapshot copy = snapshot_copy(&closed);
    expect_named(&copy, HAIL_OK, "");
    copy = snapshot_copy(&crashed);
    expect_named(&copy, HAIL_OK, "");
}

static void a_flipped_bit_in_a_block_is_named(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 1000)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(&closed);
        const struct header *header = header_copy(&damaged, 0);
        uint64_t number = 1 + random_below(&random, header->checkpoint.block_count);
        struct block *block =
            (void *)(damaged.files[0].bytes + block_offset(header->block_bytes, number));
        flip(block, random_below(&random, 8 * (uint64_t)block_used_bytes(block)));
        char cause[32];
        snprintf(cause, sizeof cause, "block %" PRIu64 " ", number);
        expect_named(&damaged, HAIL_ECORRUPT, cause);
    }
}

static void a_block_in_the_wrong_place_is_named(void **state)
{
    (void)state;
    struct snapshot damaged = snapshot_copy(&closed);
    uint8_t *bytes = damaged.files[0].bytes;
    memcpy(bytes + block_offset(HAIL_MIN_BLOCK_BYTES, 5),
           bytes + block_offset(HAIL_MIN_BLOCK_BYTES, 6), HAIL_MIN_BLOCK_BYTES);
    expect_named(&damaged, HAIL_ECORRUPT, "block 5 ");
}

static void either_header_stands_in_for_the_other(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 200)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(seed & 2 ? &crashed : &closed);
        flip(header_copy(&damaged, seed & 1),
             random_below(&random, 8 * offsetof(struct header, journal_directory)));
        expect_named(&damaged, HAIL_OK, "");
    }
    struct snapshot damaged = snapshot_copy(&closed);
    for (size_t copy = 0; copy < 2; copy++)
        flip(&header_copy(&damaged, copy)->checkpoint, 3);
    expect_named(&damaged, HAIL_ECORRUPT, "header");
}

static size_t bytes_before_zeros(const struct snapshot_file *file)
{
    size_t size = file->size;
    while (size > 0 && file->bytes[size - 1] == 0)
        size--;
    return size;
}

/* A flip in padding, or before the last epoch, does no harm. Any other must be named. */
static void a_flipped_bit_in_the_journal_is_named(void **state)
{
    (void)state;
    uint64_t named = 0, tried = 0;
    FOR_SEEDS(seed, 1500)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(&crashed);
        size_t which = 1 + random_below(&random, damaged.count - 1);
        size_t reach = seed % 4 == 0 ? 128 : bytes_before_zeros(&damaged.files[which]);
        flip(damaged.files[which].bytes, random_below(&random, 8 * reach));
        hail_error error = {0};
        int result = try_damaged(&damaged, &error);
        tried++;
        if (result == HAIL_OK)
            continue;
        named++;
        assert_true(result == HAIL_ECORRUPT || result == HAIL_EFOREIGN || result == HAIL_EVERSION ||
                    result == HAIL_ETRUNCATED);
        assert_contains(error.message, crashed.files[which].path);
    }
    assert_true(2 * named > tried);
}

static void a_truncated_database_is_named(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 200)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(seed & 1 ? &crashed : &closed);
        const struct header *header = header_copy(&damaged, 0);
        uint64_t last_block = block_offset(header->block_bytes, header->checkpoint.block_count);
        size_t least = sizeof header->magic;
        damaged.files[0].size = least + random_below(&random, last_block - least);
        expect_named(&damaged, HAIL_ETRUNCATED, SIM_DATABASE);
    }
}

static void a_truncated_journal_is_named(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 400)
    {
        struct random random = random_seeded(seed, 0);
        struct snapshot damaged = snapshot_copy(&crashed);
        size_t which = 1 + random_below(&random, damaged.count - 1);
        struct snapshot_file *file = &damaged.files[which];
        file->size = seed % 8 == 0 ? seed / 8 : random_below(&random, bytes_before_zeros(file));
        expect_named(&damaged, HAIL_ETRUNCATED, crashed.files[which].path);
    }
}

/* The refusal harms nothing: with the file put back, all is recovered. */
static void a_missing_generation_is_named(void **state)
{
    (void)state;
    for (size_t which = 1; which < crashed.count; which++) {
        struct snapshot damaged = snapshot_copy(&crashed);
        damaged.files[which].path[0] = '\0';
        struct sim *sim = snapshot_boot(&damaged);
        hail_options options = tiny_options(sim);
        assert_refused(SIM_DATABASE, &options, HAIL_ENOJOURNAL, crashed.files[which].path);
        snapshot_install(sim, &crashed.files[which]);
        hail_error error = {0};
        assert_code(read_everything(sim, &error), HAIL_OK);
        sim_free(sim);
        snapshot_free(&damaged);
    }
}

static void replace_contents(struct snapshot_file *file, const struct snapshot_file *source)
{
    file->bytes = memcpy(g_realloc_n(file->bytes, source->size, 1), source->bytes, source->size);
    file->size = source->size;
}

static void a_foreign_file_is_named(void **state)
{
    (void)state;
    struct snapshot twin = snapshot_of_crashed_database(2); /* the same updates, another chain */
    for (size_t which = 1; which < crashed.count; which++) {
        const struct snapshot_file *impostors[] = {&twin.files[which], &closed.files[0],
                                                   &crashed.files[which == 1 ? 2 : 1]};
        for (size_t i = 0; i < G_N_ELEMENTS(impostors); i++) {
            struct snapshot damaged = snapshot_copy(&crashed);
            replace_contents(&damaged.files[which], impostors[i]);
            expect_named(&damaged, HAIL_EFOREIGN, crashed.files[which].path);
        }
    }
    struct snapshot damaged = snapshot_copy(&closed);
    replace_contents(&damaged.files[0], &twin.files[1]);
    expect_named(&damaged, HAIL_EFOREIGN, "not a hailstone database");
    snapshot_free(&twin);
}

static void a_newer_format_is_named(void **state)
{
    (void)state;
    for (size_t copies = 1; copies <= 2; copies++) {
        struct snapshot newer = snapshot_copy(&closed);
        for (size_t copy = 0; copy < copies; copy++) {
            header_copy(&newer, copy)->version = LARGE_VALUES_VERSION + 1;
            reseal_header(header_copy(&newer, copy));
        }
        expect_named(&newer, HAIL_EVERSION, "format version");
    }
    for (size_t which = 1; which < crashed.count; which++) {
        struct snapshot newer = snapshot_copy(&crashed);
        struct generation_header *header = (void *)newer.files[which].bytes;
        header->version = LARGE_VALUES_JOURNAL_VERSION + 1;
        generation_header_seal(header);
        expect_named(&newer, HAIL_EVERSION, "format version");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_undamaged_files_are_read),
        cmocka_unit_test(a_flipped_bit_in_a_block_is_named),
        cmocka_unit_test(a_block_in_the_wrong_place_is_named),
        cmocka_unit_test(either_header_stands_in_for_the_other),
        cmocka_unit_test(a_flipped_bit_in_the_journal_is_named),
        cmocka_unit_test(a_truncated_database_is_named),
        cmocka_unit_test(a_truncated_journal_is_named),
        cmocka_unit_test(a_missing_generation_is_named),
        cmocka_unit_test(a_foreign_file_is_named),
        cmocka_unit_test(a_newer_format_is_named),
    };
    closed = snapshot_of_closed_database(1);
    crashed = snapshot_of_crashed_database(1);
    int failures = RUN_CHOSEN_TESTS(tests, argc, argv);
    snapshot_free(&closed);
    snapshot_free(&crashed);
    return failures;
}
