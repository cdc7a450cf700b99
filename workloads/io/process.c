/* One process of the io workload. */
#include "workloads/io/process.h"

#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Lives from io_prepare() to io_check(). */
struct process {
    const struct io_settings *settings;
    const struct io_pattern *pattern;
    struct io_report *report;
    struct raw_file file;
    uint64_t records;
    uint8_t *versions;   /* NULL for an append, which writes each record once */
    uint8_t new_version; /* each pattern writes other bytes, so a lost write cannot pass */
    size_t *order;       /* NULL when sequential */
    struct random random;
};

static struct process *process_new(const struct worker *worker)
{
    const struct trial *trial = worker->trial;
    const struct io_settings *settings = trial->settings;
    struct io_shared *shared = trial->shared;
    const struct io_pattern *pattern = &io_patterns[shared->pattern];

    struct process *process = g_malloc0(sizeof *process);
    *process = (struct process){
        .settings = settings,
        .pattern = pattern,
        .report = &shared->reports[worker->index],
        .file = raw_file_new(spread_target(trial, worker->index)->directory,
                             pattern->appends ? pattern->name : "data", worker->index,
                             settings->record_bytes, trial->seed),
        .records = io_pattern_records(settings, pattern),
        .new_version = RAW_FIRST_VERSION,
        .random = random_seeded(trial->seed, (uint64_t)shared->pattern << 32 | worker->index),
    };
    records_make_compressible(&process->file.records, settings->compressibility_percent);
    *process->report = (struct io_report){0};
    if (!pattern->appends) {
        process->versions = shared->versions + worker->index * process->records;
        process->new_version += shared->pattern;
    }
    if (pattern->random) {
        process->order = g_malloc0_n(process->records, sizeof *process->order);
        random_permutation(&process->random, process->order, process->records);
    }
    return process;
}

static bool preallocate(struct process *process, struct failure *why)
{
    bool supported = true;
    if (process->settings->preallocate &&
        !raw_file_preallocate(&process->file, process->records, &supported, why))
        return false;
    process->report->cannot_preallocate = !supported;
    return true;
}

/* A hole or a preallocated extent reads as zeroes without troubling the device, so whatever the
 * write phase left out (it was not chosen, or ran out of time) is written now. */
static bool complete_file(struct worker *worker, struct process *process, struct failure *why)
{
    for (uint64_t record = 0; record < process->records && !worker_should_stop(worker); record++) {
        if (process->versions[record] != 0)
            continue;
        if (!raw_file_write(&process->file, record, RAW_FIRST_VERSION, why))
            return false;
        process->versions[record] = RAW_FIRST_VERSION;
        process->report->records_prepared++;
    }
    return true;
}

static bool warm_cache(struct worker *worker, struct process *process, struct failure *why)
{
    for (uint64_t record = 0; record < process->records && !worker_should_stop(worker); record++)
        if (!raw_file_read(&process->file, record, process->versions[record], why))
            return false;
    return true;
}

static bool prepare_contents(struct worker *worker, struct process *process, struct failure *why)
{
    struct raw_file *file = &process->file;
    if (process->pattern->fresh_file)
        return preallocate(process, why) && raw_file_fsync(file, why);
    if (!complete_file(worker, process, why))
        return false;
    if (process->pattern->warm && !process->settings->direct)
        return raw_file_fsync(file, why) && warm_cache(worker, process, why);
    return raw_file_evict(file, why);
}

bool io_prepare(struct worker *worker, struct failure *why)
{
    struct process *process = process_new(worker);
    struct raw_file *file = &process->file;
    worker->state = process;
    if (!raw_file_open(file, O_CREAT, why) || !prepare_contents(worker, process, why))
        return false;
    process->report->cached_bytes = descriptor_cached_bytes(file->descriptor);

    /* Opening it anew also forgets what the kernel's read-ahead learned meanwhile. */
    bool direct = process->settings->direct && !process->pattern->appends;
    return raw_file_close(file, why) &&
           raw_file_open(file, direct ? O_DIRECT : process->pattern->open_flags, why);
}

static bool write_record(struct process *process, uint64_t record, struct failure *why)
{
    if (!raw_file_write(&process->file, record, process->new_version, why))
        return false;
    if (process->versions)
        process->versions[record] = process->new_version;
    process->report->records_written++;
    return !process->pattern->sync_each || process->pattern->sync_each(&process->file, why);
}

static enum io_latency next_operation(struct process *process)
{
    if (process->pattern->appends)
        return IO_LATENCY_APPEND;
    bool reads = random_below(&process->random, 100) < process->pattern->read_percent;
    return reads ? IO_LATENCY_READ : IO_LATENCY_WRITE;
}

bool io_measure(struct worker *worker, struct failure *why)
{
    struct process *process = worker->state;
    struct io_report *report = process->report;
    uint64_t last_ns = clock_now_ns();
    uint64_t done = 0;
    for (; done < process->records && !worker_should_stop(worker); done++) {
        uint64_t record = process->order ? process->order[done] : done;
        enum io_latency operation = next_operation(process);
        bool succeeded = operation == IO_LATENCY_READ
                             ? raw_file_read(&process->file, record, process->versions[record], why)
                             : write_record(process, record, why);
        if (!succeeded)
            return false;

        uint64_t now_ns = clock_now_ns();
        histogram_record(&worker->latencies[operation], now_ns - last_ns);
        last_ns = now_ns;
        worker_count(worker, IO_COUNT_BYTES, process->settings->record_bytes);
        worker_count(worker, IO_COUNT_OPERATIONS, 1);
    }

    /* Without this flush, a write phase would time the copy into the page cache. */
    if (report->records_written > 0 && !process->pattern->appends) {
        if (!raw_file_fsync(&process->file, why))
            return false;
        histogram_record(&worker->latencies[IO_LATENCY_FLUSH], clock_now_ns() - last_ns);
    }
    report->records_done = done;
    report->elapsed_s = clock_seconds_since(worker->phase_start_ns);
    return true;
}

bool io_check(struct worker *worker, struct failure *why)
{
    struct process *process = worker->state;
    struct raw_file *file = &process->file;
    uint64_t written = process->report->records_written;
    uint64_t extent = process->pattern->fresh_file ? written : process->records;

    bool right = (written == 0 || raw_file_check_sample(file, extent, process->versions, why)) &&
                 raw_file_close(file, why);
    if (right && process->pattern->appends && unlink(file->path) != 0)
        right = failed_errno(why, "cannot remove %s", file->path);

    raw_file_free(file);
    free(process->order);
    free(process);
    worker->state = NULL;
    return right;
}
