/* Starts and ends PostgreSQL's programs. */
#include "workloads/pgbench/program.h"

#include "workloads/pgbench/installation.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    QUOTED_BYTES = 400
};

/* Built from nothing, so that no PG* variable, service file or password file can lead elsewhere. */
static GStrv private_environment(const struct site *site)
{
    static const char *const fixed[] = {
        "LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin", "PGDATABASE=postgres", "PGUSER=" PROGRAM_ROLE,
        NULL};
    GStrv environment = g_strdupv((GStrv)fixed);
    strv_take(&environment, g_strconcat("PGHOST=", site->home.name, NULL));
    strv_take(&environment, g_strconcat("HOME=", site->home.name, NULL));
    const char *libraries = getenv("LD_LIBRARY_PATH");
    if (libraries)
        strv_take(&environment, g_strconcat("LD_LIBRARY_PATH=", libraries, NULL));
    return environment;
}

struct launch {
    const struct program *program;
    const struct site *site;
    int input;
    pid_t parent;
};

static bool inherit(int descriptor)
{
    return descriptor < 0 || fcntl(descriptor, F_SETFD, 0) == 0;
}

static bool become_owner(const struct site *site)
{
    return geteuid() != 0 ||
           (setgroups(0, NULL) == 0 && setgid(site->group) == 0 && setuid(site->user) == 0);
}

/* In a session of its own, it gets no signal but ours. A change of user cancels the request for
 * one at our death, which therefore comes second. */
static void set_up_child(void *context)
{
    const struct launch *launch = context;
    const struct program *program = launch->program;
    const struct site *site = launch->site;
    int output = fileno(program->output);
    bool ready =
        dup2(launch->input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0 && setsid() >= 0 &&
        signal(program->ending_signal, SIG_DFL) != SIG_ERR && inherit(site->home.descriptor) &&
        inherit(site->journal.descriptor) && inherit(site->lifeline) && become_owner(site) &&
        prctl(PR_SET_PDEATHSIG, program->ending_signal) == 0 && getppid() == launch->parent &&
        (!program->prepare || program->prepare(program->context));
    if (!ready) {
        perror("cannot set up its process");
        _exit(EXIT_FAILURE);
    }
}

/* In memory, so that the target sees no writes but the database's. */
static FILE *anonymous_file(const char *text)
{
    int descriptor = memfd_create("postgresql", MFD_CLOEXEC);
    bool filled = descriptor >= 0 && descriptor_write(descriptor, text, strlen(text)) &&
                  lseek(descriptor, 0, SEEK_SET) == 0 && fcntl(descriptor, F_SETFL, O_APPEND) == 0;
    FILE *file = filled ? fdopen(descriptor, "r") : NULL;
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool program_start(struct program *program, const struct site *site, struct failure *why)
{
    const struct installation *installation = installation_find(why);
    if (!installation)
        return false;
    g_strlcpy(program->name, program->arguments[0], sizeof program->name);
    if (!program->ending_signal)
        program->ending_signal = SIGTERM;
    program->output = anonymous_file("");
    FILE *input = program->output ? anonymous_file(program->input ? program->input : "") : NULL;
    if (!input)
        return failed_errno(why, "cannot run %s", program->name);

    g_auto(GStrv) words = g_strdupv((GStrv)program->arguments);
    g_free(words[0]);
    words[0] = g_build_filename(installation->directory, program->name, NULL);
    g_auto(GStrv) environment = private_environment(site);
    struct launch launch = {program, site, fileno(input), getpid()};
    g_autoptr(GError) error = NULL;
    bool started = g_spawn_async("/", words, environment, G_SPAWN_DO_NOT_REAP_CHILD, set_up_child,
                                 &launch, &program->process, &error);
    fclose(input);
    return started ||
           failed(why, "cannot run %s as user %u: %s", program->name, site->user, error->message);
}

bool program_is_running(struct program *program)
{
    if (program->process && waitpid(program->process, &program->wait_status, WNOHANG) != 0)
        program->process = 0;
    return program->process != 0;
}

void program_pause(void)
{
    clock_sleep_until_ns(clock_now_ns() + 10 * NS_PER_MS);
}

char *program_output(const struct program *program, struct failure *why)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(program->output));
    return file_read(path, NULL, why);
}

bool program_succeeded(const struct program *program, struct failure *why)
{
    if (program->wait_status == 0)
        return true;
    g_autofree char *printed = program_output(program, why);
    if (!printed)
        return false;
    /* pgbench follows its errors with a page of figures. */
    const char *error = strstr(printed, "error: ");
    size_t length = strlen(printed);
    g_autofree char *quoted = error ? g_strndup(error, MIN(strcspn(error, "\n"), QUOTED_BYTES))
                                    : text_trimmed(printed + length - MIN(length, QUOTED_BYTES));
    struct failure end;
    child_describe_end(program->wait_status, program->name, &end);
    return failed(why, "%s%s%s", end.text, *quoted ? ": " : "", g_strdelimit(quoted, "\n", ' '));
}

void program_free(struct program *program)
{
    if (program->process && kill(program->process, program->ending_signal) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(program->process, NULL, 0));
    program->process = 0;
    g_clear_pointer(&program->output, fclose);
}
