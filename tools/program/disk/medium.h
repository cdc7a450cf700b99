/* Where a served disk keeps its bytes. A medium takes no account of time. */
#ifndef TOOLS_DISK_MEDIUM_H
#define TOOLS_DISK_MEDIUM_H

#include <stddef.h>
#include <stdint.h>

enum {
    DISK_SECTOR_BYTES = 512,
    DISK_BUFFER_ALIGNMENT = 4096,
    MEDIUM_MOST_FILES = 2,
};

/* Offsets and lengths are in whole sectors and within `bytes`; buffers are aligned for direct I/O.
 * Each function returns 0 or an errno. */
struct medium {
    uint64_t bytes;
    int files[MEDIUM_MOST_FILES]; /* the descriptors that it uses; -1 for none */
    int (*read)(struct medium *medium, void *data, uint64_t offset, size_t bytes);
    int (*write)(struct medium *medium, const void *data, uint64_t offset, size_t bytes);
    int (*zero)(struct medium *medium, uint64_t offset, uint64_t bytes);
    int (*flush)(struct medium *medium);
};

/* A medium that is just an open file, which the caller keeps. It is never synced. */
struct medium medium_of_file(int file, uint64_t bytes);

/* pread() and pwrite() of everything, returning 0 or an errno. */
int read_all_at(int file, void *data, uint64_t offset, size_t bytes);
int write_all_at(int file, const void *data, uint64_t offset, size_t bytes);

#endif
