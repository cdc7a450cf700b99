/* A real cap, where this machine allows one. */
#include "tests/support/testing.h"

#include "tools/program/machine/cgroup.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/machine/memory_cap.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CAP_BYTES (16 * MIB)

static struct failure why;

static struct memory_cap *cap_or_skip(void)
{
    struct memory_cap *cap = memory_cap_create(CAP_BYTES, &why);
    if (!cap) {
        print_message("%s\n", why.text);
        skip();
    }
    return cap;
}

/* Returns the status as wait() gives it. */
static int run_under(const struct memory_cap *cap, bool (*work)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(memory_cap_join(cap, &why) && work() ? 0 : 1);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool write_thrice_the_cap(void)
{
    static char chunk[MIB];
    int file = filesystem_open_nameless(".");
    for (uint64_t bytes = 0; bytes < 3 * CAP_BYTES; bytes += sizeof chunk)
        if (!descriptor_write(file, chunk, sizeof chunk) || fdatasync(file) != 0)
            return false;
    return true;
}

static bool take_thrice_the_cap(void)
{
    return mmap(NULL, 3 * CAP_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED;
}

static void page_cache_counts(void **state)
{
    (void)state;
    struct memory_cap *cap = cap_or_skip();
    assert_int_equal(run_under(cap, write_thrice_the_cap), 0);
    assert_false(memory_cap_killed_a_process(cap));
    json_t *memory = memory_cap_to_json(cap);
    memory_cap_remove(cap);
    if (json_object_get(memory, "peak_bytes"))
        assert_in_range(json_get_count(memory, "peak_bytes"), CAP_BYTES / 2, CAP_BYTES + MIB);
    json_decref(memory);
}

static void a_kill_for_memory_is_recognised(void **state)
{
    (void)state;
    struct memory_cap *cap = cap_or_skip();
    assert_int_equal(WTERMSIG(run_under(cap, take_thrice_the_cap)), SIGKILL);
    assert_true(memory_cap_killed_a_process(cap));
    memory_cap_remove(cap);
}

static bool is_gone(const void *directory)
{
    return !path_exists(directory);
}

/* Has a process make a group and die. Returns the group's directory. */
static char *abandon_group(bool kill_guardian)
{
    memory_cap_remove(cap_or_skip());
    pid_t child = fork();
    if (child == 0) {
        struct cgroup group;
        if (!cgroup_create("memory", &group, &why) ||
            !file_replace("group", group.place.directory, strlen(group.place.directory), &why))
            _exit(1);
        if (kill_guardian)
            kill(group.guardian.process, SIGKILL);
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    char *directory = file_read("group", NULL, &why);
    assert_non_null(directory);
    return directory;
}

static void guardian_removes_the_group_after_a_kill(void **state)
{
    (void)state;
    char *directory = abandon_group(false);
    assert_true(retry_for(30, is_gone, directory));
    free(directory);
}

static void next_run_removes_only_what_was_abandoned(void **state)
{
    (void)state;
    memory_cap_remove(cap_or_skip());
    struct cgroup live;
    assert_succeeds(cgroup_create("memory", &live, &why));
    char *directory = abandon_group(true);
    memory_cap_remove(cap_or_skip());
    assert_true(is_gone(directory));
    assert_false(is_gone(live.place.directory));
    cgroup_remove(&live);
    assert_true(is_gone(live.place.directory));
    free(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(page_cache_counts),
        scratch_test(a_kill_for_memory_is_recognised),
        scratch_test(guardian_removes_the_group_after_a_kill),
        scratch_test(next_run_removes_only_what_was_abandoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
