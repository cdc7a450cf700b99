/* The dirty-page limits, only ever in an imitation of /proc/sys/vm. */
#include "tests/program/machine/imitation.h"

#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/guardian.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct failure why;

static int setup(void **state)
{
    if (scratch_setup(state) != 0 || setenv("COLLATZBENCH_VM_DIRECTORY", "vm", 1) != 0)
        return -1;
    /* Kernel paths are relative to this root, so "vm" is the same directory for both. */
    kernel_use_root("./");
    imitate("/vm/dirty_ratio", "20\n");
    imitate("/vm/dirty_bytes", "0\n");
    imitate("/vm/dirty_background_ratio", "0\n");
    imitate("/vm/dirty_background_bytes", "123456\n");
    imitate("/proc/sys/kernel/random/boot_id", "first\n");
    return 0;
}

static uint64_t setting(const char *name)
{
    uint64_t value = UINT64_MAX;
    kernel_number("vm", name, &value);
    return value;
}

static bool is_as_before(const void *unused)
{
    (void)unused;
    return setting("dirty_ratio") == 20 && setting("dirty_bytes") == 0 &&
           setting("dirty_background_ratio") == 0 && setting("dirty_background_bytes") == 123456 &&
           !path_exists("vm/dirty-limits");
}

/* Also does what the kernel would: setting the bytes zeroes the ratio. */
static struct dirty_limits *lower_limits(void)
{
    struct dirty_limits *limits = dirty_limits_apply(64 * MIB, 16 * MIB, &why);
    return limits && kernel_set("vm", "dirty_ratio", "0", &why) ? limits : NULL;
}

static bool run_without_a_change(void)
{
    struct dirty_limits *limits = dirty_limits_apply(0, 0, &why);
    return limits && dirty_limits_restore(limits, &why);
}

static void sets_and_restores(void **state)
{
    (void)state;
    struct dirty_limits *limits = lower_limits();
    assert_succeeds(limits != NULL);
    assert_int_equal(setting("dirty_bytes"), 64 * MIB);
    assert_int_equal(setting("dirty_background_bytes"), 16 * MIB);

    assert_null(dirty_limits_apply(32 * MIB, 0, &why));
    assert_contains(why.text, "another run");
    assert_succeeds(run_without_a_change());
    assert_int_equal(setting("dirty_bytes"), 64 * MIB);

    assert_succeeds(dirty_limits_restore(limits, &why));
    assert_true(is_as_before(NULL));
}

static void refuses_without_changing_anything(void **state)
{
    (void)state;
    assert_null(dirty_limits_apply(100, MIB, &why));
    assert_contains(why.text, "--dirty-bytes must be at least");
    assert_true(is_as_before(NULL));
    imitate("/vm/dirty_ratio", "0\n");
    assert_false(dirty_limits_check(MIB, 0, &why));
    assert_contains(why.text, "could not be restored");
}

static void lower_limits_and_die(bool kill_guardian)
{
    pid_t child = fork();
    if (child == 0) {
        if (!lower_limits())
            _exit(1);
        kernel_use_root("");
        uint64_t guardian;
        if (kill_guardian && kernel_number("/proc/thread-self", "children", &guardian))
            kill((pid_t)guardian, SIGKILL);
        raise(SIGKILL);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
}

static void guardian_restores_after_a_kill(void **state)
{
    (void)state;
    lower_limits_and_die(false);
    assert_true(retry_for(30, is_as_before, NULL));
}

static void next_run_restores_if_the_guardian_died_too(void **state)
{
    (void)state;
    if (!path_exists("/proc/thread-self/children"))
        skip();
    lower_limits_and_die(true);
    assert_int_equal(setting("dirty_bytes"), 64 * MIB);
    assert_succeeds(run_without_a_change());
    assert_true(is_as_before(NULL));
}

static void record_of_an_earlier_boot_is_dropped(void **state)
{
    (void)state;
    imitate("/vm/dirty-limits", "version 1 boot earlier\n5\n5\n0\n0\n");
    assert_succeeds(run_without_a_change());
    assert_true(is_as_before(NULL));
}

#define limits_test(test) cmocka_unit_test_setup_teardown(test, setup, imitation_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        limits_test(sets_and_restores),
        limits_test(refuses_without_changing_anything),
        limits_test(guardian_restores_after_a_kill),
        limits_test(next_run_restores_if_the_guardian_died_too),
        limits_test(record_of_an_earlier_boot_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
