/* What every test of the engine includes: assertions, tiny databases, seeds and child processes. */
#ifndef TESTS_ENGINE_HARNESS_H
#define TESTS_ENGINE_HARNESS_H

#include "engine/os/bytes.h"
#include "engine/sim/sim.h"
#include "tests/support/testing.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#define SIM_DATABASE SIM_DIRECTORY "/test.db"

/* The body of main(). A first argument, such as 'power*', chooses among the tests. */
#define RUN_CHOSEN_TESTS(tests, argc, argv)                                                        \
    (choose_tests(argc, argv), cmocka_run_group_tests(tests, NULL, NULL))
void choose_tests(int argc, char **argv);

#define assert_code(call, code) check_code(call, code, "", __FILE__, __LINE__)
#define assert_ok(db, call) check_call(db, call, __FILE__, __LINE__)
void check_code(int result, int expected, const char *message, const char *file, int line);
void check_call(const hail_db *db, int result, const char *file, int line);

/* 8 under the sanitizers, else 1. */
uint64_t slowdown(void);

struct seeds {
    uint64_t first, end;
};

/* `usual` seeds, or an eighth under the sanitizers. TEST_SEED and TEST_SEEDS choose others. */
struct seeds seeds_to_try(uint64_t usual);
#define FOR_SEEDS(seed, usual)                                                                     \
    for (uint64_t seed = seeds_to_try(usual).first, end_ = seeds_to_try(usual).end; seed < end_;   \
         seed++)

/* Small blocks, and a pool that evicts all the time. `sim` is NULL for real files. */
hail_options tiny_options(struct sim *sim);
struct sim *sim_seeded(uint64_t seed);
void cut_power(struct sim *sim);

/* Stops `db` as a crash would, with SIM_POWER_CUT or SIM_KILL_ALL, and restarts the machine. */
void crash_with_open(struct sim *sim, hail_db *db, enum sim_fault fault);

hail_bytes bytes_of(const char *text);
hail_db *must_open(const char *path, const hail_options *options);
void must_close(hail_db *db);
void must_put(hail_db *db, const char *key, const char *value);
hail_statistics statistics_of(hail_db *db);
hail_integ_report must_be_sound(hail_db *db);

/* `expected` is NULL for a missing key. */
void assert_value(hail_db *db, const char *key, const char *expected);

/* The open must fail with this code, and a message that holds `cause`. */
void assert_refused(const char *path, const hail_options *options, int code, const char *cause);

/* Rows are numbered entries of about 100 bytes, whose keys scatter over the tree. */
void put_rows(hail_db *db, uint64_t first, uint64_t end);
int try_put_row(hail_db *db, uint64_t number);
int delete_row(hail_db *db, uint64_t row);
/* Fails the test unless the database holds rows 0..n-1 and nothing else, or gives an error. */
int count_rows(hail_db *db, uint64_t *count);
uint64_t must_count_rows(hail_db *db);

/* In the child, a failed assertion ends the process. */
pid_t start_child(sim_process_body *body, void *context, int index);
void await_success(pid_t child);
void run_children(int count, sim_process_body *body, void *context);

/* How many System V segments this process has made that still exist, and the id of one. */
int segments_made_by(pid_t creator, int *id);

#endif
