/* A filesystem hangs, beyond the reach of any signal, if its disk's server is alive and does not
 * answer. Three rules prevent that:
 *
 *   1. Only the server holds the FUSE connection. If it dies, the kernel ends the connection, and
 *      every request fails at once.
 *   2. The server holds no mount and no file but its medium's. Otherwise it could be the last user
 *      of the filesystem on its own disk, and on exit would wait for itself to write that back.
 *   3. No signal meant for the program stops it. It outlives a killed lab just long enough to serve
 *      the unmount, and ends when the loop device lets go of the file. */
#include "tools/program/disk/server.h"

#include "tools/program/disk/connection.h"
#include "workloads/support/child.h"
#include "workloads/support/number.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool disk_is_possible(struct failure *why)
{
    if (!session_is_built_in())
        return failed(why, "this build cannot serve a disk of its own; install libfuse3-dev "
                           "(fuse3-devel) and build it again");
    return access(FUSE_DEVICE, F_OK) == 0 ||
           failed_errno(why, "a disk of the lab's own needs " FUSE_DEVICE);
}

static bool close_other_files(const struct session_plan *plan, struct failure *why)
{
    const int *files = plan->medium->files;
    int highest = MAX(plan->connection, MAX(files[0], files[1]));
    for (int file = 0; file < highest; file++)
        if (file != plan->connection && file != files[0] && file != files[1])
            close(file);
    return syscall(SYS_close_range, highest + 1, ~0U, 0) == 0 ||
           failed_errno(why, "cannot close its files (it needs Linux 5.9)");
}

/* The namespace must be private before anything is unmounted, or the machine would follow it. */
static bool leave_all_mounts(struct failure *why)
{
    return (chdir("/") == 0 && unshare(CLONE_NEWNS) == 0 &&
            mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
            umount2("/", MNT_DETACH) == 0) ||
           failed_errno(why, "cannot leave the lab's mounts");
}

/* A container may refuse these, and the disk works without them. The first keeps the server from
 * waiting for memory that only its own disk can free; the others keep the model on time. */
static void ask_for_precedence(bool modelled)
{
    prctl(PR_SET_IO_FLUSHER, 1, 0, 0, 0);
    if (modelled) {
        prctl(PR_SET_TIMERSLACK, 1);
        setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    }
}

static _Noreturn void serve(const struct session_plan *plan)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "cb-disk");
    ask_for_precedence(plan->model != NULL);
    struct failure *why = &plan->state->failure;
    struct session *session = close_other_files(plan, why) ? session_open(plan, why) : NULL;
    if (!session || !leave_all_mounts(why))
        _exit(1);
    session_serve(session);
    _exit(0);
}

/* Returns the filesystem that the new process serves, or -1. */
static int spawn(struct disk_server *server, struct session_plan *plan, struct failure *why)
{
    plan->connection = open(FUSE_DEVICE, O_RDWR | O_CLOEXEC);
    if (plan->connection < 0) {
        failure_set(why, errno, "cannot open " FUSE_DEVICE);
        return -1;
    }
    int filesystem = connection_create(plan->connection, why);
    if (filesystem >= 0) {
        pid_t process = fork();
        if (process == 0)
            serve(plan);
        if (process > 0) {
            server->process = process;
        } else {
            failure_set(why, errno, "cannot start a process to serve the disk");
            close(filesystem);
            filesystem = -1;
        }
    }
    close(plan->connection);
    return filesystem;
}

int disk_server_start(struct disk_server *server, struct medium *medium,
                      const struct disk_model *model, struct failure *why)
{
    if (!disk_is_possible(why))
        return -1;
    server->state = shared_memory_create(sizeof *server->state, why);
    struct session_plan plan = {
        .medium = medium, .model = model, .state = server->state, .owner = getpid()};
    int filesystem = server->state ? spawn(server, &plan, why) : -1;
    if (filesystem < 0)
        return -1;
    int file = connection_open_file(filesystem, why);
    close(filesystem);
    if (file < 0 && *server->state->failure.text)
        failure_set(why, 0, "the disk's server: %s", server->state->failure.text);
    return file;
}

void disk_server_pace(struct disk_server *server, bool paced)
{
    if (server->state)
        server->state->paced = paced;
}

bool disk_server_kept_pace(const struct disk_server *server, struct failure *why)
{
    if (!server->state)
        return true;
    double host_s = server->state->host_s, busy_s = server->state->busy_s;
    /* Less than a second could be one hiccup. */
    return host_s < 1 || host_s <= busy_s ||
           failed(why, "the real disk took %s for what the model does in %s",
                  format_seconds(host_s).text, format_seconds(busy_s).text);
}

void disk_server_stop(struct disk_server *server, bool in_use)
{
    /* The kernel may take a moment to end the connection, and there is nothing more to serve. */
    if (server->process > 0 && !in_use && kill(server->process, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(server->process, NULL, 0));
    shared_memory_release(server->state, sizeof *server->state);
    *server = (struct disk_server){0};
}
