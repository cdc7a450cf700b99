/* The loop over engines, and workers of the kind that each engine needs. */
#include "tests/workloads/stores/fixture.h"
#include "workloads/stores/settings.h"
#include "workloads/support/file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *engine_under_test = "hailstone";

void check_status(const struct store *store, enum store_status status, enum store_status expected,
                  const char *file, int line)
{
    if (status == expected)
        return;
    print_error("status %d instead of %d: %s\n", status, expected, store_error(store));
    _fail(file, line);
}

int run_on_every_engine(const struct CMUnitTest *tests, size_t count)
{
    int failures = 0;
    for (size_t i = 0; store_engines[i]; i++) {
        const char *name = engine_under_test = store_engines[i]->name;
        const char *version = store_version(store_engines[i]);
        print_message("%s: %s\n", name, version ? version : "skipped, since it is not installed");
        if (version)
            failures += _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    }
    return failures;
}

struct store_config engine_config(const char *name)
{
    struct failure why;
    struct store_config config = {.settings = store_default_settings(engine_under_test),
                                  .workers = 4};
    config.settings.buffers_bytes = 8 * MIB;
    assert_succeeds(directory_create(name, &why));
    assert_non_null(realpath(name, config.directory));
    return config;
}

struct store_bytes text_bytes(const char *text)
{
    return (struct store_bytes){text, strlen(text)};
}

void assert_stored(struct store *store, const char *key, const char *value)
{
    struct store_bytes found = {0};
    assert_status(store, store_get(store, text_bytes(key), &found),
                  value ? STORE_OK : STORE_MISSING);
    if (value) {
        assert_int_equal(found.size, strlen(value));
        assert_memory_equal(found.data, value, found.size);
    }
    assert_ok(store, store_publish(store));
}

struct test_worker {
    const struct store_config *config;
    worker_job *job;
    unsigned index;
    bool succeeded;
    pthread_t thread;
    pid_t process;
};

static void *work(void *argument)
{
    struct test_worker *worker = argument;
    struct store store;
    if (store_attach(&store, worker->config, NULL) == STORE_OK) {
        bool done = worker->job(&store, worker->index);
        worker->succeeded = store_detach(&store) == STORE_OK && done;
    }
    if (!worker->succeeded)
        (void)fprintf(stderr, "worker %u failed: %s\n", worker->index, store_error(&store));
    return NULL;
}

static void start_process(struct test_worker *worker)
{
    worker->process = fork();
    assert_true(worker->process >= 0);
    if (worker->process == 0) {
        work(worker);
        _exit(worker->succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}

unsigned run_workers(const struct store_config *config, unsigned count, worker_job *job)
{
    bool threads = store_engine(&config->settings)->capabilities & STORE_NEEDS_THREADS;
    struct test_worker *workers = g_malloc0_n(count, sizeof *workers);
    for (unsigned i = 0; i < count; i++) {
        workers[i] = (struct test_worker){.config = config, .job = job, .index = i};
        if (threads)
            assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
        else
            start_process(&workers[i]);
    }
    unsigned failures = 0;
    for (unsigned i = 0; i < count; i++) {
        int status = 0;
        if (threads)
            assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
        else
            assert_int_equal(waitpid(workers[i].process, &status, 0), workers[i].process);
        failures += threads ? !workers[i].succeeded : status != 0;
    }
    free(workers);
    return failures;
}
