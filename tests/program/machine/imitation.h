/* Builds an imitation of /proc and /sys in a test's scratch directory. */
#ifndef TESTS_TOOLS_MACHINE_IMITATION_H
#define TESTS_TOOLS_MACHINE_IMITATION_H

#include "tests/support/testing.h"

/* Writes the file at the absolute `path`, as seen from the scratch directory. */
void imitate(const char *path, const char *text);

int imitation_setup(void **state);
int imitation_teardown(void **state);
#define imitation_test(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, imitation_setup, imitation_teardown)

#endif
