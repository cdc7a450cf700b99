/* The medium that is a file. */
#include "tools/program/disk/medium.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int read_all_at(int file, void *data, uint64_t offset, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(file, (char *)data + done, bytes - done, (off_t)(offset + done));
        if (got <= 0)
            return got < 0 ? errno : ENODATA;
        done += (size_t)got;
    }
    return 0;
}

int write_all_at(int file, const void *data, uint64_t offset, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t put = pwrite(file, (const char *)data + done, bytes - done, (off_t)(offset + done));
        if (put <= 0)
            return put < 0 ? errno : EIO;
        done += (size_t)put;
    }
    return 0;
}

static int read_file(struct medium *medium, void *data, uint64_t offset, size_t bytes)
{
    return read_all_at(medium->files[0], data, offset, bytes);
}

static int write_file(struct medium *medium, const void *data, uint64_t offset, size_t bytes)
{
    return write_all_at(medium->files[0], data, offset, bytes);
}

static int zero_file(struct medium *medium, uint64_t offset, uint64_t bytes)
{
    int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    return fallocate(medium->files[0], mode, (off_t)offset, (off_t)bytes) == 0 ? 0 : errno;
}

/* An image does not outlive its lab, and the real disk's flush would add to the model's. */
static int flush_nothing(struct medium *medium)
{
    (void)medium;
    return 0;
}

struct medium medium_of_file(int file, uint64_t bytes)
{
    return (struct medium){bytes, {file, -1}, read_file, write_file, zero_file, flush_nothing};
}
