/* What each process of the io workload does with a pattern: three steps, of which only the
 * second is timed. The coordinator (io.c) lets all processes finish one before any starts the
 * next. */
#ifndef WORKLOADS_IO_PROCESS_H
#define WORKLOADS_IO_PROCESS_H

#include "workloads/io/pattern.h"
#include "workloads/raw/spread.h"

struct io_settings {
    const char *phases;
    uint64_t record_bytes;
    uint64_t file_bytes;
    uint64_t appends;
    double phase_time_s;
    double compressibility_percent;
    bool direct;
    bool preallocate;
    enum spread spread;
};

enum io_count {
    IO_COUNT_BYTES,
    IO_COUNT_OPERATIONS,
};

enum io_latency {
    IO_LATENCY_READ,
    IO_LATENCY_WRITE,
    IO_LATENCY_APPEND,
    IO_LATENCY_FLUSH,
};

/* What one process tells the coordinator about the pattern in hand. */
struct io_report {
    uint64_t cached_bytes; /* of its file, when the timing began */
    bool cannot_preallocate;
    uint64_t records_done;
    uint64_t records_prepared; /* written before the timing began */
    uint64_t records_written;
    double elapsed_s;
};

struct io_shared {
    unsigned pattern; /* its index */
    struct io_report reports[WORKLOAD_WORKERS_MAX];
    uint8_t versions[]; /* of each record of each process's data file; 0 is "never written" */
};

static inline uint64_t io_file_records(const struct io_settings *settings)
{
    return settings->file_bytes / settings->record_bytes;
}

static inline uint64_t io_pattern_records(const struct io_settings *settings,
                                          const struct io_pattern *pattern)
{
    return pattern->appends ? settings->appends : io_file_records(settings);
}

/* Puts the file and the page cache into the state that the pattern starts from. */
bool io_prepare(struct worker *worker, struct failure *why);
/* Goes through the records, and flushes what it wrote. */
bool io_measure(struct worker *worker, struct failure *why);
/* Reads a sample of what it wrote back from the device, and closes the file. */
bool io_check(struct worker *worker, struct failure *why);

#endif
