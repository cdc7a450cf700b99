/* Assertions, scratch directories and runs of the program, for cmocka tests. */
#include "tests/support/testing.h"

#include "workloads/support/file.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void check_success(bool succeeded, const struct failure *why, const char *file, int line)
{
    if (succeeded)
        return;
    print_error("%s\n", why->text);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in: %s\n", part, text ? text : "(null)");
    _fail(file, line);
}

int scratch_setup(void **state)
{
    struct failure why;
    const char *parent = getenv("TMPDIR");
    char *path = directory_create_fresh(parent ? parent : "/var/tmp", "collatzbench-test-", &why);
    *state = path;
    return path ? chdir(path) : -1;
}

int scratch_teardown(void **state)
{
    struct failure why;
    bool removed = chdir("/") == 0 && directory_remove(*state, &why);
    free(*state);
    return removed ? 0 : -1;
}

static char *captured(int descriptor)
{
    struct failure why;
    assert_int_equal(lseek(descriptor, 0, SEEK_SET), 0);
    char *text = descriptor_read(descriptor, NULL, &why);
    assert_non_null(text);
    close(descriptor);
    return text;
}

struct outcome run_program(const char *const *arguments)
{
    g_auto(GStrv) words = strv_new();
    strv_add(&words, PROGRAM_PATH);
    for (; *arguments; arguments++)
        strv_add(&words, *arguments);
    int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    assert_true(out >= 0 && err >= 0);
    pid_t child = fork();
    if (child == 0) {
        if (dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0)
            execv(words[0], words);
        _exit(127);
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);

    struct outcome outcome = {.out = captured(out), .err = captured(err)};
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    outcome.json = json_loads(outcome.out, 0, NULL);
    return outcome;
}

void outcome_free(struct outcome *outcome)
{
    free(outcome->out);
    free(outcome->err);
    json_decref(outcome->json);
}
