/*
 * Reads what strace saw of a database and its journal. It believes nothing that the engine says of
 * itself: the positions come from the bytes that were written.
 */
#ifndef TESTS_ENGINE_STRACE_H
#define TESTS_ENGINE_STRACE_H

#include "tests/engine/support/harness.h"

#define STRACE_OPTIONS                                                                             \
    "-f", "--seccomp-bpf", "-y", "-x", "-qq", "-s", "1048576", "-e", "signal=none", "-e",          \
        "trace=openat,pwrite64,fdatasync,fsync,unlink,unlinkat"

enum {
    TRACED_BLOCK_BYTES = 4096
};

struct traced_file {
    uint64_t opens_for_writing, direct_opens, synchronous_opens;
    uint64_t writes, bytes, syncs, removals;
    uint64_t partial_writes; /* that do not cover whole filesystem blocks */
};

struct trace_summary {
    struct traced_file database, journal;
    uint64_t generations_created;
    uint64_t journal_rewrites; /* of bytes that a batch had taken */
    uint64_t zeroing_writes;
    uint64_t batches_over_zeros;
    uint64_t blocks_written;
    uint64_t blocks_ahead_of_journal; /* stamped later than what was durable */
};

/* With `believe_syncs` false it takes nothing for durable, which shows that the check can fail. */
struct trace_summary strace_summarise(const char *log_path, bool believe_syncs);

#endif
