/* Times small durable writes. */
#include "tools/program/run/sync_cost.h"

#include "tools/program/machine/filesystem.h"
#include "workloads/support/clock.h"
#include "workloads/support/random.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    WRITE_BYTES = 8192, /* a block of PostgreSQL's log */
    FILE_WRITES = 32,
    FEWEST_WRITES = 3,
    MOST_APPENDS = 1024,
};

const struct sync_method sync_methods[SYNC_METHODS] = {
    [SYNC_FDATASYNC] = {"fdatasync", .sync = fdatasync},
    {"fsync", .sync = fsync},
    {"open_datasync", .open_flags = O_DSYNC},
    {"open_sync", .open_flags = O_SYNC},
    {"direct open_datasync", .open_flags = O_DSYNC | O_DIRECT},
    [SYNC_APPEND] = {"append + fdatasync", .sync = fdatasync, .appends = true},
};

static bool write_block(int file, const void *block, uint64_t number)
{
    ssize_t written = pwrite(file, block, WRITE_BYTES, (off_t)(number * WRITE_BYTES));
    if (written >= 0 && written < WRITE_BYTES)
        errno = ENOSPC;
    return written == WRITE_BYTES;
}

/* Returns -1, with errno. O_DSYNC cannot be set on an open file, so the file is opened anew. */
static int open_written(const char *directory, int flags, const void *block)
{
    int first = filesystem_open_nameless(directory);
    bool written = first >= 0;
    for (uint64_t i = 0; written && i < FILE_WRITES; i++)
        written = write_block(first, block, i);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", first);
    int file = written && fsync(first) == 0 ? open(path, O_WRONLY | O_CLOEXEC | flags) : -1;
    int cause = errno;
    if (first >= 0)
        close(first);
    errno = cause;
    return file;
}

bool sync_cost_measure(const char *directory, const struct sync_method *method, double seconds,
                       struct histogram *latency, struct failure *why)
{
    _Alignas(WRITE_BYTES) char block[WRITE_BYTES];
    struct random random = random_seeded(latency->count, 0);
    random_fill(&random, block, sizeof block);
    int file = open_written(directory, method->open_flags, block);
    bool fine = file >= 0;
    uint64_t now_ns = clock_now_ns(), end_ns = now_ns + ns_from_seconds(seconds);
    for (uint64_t i = 0; fine && (i < FEWEST_WRITES || now_ns < end_ns); i++) {
        uint64_t start_ns = now_ns;
        fine = write_block(file, block, method->appends ? FILE_WRITES + i : i % FILE_WRITES) &&
               (!method->sync || method->sync(file) == 0);
        now_ns = clock_now_ns();
        if (fine)
            histogram_record(latency, now_ns - start_ns);
        if (method->appends &&
            i == MOST_APPENDS) /* where syncs are free, it would fill the target */
            break;
    }
    if (!fine)
        failure_set(why, errno, "cannot write with %s in %s", method->name, directory);
    if (file >= 0)
        close(file);
    return fine;
}

double sync_cost_glance_s(const char *directory)
{
    struct histogram latency = {0};
    struct failure ignored;
    sync_cost_measure(directory, &sync_methods[SYNC_FDATASYNC], 0.005, &latency, &ignored);
    return seconds_from_ns(histogram_percentile_ns(&latency, 50));
}
