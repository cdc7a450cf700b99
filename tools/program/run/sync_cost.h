/* What it costs to make a small write durable, by each of the methods that databases use. */
#ifndef TOOLS_RUN_SYNC_COST_H
#define TOOLS_RUN_SYNC_COST_H

#include "workloads/support/failure.h"
#include "workloads/support/histogram.h"

struct sync_method {
    const char *name;
    int (*sync)(int file); /* NULL if the write itself waits */
    int open_flags;
    bool appends; /* otherwise it overwrites, which changes no metadata but the times */
};

enum {
    SYNC_METHODS = 6,
    SYNC_FDATASYNC = 0,
    SYNC_APPEND = SYNC_METHODS - 1,
};

extern const struct sync_method sync_methods[SYNC_METHODS];

/* Writes 8 KiB at a time to a nameless file, for about `seconds` and at least three times. Adds the
 * time of each write with its sync to `latency`. */
bool sync_cost_measure(const char *directory, const struct sync_method *method, double seconds,
                       struct histogram *latency, struct failure *why);

/* The median of a few fdatasyncs; 0 if they cannot be made. */
double sync_cost_glance_s(const char *directory);

#endif
