/* What a finished trace holds, for the code that exports and draws it. */
#ifndef TOOLS_TRACE_RECORDING_H
#define TOOLS_TRACE_RECORDING_H

#include "tools/program/trace/trace.h"

#include <stdio.h>

enum {
    TRACE_FILES_MAX = 4096,
    TRACE_NO_FILE = TRACE_FILES_MAX, /* of a commit, or of a file beyond the limit */
    TRACE_SAMPLES_MAX = 512,
};

/* A system call, or the wait of a durable commit. */
struct trace_event {
    uint64_t start_ns; /* since the trace began */
    uint64_t duration_ns;
    uint64_t offset;
    uint64_t length;
    const char *reason; /* a constant, so it has the same address in every forked process */
    int32_t process;
    int32_t thread;
    uint16_t path;     /* an index for trace_path() */
    uint8_t kind;      /* enum store_io_kind */
    uint8_t file_kind; /* enum store_io_file */
};

struct pool_sample {
    uint64_t time_ns;
    uint64_t hits, misses, epochs; /* so far */
    uint64_t blocks, dirty_blocks;
};

struct recording {
    const struct trace *trace;
    const char *directory;
    FILE *events; /* in the order in which they finished */
    uint64_t event_count;
    uint64_t lost_count;
    uint64_t next_index;
    const struct pool_sample *samples;
    size_t sample_count;
};

/* Gathers what was recorded. Close the recording before freeing its trace. */
bool recording_open(struct recording *recording, struct trace *trace, struct failure *why);

/* False past the end, and on an error, which recording_close() then reports. Quickest in order. */
bool recording_read(struct recording *recording, uint64_t index, struct trace_event *event);

bool recording_close(struct recording *recording, struct failure *why);

/* "" for TRACE_NO_FILE. */
const char *trace_path(const struct trace *trace, uint16_t index);

/* These add the names of the files that they write to the array `files`. */
bool recording_export(struct recording *recording, const char *name, json_t *files,
                      struct failure *why);
bool recording_draw(struct recording *recording, const char *name, json_t *files,
                    struct failure *why);

#endif
