/* The loop driver turns a disk's requests into calls on the file: reads and writes into the same,
 * a cache flush into fsync, and a discard or a request to zero into fallocate.
 *
 * Each request goes to the medium at once. Only its answer waits, until the drive's model says that
 * it is done, so the medium's own time is hidden in the model's. One thread does it all. */
#include "tools/program/disk/session.h"

#ifdef HAVE_FUSE

#include "tools/program/disk/drive.h"
#include "workloads/support/clock.h"

#define FUSE_USE_VERSION 31
#include <fuse_lowlevel.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_IN_FLIGHT = 1024
}; /* more than a loop device sends; the default is 12 */

struct session {
    struct session_plan plan;
    struct fuse_session *fuse;
    struct drive *drive; /* NULL without a model */
    uint64_t start_ns;
    bool paced;
};

struct reply {
    fuse_req_t request;
    enum drive_operation operation;
    void *data;
    size_t bytes;
    int error;
};

static double session_now_s(const struct session *session)
{
    return clock_seconds_since(session->start_ns);
}

/* A reply fails only if the kernel no longer waits for it. */
static void send_reply(void *owner, double done_s)
{
    (void)done_s;
    struct reply *reply = owner;
    if (reply->error != 0 || reply->operation == DRIVE_FLUSH)
        fuse_reply_err(reply->request, reply->error);
    else if (reply->operation == DRIVE_READ)
        fuse_reply_buf(reply->request, reply->data, reply->bytes);
    else
        fuse_reply_write(reply->request, reply->bytes);
    free(reply->data);
    g_free(reply);
}

static bool is_on_disk(const struct medium *medium, uint64_t offset, uint64_t bytes)
{
    return bytes > 0 && (offset | bytes) % DISK_SECTOR_BYTES == 0 && offset <= medium->bytes &&
           bytes <= medium->bytes - offset;
}

static int use_medium(struct medium *medium, struct reply *reply, uint64_t offset,
                      const void *written)
{
    if (reply->operation == DRIVE_FLUSH)
        return medium->flush(medium);
    if (!is_on_disk(medium, offset, reply->bytes))
        return EINVAL;
    if (posix_memalign(&reply->data, DISK_BUFFER_ALIGNMENT, reply->bytes) != 0)
        return ENOMEM;
    if (!written)
        return medium->read(medium, reply->data, offset, reply->bytes);
    memcpy(reply->data, written, reply->bytes);
    int error = medium->write(medium, reply->data, offset, reply->bytes);
    g_clear_pointer(&reply->data, free);
    return error;
}

static void handle(fuse_req_t request, struct drive_request job, const void *written)
{
    struct session *session = fuse_req_userdata(request);
    struct reply *reply = job.owner = g_new(struct reply, 1);
    *reply = (struct reply){.request = request, .operation = job.operation, .bytes = job.bytes};
    double arrival_s = session_now_s(session);
    reply->error = use_medium(session->plan.medium, reply, job.offset, written);
    if (!session->paced || reply->error != 0) {
        send_reply(reply, arrival_s);
        return;
    }
    struct session_state *state = session->plan.state;
    state->host_s = state->host_s + session_now_s(session) - arrival_s;
    state->busy_s = drive_busy_s(session->drive);
    drive_submit(session->drive, &job, arrival_s);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t bytes, off_t offset,
                    struct fuse_file_info *file)
{
    (void)inode, (void)file;
    handle(request, (struct drive_request){DRIVE_READ, (uint64_t)offset, bytes, NULL}, NULL);
}

static void on_write(fuse_req_t request, fuse_ino_t inode, const char *data, size_t bytes,
                     off_t offset, struct fuse_file_info *file)
{
    (void)inode, (void)file;
    handle(request, (struct drive_request){DRIVE_WRITE, (uint64_t)offset, bytes, NULL}, data);
}

static void on_fsync(fuse_req_t request, fuse_ino_t inode, int data_only,
                     struct fuse_file_info *file)
{
    (void)inode, (void)data_only, (void)file;
    handle(request, (struct drive_request){.operation = DRIVE_FLUSH}, NULL);
}

static void on_fallocate(fuse_req_t request, fuse_ino_t inode, int mode, off_t offset, off_t bytes,
                         struct fuse_file_info *file)
{
    (void)inode, (void)file;
    struct medium *medium = ((struct session *)fuse_req_userdata(request))->plan.medium;
    bool valid = (mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE)) &&
                 is_on_disk(medium, (uint64_t)offset, (uint64_t)bytes);
    fuse_reply_err(request,
                   valid ? medium->zero(medium, (uint64_t)offset, (uint64_t)bytes) : EINVAL);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
    (void)file;
    const struct session *session = fuse_req_userdata(request);
    struct stat status = {.st_ino = inode,
                          .st_mode = S_IFREG | 0600,
                          .st_nlink = 1,
                          .st_size = (off_t)session->plan.medium->bytes};
    fuse_reply_attr(request, &status, INT32_MAX);
}

static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
    (void)inode;
    file->direct_io = 1;
    fuse_reply_open(request, file);
}

static void on_init(void *session, struct fuse_conn_info *connection)
{
    (void)session;
    connection->max_background = connection->congestion_threshold = MOST_IN_FLIGHT;
}

bool session_is_built_in(void)
{
    return true;
}

struct session *session_open(const struct session_plan *plan, struct failure *why)
{
    static const struct fuse_lowlevel_ops operations = {
        .init = on_init,
        .getattr = on_getattr,
        .open = on_open,
        .read = on_read,
        .write = on_write,
        .fsync = on_fsync,
        .fallocate = on_fallocate,
    };
    struct session *session = g_new(struct session, 1);
    *session = (struct session){.plan = *plan, .start_ns = clock_now_ns()};
    char name[] = "collatzbench", *words[] = {name, NULL};
    struct fuse_args arguments = FUSE_ARGS_INIT(1, words);
    session->fuse = fuse_session_new(&arguments, &operations, sizeof operations, session);
    /* This is libfuse's name for a connection that is mounted already. */
    g_autofree char *mounted = g_strdup_printf("/dev/fd/%d", plan->connection);
    if (!session->fuse || fuse_session_mount(session->fuse, mounted) != 0) {
        failure_set(why, 0, "libfuse3 refused the connection");
        g_free(session);
        return NULL;
    }
    if (plan->model)
        session->drive = drive_new(plan->model, send_reply);
    return session;
}

/* After a kill, the kernel still writes the dead lab's filesystem back, and need not be slow. */
static void check_pacing(struct session *session)
{
    session->paced = session->plan.state->paced && getppid() == session->plan.owner;
}

/* Sends the replies that fall due, until a request comes or the drive is idle. */
static void run_drive(struct session *session)
{
    struct pollfd connection = {.fd = session->plan.connection, .events = POLLIN};
    struct timespec wait;
    do {
        check_pacing(session);
        double due_s =
            drive_advance(session->drive, session->paced ? session_now_s(session) : INFINITY);
        if (isinf(due_s))
            return;
        wait = timespec_from_ns(ns_from_seconds(fmax(0, due_s - session_now_s(session))));
    } while (ppoll(&connection, 1, &wait, NULL) <= 0);
}

void session_serve(struct session *session)
{
    struct fuse_buf buffer = {0};
    for (;;) {
        int got = fuse_session_receive_buf(session->fuse, &buffer);
        if (got <= 0 && got != -EINTR)
            return;
        if (session->drive)
            check_pacing(session);
        if (got > 0)
            fuse_session_process_buf(session->fuse, &buffer);
        if (session->drive)
            run_drive(session);
    }
}

#else

bool session_is_built_in(void)
{
    return false;
}

struct session *session_open(const struct session_plan *plan, struct failure *why)
{
    (void)plan;
    failure_set(why, 0, "this build has no libfuse3");
    return NULL;
}

void session_serve(struct session *session)
{
    (void)session;
}

#endif
