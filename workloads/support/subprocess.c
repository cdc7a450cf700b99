/* Runs another program. Its input and output are anonymous files rather than pipes, so that
 * neither side can block the other. */
#include "workloads/support/subprocess.h"

#include "workloads/support/file.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_STARTED = 127,
    STATUS_SIGNALLED = 128,
    QUOTED_BYTES = 400,
};

char *subprocess_find(const char *name)
{
    static const char *const also[] = {"/usr/sbin", "/sbin"};
    char *found = g_find_program_in_path(name);
    for (size_t i = 0; !found && !strchr(name, '/') && i < G_N_ELEMENTS(also); i++) {
        g_autofree char *path = g_build_filename(also[i], name, NULL);
        found = g_find_program_in_path(path);
    }
    return found;
}

static GStrv environment_with(const char *const *additions)
{
    GStrv merged = g_get_environ();
    for (; additions && *additions; additions++) {
        g_auto(GStrv) pair = g_strsplit(*additions, "=", 2);
        merged = g_environ_setenv(merged, pair[0], pair[1], true);
    }
    return merged;
}

struct streams {
    int input, output;
    bool shielded;
};

static void set_up_child(void *context)
{
    const struct streams *streams = context;
    if (dup2(streams->input, STDIN_FILENO) < 0 || dup2(streams->output, STDOUT_FILENO) < 0 ||
        dup2(streams->output, STDERR_FILENO) < 0 || (streams->shielded && setsid() < 0))
        _exit(STATUS_NOT_STARTED);
}

static bool spawn_and_wait(struct subprocess *subprocess, const char *path, struct streams *streams,
                           struct failure *why)
{
    g_auto(GStrv) words = strv_new();
    strv_add(&words, path);
    for (const char *const *word = subprocess->arguments; *word; word++)
        strv_add(&words, *word);
    g_auto(GStrv) environment = environment_with(subprocess->environment);
    g_autoptr(GError) error = NULL;
    int status = 0;
    /* GT.M's programs are given their directory as a descriptor. */
    if (!g_spawn_sync(subprocess->directory, words, environment,
                      G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, set_up_child,
                      streams, NULL, NULL, &status, &error))
        return failed(why, "cannot run %s: %s", path, error->message);
    subprocess->exit_status =
        WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

static int anonymous_file(const char *text)
{
    int descriptor = memfd_create("subprocess", MFD_CLOEXEC);
    if (descriptor >= 0 && text &&
        (!descriptor_write(descriptor, text, strlen(text)) || lseek(descriptor, 0, SEEK_SET) < 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/* What the program printed, or NULL if it did not run. */
static char *run_capturing(struct subprocess *subprocess, const char *path, struct failure *why)
{
    int input = anonymous_file(subprocess->input), output = anonymous_file(NULL);
    struct streams streams = {input, output, subprocess->shielded};
    bool ran = ((input >= 0 && output >= 0) || failed_errno(why, "cannot run %s", path)) &&
               spawn_and_wait(subprocess, path, &streams, why) &&
               (lseek(output, 0, SEEK_SET) == 0 || failed_errno(why, "cannot hear %s", path));
    char *printed = ran ? descriptor_read(output, NULL, why) : NULL;
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return printed;
}

bool subprocess_run(struct subprocess *subprocess, struct failure *why)
{
    const char *name = subprocess->arguments[0];
    subprocess->output = NULL;
    subprocess->exit_status = STATUS_NOT_STARTED;
    g_autofree char *path = subprocess_find(name);
    if (!path)
        return failed(why, "%s is not installed", name);
    char *printed = run_capturing(subprocess, path, why);
    if (!printed)
        return false;
    if (subprocess->exit_status != 0) {
        size_t length = strlen(printed);
        g_autofree char *ending =
            text_trimmed(printed + (length > QUOTED_BYTES ? length - QUOTED_BYTES : 0));
        failure_set(why, 0, "%s failed with status %d%s%s", name, subprocess->exit_status,
                    *ending ? ": " : "", ending);
    }
    if (subprocess->keep_output)
        subprocess->output = printed;
    else
        g_free(printed);
    return subprocess->exit_status == 0;
}
