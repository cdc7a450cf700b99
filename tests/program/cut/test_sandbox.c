/* A job that crashes or hangs is reported, and what it had noted until then comes back. */
#include "tests/support/testing.h"
#include "tools/program/cut/sandbox.h"

#include <signal.h>
#include <unistd.h>

static bool crash(void *progress, struct failure *why)
{
    (void)why;
    *(int *)progress = 1;
    return raise(SIGKILL) != 0;
}

static bool hang(void *progress, struct failure *why)
{
    (void)why;
    *(int *)progress = 2;
    return pause() != 0;
}

static void test_a_crash_and_a_hang_are_failures_of_the_job(void **state)
{
    (void)state;
    int progress = 0;
    struct failure why;
    struct sandbox sandbox = {crash, &progress, sizeof progress, .name = "the job"};
    assert_int_equal(sandbox_run(&sandbox, &why), SANDBOX_FAILED);
    assert_contains(why.text, "the job was killed by signal 9");
    assert_int_equal(progress, 1);

    sandbox.job = hang;
    sandbox.patience_s = 1;
    assert_int_equal(sandbox_run(&sandbox, &why), SANDBOX_FAILED);
    assert_contains(why.text, "the job did not end within 1 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_crash_and_a_hang_are_failures_of_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
