/* A file of records, used through plain system calls. Each function makes the one call that it is
 * named after, checks it, and names the file if it fails. */
#ifndef WORKLOADS_RAW_RAW_FILE_H
#define WORKLOADS_RAW_RAW_FILE_H

#include "workloads/raw/record.h"
#include "workloads/support/failure.h"

struct raw_file {
    char *path;
    int descriptor; /* -1 while closed */
    struct records records;
};

/* The file DIRECTORY/NAME-NUMBER, not yet open. The seed and the number decide its data. */
struct raw_file raw_file_new(const char *directory, const char *name, uint32_t number,
                             size_t record_bytes, uint64_t seed);
/* Also abandons a file that a failure left open. */
void raw_file_free(struct raw_file *file);

/* For reading and writing. `flags` adds such as O_CREAT, O_DSYNC and O_DIRECT. */
bool raw_file_open(struct raw_file *file, int flags, struct failure *why);
bool raw_file_close(struct raw_file *file, struct failure *why);

bool raw_file_write(struct raw_file *file, uint64_t record, unsigned version, struct failure *why);
/* Fails unless the data is what raw_file_write() put there with this version. */
bool raw_file_read(struct raw_file *file, uint64_t record, unsigned version, struct failure *why);

bool raw_file_fsync(struct raw_file *file, struct failure *why);
bool raw_file_fdatasync(struct raw_file *file, struct failure *why);

/* Where the filesystem cannot, this succeeds, does nothing, and clears `*supported`. */
bool raw_file_preallocate(struct raw_file *file, uint64_t records, bool *supported,
                          struct failure *why);

/* Flushes the file and drops it from the page cache. Other files stay cached. */
bool raw_file_evict(struct raw_file *file, struct failure *why);

/* Reads an even sample of the first `records` records, with the first and the last, from the
 * device. A record's version is versions[record], 0 being "never written"; without `versions`, all
 * have RAW_FIRST_VERSION. */
bool raw_file_check_sample(struct raw_file *file, uint64_t records, const uint8_t *versions,
                           struct failure *why);

enum {
    RAW_FIRST_VERSION = 1
};

/* Whether records of this size can really bypass the page cache in `directory`; if not, why. */
bool raw_direct_io_works(const char *directory, size_t record_bytes, struct failure *why);

#endif
