/* A request passes three stages:
 *
 *   1. It waits at the door, in order of arrival. A write waits there for room in the cache, and
 *      reads may pass it. A flush waits until the drive has finished everything before it, and
 *      nothing passes a flush, as on SATA.
 *   2. It becomes a job, among the reads or among the writes. A write that goes into the cache is
 *      done at this point, as far as its sender knows, and joins a cached neighbour if it has one.
 *   3. The head takes the job that it can reach soonest, of the `queue` oldest. Reads come first,
 *      but while something waits for the cache to drain, reads and writes take turns. */
#include "tools/program/disk/drive.h"

#include "tools/program/disk/platter.h"
#include "workloads/support/number.h"

#include <math.h>

enum {
    CACHE_SEGMENTS = 256,   /* separate ranges that the cache can hold */
    PATIENCE_IN_QUEUES = 4, /* the oldest job is passed over at most this many times `queue` */
};
#define LARGEST_SEGMENT_BYTES MIB
#define TURN_S 0.05

/* A request whose owner is NULL has been answered: it is a segment of the cache. */
struct job {
    struct drive_request request;
    uint64_t passed_over;
};

struct drive {
    struct disk_model model;
    struct platter platter;
    drive_done_function *done;
    double now_s, busy_s;

    GQueue door, reads, writes; /* of jobs, oldest first */
    uint64_t cached_bytes;

    struct job *current; /* under the head */
    double ends_s;       /* when the head finishes it, or finished the last one */
    bool last_was_read;
    double turn_ends_s;
};

struct drive *drive_new(const struct disk_model *model, drive_done_function *done)
{
    struct drive *drive = g_new(struct drive, 1);
    *drive = (struct drive){.model = *model, .platter = platter_new(model), .done = done};
    return drive;
}

void drive_free(struct drive *drive)
{
    g_list_free_full(drive->door.head, g_free);
    g_list_free_full(drive->reads.head, g_free);
    g_list_free_full(drive->writes.head, g_free);
    g_free(drive->current);
    g_free(drive);
}

static uint64_t end_of(const struct drive_request *request)
{
    return request->offset + request->bytes;
}

static void answer(struct drive *drive, struct job *job)
{
    drive->done(job->request.owner, drive->now_s);
    job->request.owner = NULL;
}

static bool is_cached(const struct drive *drive, const struct drive_request *read)
{
    for (const GList *link = drive->writes.head; link; link = link->next) {
        const struct drive_request *held = &((struct job *)link->data)->request;
        if (!held->owner && held->offset <= read->offset && end_of(read) <= end_of(held))
            return true;
    }
    return false;
}

static bool join_segment(struct drive *drive, const struct drive_request *write)
{
    for (GList *link = drive->writes.tail; link; link = link->prev) {
        struct drive_request *held = &((struct job *)link->data)->request;
        uint64_t offset = MIN(held->offset, write->offset);
        uint64_t bytes = MAX(end_of(held), end_of(write)) - offset;
        if (!held->owner && bytes <= held->bytes + write->bytes && bytes <= LARGEST_SEGMENT_BYTES) {
            drive->cached_bytes += bytes - held->bytes;
            held->offset = offset;
            held->bytes = bytes;
            return true;
        }
    }
    return false;
}

/* Each of these takes the job and returns true, or leaves it at the door. */

static bool admit_read(struct drive *drive, struct job *job)
{
    if (is_cached(drive, &job->request)) {
        answer(drive, job);
        g_free(job);
    } else {
        g_queue_push_tail(&drive->reads, job);
    }
    return true;
}

static bool admit_write(struct drive *drive, struct job *job)
{
    uint64_t bytes = job->request.bytes;
    if (bytes <= drive->model.cache_bytes) {
        if (drive->cached_bytes + bytes > drive->model.cache_bytes ||
            drive->writes.length >= CACHE_SEGMENTS)
            return false;
        answer(drive, job);
        if (join_segment(drive, &job->request)) {
            g_free(job);
            return true;
        }
        drive->cached_bytes += bytes;
    }
    g_queue_push_tail(&drive->writes, job);
    return true;
}

static bool admit_flush(struct drive *drive, struct job *job)
{
    if (drive->current || drive->reads.length > 0 || drive->writes.length > 0)
        return false;
    answer(drive, job);
    g_free(job);
    return true;
}

static void open_door(struct drive *drive)
{
    bool write_waits = false;
    for (GList *link = drive->door.head, *next; link; link = next) {
        struct job *job = link->data;
        next = link->next;
        bool admitted;
        if (job->request.operation == DRIVE_READ) {
            admitted = admit_read(drive, job);
        } else if (job->request.operation == DRIVE_WRITE) {
            admitted = !write_waits && admit_write(drive, job);
            write_waits = !admitted;
        } else {
            admitted = !write_waits && admit_flush(drive, job);
            if (!admitted)
                return;
        }
        if (admitted)
            g_queue_delete_link(&drive->door, link);
    }
}

static bool reads_go_next(const struct drive *drive)
{
    const struct job *oldest_write = drive->writes.head ? drive->writes.head->data : NULL;
    if (drive->reads.length == 0 || !oldest_write)
        return drive->reads.length > 0;
    if (drive->door.length == 0 && !oldest_write->request.owner)
        return true;
    return drive->now_s < drive->turn_ends_s ? drive->last_was_read : !drive->last_was_read;
}

/* After a read the head reads on into a buffer, for one revolution, unless it has other work. */
static bool is_read_ahead(const struct drive *drive, const struct drive_request *request)
{
    return request->operation == DRIVE_READ && drive->last_was_read &&
           request->offset == drive->platter.head;
}

/* When its first byte passes the head, which is in the past if it was read ahead. */
static double start_of(const struct drive *drive, const struct job *job)
{
    if (is_read_ahead(drive, &job->request))
        return fmax(drive->ends_s, drive->now_s - drive->platter.revolution_s);
    return drive->now_s + platter_reach_s(&drive->platter, job->request.offset, drive->now_s);
}

static struct job *take_nearest(const struct drive *drive, GQueue *jobs)
{
    struct job *oldest = jobs->head->data, *nearest = oldest;
    if (oldest->passed_over++ < PATIENCE_IN_QUEUES * drive->model.queue) {
        const GList *link = jobs->head->next;
        for (uint64_t seen = 1; link && seen < drive->model.queue; seen++, link = link->next)
            if (start_of(drive, link->data) < start_of(drive, nearest))
                nearest = link->data;
    }
    g_queue_remove(jobs, nearest);
    return nearest;
}

static void start_job(struct drive *drive)
{
    bool reading = reads_go_next(drive);
    GQueue *jobs = reading ? &drive->reads : &drive->writes;
    if (jobs->length == 0)
        return;
    drive->current = take_nearest(drive, jobs);
    const struct drive_request *request = &drive->current->request;
    drive->ends_s = start_of(drive, drive->current) +
                    platter_transfer_s(&drive->platter, request->offset, request->bytes);
    drive->busy_s += fmax(0, drive->ends_s - drive->now_s);
    drive->platter.head = end_of(request);
    if (reading != drive->last_was_read)
        drive->turn_ends_s = drive->now_s + TURN_S;
    drive->last_was_read = reading;
}

static void finish_job(struct drive *drive)
{
    drive->now_s = fmax(drive->now_s, drive->ends_s);
    if (drive->current->request.owner)
        answer(drive, drive->current);
    else
        drive->cached_bytes -= drive->current->request.bytes;
    g_clear_pointer(&drive->current, g_free);
}

/* Each job starts when the last one ended by the model, however late this is called. */
double drive_advance(struct drive *drive, double now_s)
{
    for (;;) {
        open_door(drive);
        if (!drive->current)
            start_job(drive);
        if (!drive->current)
            return INFINITY;
        if (drive->ends_s > now_s)
            return drive->ends_s;
        finish_job(drive);
    }
}

void drive_submit(struct drive *drive, const struct drive_request *request, double now_s)
{
    drive_advance(drive, now_s);
    drive->now_s = fmax(drive->now_s, now_s);
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.request = *request};
    g_queue_push_tail(&drive->door, job);
}

double drive_busy_s(const struct drive *drive)
{
    return drive->busy_s;
}
