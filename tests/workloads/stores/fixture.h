/* Runs one list of tests on every engine, each test with a fresh store. */
#ifndef TESTS_WORKLOADS_STORES_FIXTURE_H
#define TESTS_WORKLOADS_STORES_FIXTURE_H

#include "tests/support/testing.h"
#include "workloads/store.h"

#define assert_status(store, call, expected) check_status(store, call, expected, __FILE__, __LINE__)
#define assert_ok(store, call) assert_status(store, call, STORE_OK)

void check_status(const struct store *store, enum store_status status, enum store_status expected,
                  const char *file, int line);

/* Returns the number that failed. An engine that is not installed is skipped, saying so. */
int run_on_every_engine(const struct CMUnitTest *tests, size_t count);

/* The engine under test, with small buffers, in a new directory of the scratch directory. */
struct store_config engine_config(const char *name);

struct store_bytes text_bytes(const char *text);
void assert_stored(struct store *store, const char *key, const char *value);

/* A worker's whole job. It cannot use cmocka, and so returns whether all went well. */
typedef bool worker_job(struct store *store, unsigned index);

/* Runs `count` workers, as processes or as threads, and returns how many failed. */
unsigned run_workers(const struct store_config *config, unsigned count, worker_job *job);

#endif
