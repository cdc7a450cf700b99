/* Every engine on a full disk, after a kill, and with many workers. */
#include "tests/workloads/stores/fixture.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_SKIPPED = 77,
};

/* Runs `scene` in a process, and process group, of its own. Returns its wait status. */
static int in_child(int (*scene)(const struct store_config *), const struct store_config *config)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        (void)signal(SIGBUS, SIG_DFL); /* cmocka's handlers */
        (void)signal(SIGSEGV, SIG_DFL);
        _exit(setpgid(0, 0) == 0 ? scene(config) : EXIT_FAILURE);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static size_t count_lines(const char *path)
{
    struct failure why;
    char *text = file_read(path, NULL, &why);
    assert_non_null(text);
    size_t lines = 0;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n'))
        lines++;
    free(text);
    return lines;
}

/* Without a namespace of our own, other programs' objects would be counted too. */
static bool ipc_is_private;

static bool ipc_objects_go_away(void)
{
    uint64_t deadline_ns = clock_now_ns() + 10 * NS_PER_S;
    while (count_lines("/proc/sysvipc/shm") > 1 || count_lines("/proc/sysvipc/sem") > 1) {
        if (clock_now_ns() > deadline_ns)
            return false;
        clock_sleep_until_ns(clock_now_ns() + 10 * NS_PER_MS);
    }
    return true;
}

/* ---- A full disk. ---- */

static int fill_small_filesystem(const struct store_config *config)
{
    /* In a mount namespace of its own, which goes when the process does. */
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("none", config->directory, "tmpfs", 0, "size=24M") != 0)
        return EXIT_SKIPPED;
    struct store store;
    if (store_create(&store, config, NULL) != STORE_OK)
        return EXIT_FAILURE;
    struct random random = random_seeded(1, 0);
    unsigned char pair[STORE_VALUE_MAX];
    enum store_status status = STORE_OK;
    for (int i = 0; i < 100000 && status == STORE_OK; i++) {
        random_fill(&random, pair, sizeof pair);
        status = store_put(&store, (struct store_bytes){pair, 16},
                           (struct store_bytes){pair, sizeof pair});
        if (status == STORE_OK)
            status = store_boundary(&store);
    }
    bool refused = store_finish(&store, NULL) == STORE_FAILED && status == STORE_FAILED;
    (void)fprintf(stderr, "%s\n", store_error(&store));
    return refused && strcasestr(store_error(&store), "space") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void test_a_full_disk_is_an_error_that_says_so(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    config.settings.batch = 100;
    int status = in_child(fill_small_filesystem, &config);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) {
        print_message("mounting a small filesystem needs root\n");
        skip();
    }
    assert_int_equal(status, 0);
    assert_true(!ipc_is_private || ipc_objects_go_away());
}

/* ---- A kill. ---- */

static bool update_and_kill_all(struct store *store, unsigned index)
{
    (void)index;
    return store_put(store, text_bytes("synced"), text_bytes("yes")) == STORE_OK &&
           store_sync(store) == STORE_OK &&
           store_put(store, text_bytes("unfinished"), text_bytes("maybe")) == STORE_OK &&
           kill(0, SIGKILL) == 0; /* The group that in_child() made. */
}

static int run_until_killed(const struct store_config *config)
{
    struct store store;
    if (store_create(&store, config, NULL) == STORE_OK)
        run_workers(config, 1, update_and_kill_all);
    return EXIT_FAILURE;
}

static void test_a_kill_keeps_synced_updates_and_leaves_no_ipc_objects(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    int status = in_child(run_until_killed, &config);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_true(!ipc_is_private || ipc_objects_go_away());

    struct store store;
    assert_ok(&store, store_reopen(&store, &config, NULL));
    assert_stored(&store, "synced", "yes");
    assert_ok(&store, store_finish(&store, NULL));
}

/* ---- More workers than LMDB has reader slots by default. ---- */

static void test_two_hundred_handles_read_at_once(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    if (store_engine(&config.settings)->capabilities & STORE_OWNS_PROCESS)
        skip();
    config.workers = 200;
    struct store *stores = g_malloc0_n(config.workers + 1, sizeof *stores);
    struct store_bytes value;
    assert_ok(stores, store_create(stores, &config, NULL));
    for (struct store *store = stores + 1; store <= stores + config.workers; store++) {
        assert_ok(store, store_attach(store, &config, NULL));
        assert_status(store, store_get(store, text_bytes("key"), &value), STORE_MISSING);
    }
    for (struct store *store = stores + 1; store <= stores + config.workers; store++)
        assert_ok(store, store_detach(store));
    assert_ok(stores, store_finish(stores, NULL));
    free(stores);
}

int main(void)
{
    ipc_is_private = unshare(CLONE_NEWIPC) == 0;
    if (!ipc_is_private)
        print_message("looking for leftover IPC objects needs root, and is skipped\n");
    const struct CMUnitTest tests[] = {
        scratch_test(test_a_full_disk_is_an_error_that_says_so),
        scratch_test(test_a_kill_keeps_synced_updates_and_leaves_no_ipc_objects),
        scratch_test(test_two_hundred_handles_read_at_once),
    };
    int failures = run_on_every_engine(tests, G_N_ELEMENTS(tests));
    return failures + (ipc_is_private && !ipc_objects_go_away());
}
