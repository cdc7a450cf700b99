/* Runs another program through libuv. Its input and output are anonymous files rather than
 * pipes, so that neither side can block the other. */
#include "workloads/support/subprocess.h"

#include "workloads/support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uv.h>

enum {
    STATUS_NOT_STARTED = 127,
    STATUS_SIGNALLED = 128,
    QUOTED_BYTES = 400,
};

char *subprocess_find(const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? g_strdup(name) : NULL;
    const char *user_path = getenv("PATH");
    char *search = g_strdup_printf("%s:/usr/sbin:/sbin", user_path ? user_path : "/usr/bin:/bin");
    struct text_list directories = {0};
    text_list_split(&directories, search, ':');
    char *found = NULL;
    for (size_t i = 0; !found && i < directories.count; i++) {
        char *path = g_build_filename(directories.items[i], name, NULL);
        if (access(path, X_OK) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR))
            found = path;
        else
            free(path);
    }
    text_list_free(&directories);
    free(search);
    return found;
}

static struct text_list environment_with(const char *const *additions)
{
    struct text_list merged = {0};
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        for (const char *const *added = additions; added && *added; added++)
            replaced |= strncmp(*entry, *added, strcspn(*added, "=") + 1) == 0;
        if (!replaced)
            text_list_add(&merged, *entry);
    }
    for (; additions && *additions; additions++)
        text_list_add(&merged, *additions);
    return merged;
}

static void note_exit(uv_process_t *process, int64_t status, int signal_number)
{
    struct subprocess *subprocess = process->data;
    subprocess->exit_status = signal_number ? STATUS_SIGNALLED + signal_number : (int)status;
    uv_close((uv_handle_t *)process, NULL);
}

/* Returns a libuv error if the program could not start. */
static int spawn_and_wait(struct subprocess *subprocess, const char *path, int input, int output)
{
    uv_loop_t loop;
    int error = uv_loop_init(&loop);
    if (error)
        return error;
    struct text_list environment = environment_with(subprocess->environment);
    uv_stdio_container_t streams[] = {{.flags = UV_INHERIT_FD, .data.fd = input},
                                      {.flags = UV_INHERIT_FD, .data.fd = output},
                                      {.flags = UV_INHERIT_FD, .data.fd = output}};
    uv_process_options_t options = {.file = path,
                                    .args = (char **)subprocess->arguments,
                                    .env = environment.items,
                                    .cwd = subprocess->directory,
                                    .flags = subprocess->shielded ? UV_PROCESS_DETACHED : 0,
                                    .exit_cb = note_exit,
                                    .stdio = streams,
                                    .stdio_count = 3};
    uv_process_t process = {.data = subprocess};
    error = uv_spawn(&loop, &process, &options);
    if (error)
        uv_close((uv_handle_t *)&process, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    text_list_free(&environment);
    return error;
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
    int error = input < 0 || output < 0 ? uv_translate_sys_error(errno)
                                        : spawn_and_wait(subprocess, path, input, output);
    if (!error && lseek(output, 0, SEEK_SET) < 0)
        error = uv_translate_sys_error(errno);
    char *printed = error ? NULL : descriptor_read(output, NULL, why);
    if (error)
        failure_set(why, 0, "cannot run %s: %s", path, uv_strerror(error));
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
    char *path = subprocess_find(name);
    if (!path)
        return failed(why, "%s is not installed", name);
    char *printed = run_capturing(subprocess, path, why);
    free(path);
    if (!printed)
        return false;
    if (subprocess->exit_status != 0) {
        size_t length = strlen(printed);
        char *ending = text_trimmed(printed + (length > QUOTED_BYTES ? length - QUOTED_BYTES : 0));
        failure_set(why, 0, "%s failed with status %d%s%s", name, subprocess->exit_status,
                    *ending ? ": " : "", ending);
        free(ending);
    }
    if (subprocess->keep_output)
        subprocess->output = printed;
    else
        free(printed);
    return subprocess->exit_status == 0;
}
