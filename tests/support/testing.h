/* What every cmocka test includes. SOURCE_DIRECTORY and PROGRAM_PATH come from the build. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "workloads/support/subprocess.h"

#include <jansson.h>
#include <string.h>

/* For a call that reports through a `struct failure why` in scope. */
#define assert_succeeds(call) check_success(call, &why, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_success(bool succeeded, const struct failure *why, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* A cmocka fixture: the test starts in a fresh directory, whose path is `*state`. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* One run of the built program, in the current directory. */
struct outcome {
    int status;
    char *out, *err;
    json_t *json; /* `out` parsed, or NULL */
};

struct outcome run_program(const char *const *arguments);
#define RUN_PROGRAM(...) run_program(ARGUMENTS(__VA_ARGS__))
void outcome_free(struct outcome *outcome);

#endif
