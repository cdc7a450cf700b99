/* Under a memory cap, RocksDB keeps to --buffers: half in memtables, half in the block cache. */
#include "tests/support/testing.h"
#include "tests/workloads/stores/fixture.h"
#include "workloads/stores/settings.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <glob.h>
#include <malloc.h>
#include <stdlib.h>

#define BUFFERS_BYTES (4 * MIB)

static void create(struct store *store, uint64_t memory_bytes)
{
    struct store_config config = engine_config("db");
    config.settings = store_default_settings("rocksdb");
    if (!store_version(store_engine(&config.settings)))
        skip();
    config.settings.buffers_bytes = BUFFERS_BYTES;
    config.memory_bytes = memory_bytes;
    assert_ok(store, store_create(store, &config, NULL));
}

/* RocksDB records the options that are in force, as lines of "  name=value". */
static uint64_t option_in_force(const char *name)
{
    struct failure why;
    glob_t files;
    assert_int_equal(glob("db/OPTIONS-*", 0, NULL, &files), 0);
    char *text = file_read(files.gl_pathv[files.gl_pathc - 1], NULL, &why);
    char *start = g_strdup_printf(" %s=", name);
    const char *line = text ? strstr(text, start) : NULL;
    assert_non_null(line);
    uint64_t value = line ? strtoull(line + strlen(start), NULL, 10) : 0;
    value += line && g_str_has_prefix(line + strlen(start), "true");
    free(start);
    free(text);
    globfree(&files);
    return value;
}

static void a_cap_keeps_memtables_and_tables_small(void **state)
{
    (void)state;
    struct store store;
    create(&store, 2 * BUFFERS_BYTES);
    assert_int_equal(option_in_force("write_buffer_size") *
                         option_in_force("max_write_buffer_number"),
                     BUFFERS_BYTES / 2);
    assert_int_equal(option_in_force("target_file_size_base"), BUFFERS_BYTES / 16);
    assert_ok(&store, store_finish(&store, NULL));
}

static void indexes_that_would_outgrow_the_cap_live_in_the_cache(void **state)
{
    (void)state;
    struct failure why;
    for (uint64_t cap_bytes = 16 * MIB; cap_bytes <= 64 * MIB; cap_bytes *= 4) {
        struct store store;
        create(&store, cap_bytes);
        assert_ok(&store, store_finish(&store, NULL));
        assert_int_equal(option_in_force("partition_filters"), cap_bytes == 16 * MIB);
        assert_succeeds(directory_remove("db", &why));
    }
}

static void without_a_cap_tables_keep_their_usual_size(void **state)
{
    (void)state;
    struct store store;
    create(&store, 0);
    assert_int_equal(option_in_force("target_file_size_base"), 64 * MIB);
    assert_ok(&store, store_finish(&store, NULL));
}

static bool count_value(void *context, struct store_bytes key, struct store_bytes value)
{
    (void)key;
    *(uint64_t *)context += value.size;
    return true;
}

static void reading_more_than_the_cache_holds_does_not_grow_it(void **state)
{
    (void)state;
    struct store store;
    create(&store, 2 * BUFFERS_BYTES);
    struct random random = random_seeded(1, 0);
    unsigned char pair[STORE_VALUE_MAX];
    uint64_t stored_bytes = 0;
    for (; stored_bytes < 2 * BUFFERS_BYTES; stored_bytes += sizeof pair) {
        random_fill(&random, pair, sizeof pair);
        assert_ok(&store, store_put(&store, (struct store_bytes){pair, 16},
                                    (struct store_bytes){pair, sizeof pair}));
    }
    assert_ok(&store, store_maintain(&store)); /* so that no compaction holds memory meanwhile */

    uint64_t read_bytes = 0;
    size_t heap_bytes = mallinfo2().uordblks;
    assert_ok(&store, store_scan(&store, text_bytes(""), count_value, &read_bytes));
    assert_int_equal(read_bytes, stored_bytes);
    assert_true(mallinfo2().uordblks <= heap_bytes + BUFFERS_BYTES * 3 / 4);
    assert_ok(&store, store_finish(&store, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_cap_keeps_memtables_and_tables_small),
        scratch_test(indexes_that_would_outgrow_the_cap_live_in_the_cache),
        scratch_test(without_a_cap_tables_keep_their_usual_size),
        scratch_test(reading_more_than_the_cache_holds_does_not_grow_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
