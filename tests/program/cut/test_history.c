/* The checker of a history accepts exactly what its commits leave, on every engine. */
#include "tests/workloads/stores/fixture.h"
#include "tools/program/cut/history.h"
#include "tools/program/cut/sandbox.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SEED = 7,
    COMMITS = 60,
};

static struct store_config written_history(void)
{
    struct store_config config = engine_config("history");
    struct store store;
    uint64_t number;
    assert_ok(&store, store_create(&store, &config, NULL));
    for (uint64_t expected = 1; expected <= COMMITS; expected++) {
        assert_ok(&store, history_commit(&store, SEED, COMMITS, &number));
        assert_int_equal(number, expected);
    }
    assert_status(&store, history_commit(&store, SEED, COMMITS, &number), STORE_ABORTED);
    assert_ok(&store, store_finish(&store, NULL));
    return config;
}

static void assert_damaged(const struct store_config *config, uint64_t seed, const char *words)
{
    struct failure damage;
    uint64_t commits;
    assert_false(history_recover(config, seed, &commits, &damage));
    assert_contains(damage.text, words);
}

/* NULL deletes. */
static void change(const struct store_config *config, const char *key, const char *value)
{
    struct store store;
    assert_ok(&store, store_reopen(&store, config, NULL));
    assert_ok(&store, value ? store_put(&store, text_bytes(key), text_bytes(value))
                            : store_delete(&store, text_bytes(key)));
    assert_ok(&store, store_finish(&store, NULL));
}

static bool remember_key(void *last, struct store_bytes key, struct store_bytes value)
{
    (void)value;
    g_string_append_len(g_string_truncate(last, 0), key.data, (gssize)key.size);
    return true;
}

static void test_only_the_history_itself_passes(void **state)
{
    (void)state;
    struct store_config config = written_history();
    struct failure why;
    struct store store;
    uint64_t commits = 0;
    assert_succeeds(history_recover(&config, SEED, &commits, &why));
    assert_int_equal(commits, COMMITS);
    assert_damaged(&config, SEED + 1, "its count of commits is damaged");

    g_autoptr(GString) last = g_string_new(NULL);
    assert_ok(&store, store_reopen(&store, &config, NULL));
    assert_ok(&store, store_scan(&store, text_bytes(""), remember_key, last));
    assert_ok(&store, store_finish(&store, NULL));
    change(&config, last->str, "other");
    assert_damaged(&config, SEED, "wrote is wrong");
    change(&config, last->str, NULL);
    assert_damaged(&config, SEED, "wrote is missing");
    change(&config, "commits", NULL);
    assert_damaged(&config, SEED, "not yet written");
}

static bool inspect(void *config, struct failure *why)
{
    struct store store;
    if (store_reopen(&store, config, NULL) != STORE_OK)
        return true; /* the damage was meant for the checker to find */
    bool sound = store_inspect(&store) == STORE_OK || failed(why, "%s", store_error(&store));
    store_finish(&store, NULL);
    return sound;
}

/* Overwrites the block that holds the last of the records' keys in any file. */
static void spoil_a_block(const char *directory)
{
    static const char *const names[] = {"store.hail", "store.sqlite", "gtm.dat"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], NULL);
        g_autofree char *bytes = NULL;
        size_t size;
        if (!g_file_get_contents(path, &bytes, &size, NULL))
            continue;
        while (size > 6 && memcmp(bytes + size - 6, "record", 6) != 0)
            size--;
        char rubbish[4096];
        memset(rubbish, 0xa5, sizeof rubbish);
        int file = open(path, O_WRONLY);
        assert_int_equal(pwrite(file, rubbish, sizeof rubbish, (off_t)(size - size % 4096)), 4096);
        assert_int_equal(close(file), 0);
    }
}

static void test_the_engines_own_checker_finds_a_spoilt_block(void **state)
{
    (void)state;
    struct store_config config = written_history();
    struct sandbox sandbox = {inspect, &config, sizeof config, .name = "the checker"};
    struct failure why;
    assert_int_equal(sandbox_run(&sandbox, &why), SANDBOX_DONE);
    if (!store_engine(&config.settings)->inspect)
        return;
    spoil_a_block(config.directory);
    assert_int_equal(sandbox_run(&sandbox, &why), SANDBOX_FAILED);
    assert_contains(why.text, store_engine(&config.settings)->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_only_the_history_itself_passes),
        scratch_test(test_the_engines_own_checker_finds_a_spoilt_block),
    };
    return run_on_every_engine(tests, G_N_ELEMENTS(tests));
}
