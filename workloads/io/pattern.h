/* The access patterns of the io workload. Each is one phase of a run, in the table's order. */
#ifndef WORKLOADS_IO_PATTERN_H
#define WORKLOADS_IO_PATTERN_H

#include "workloads/raw/raw_file.h"

struct io_pattern {
    const char *name;  /* as typed in --phases */
    const char *title; /* as shown in results */
    unsigned read_percent;
    bool random;     /* visits every record once, in shuffled order */
    bool fresh_file; /* starts from an empty file; the others find theirs fully written */
    bool warm;       /* finds its file in the page cache; the others start cold */

    /* A synced append has a file to itself, and makes each record durable before the next: by a
     * call, or by the flags that it opens the file with. */
    bool appends;
    bool (*sync_each)(struct raw_file *file, struct failure *why);
    int open_flags;
};

enum {
    IO_PATTERNS = 11
};

extern const struct io_pattern io_patterns[IO_PATTERNS];

/* Reads "all", "append", or names joined by ',' or '+'. Sets bit i for io_patterns[i]. */
bool io_patterns_parse(const char *text, unsigned *chosen, struct failure *why);

#endif
