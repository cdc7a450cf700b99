/* The system calls of the raw I/O workloads. */
#include "workloads/raw/raw_file.h"

#include "workloads/support/file.h"
#include "workloads/support/number.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SAMPLE_RECORDS = 32
};

struct raw_file raw_file_new(const char *directory, const char *name, uint32_t number,
                             size_t record_bytes, uint64_t seed)
{
    return (struct raw_file){
        .path = g_strdup_printf("%s/%s-%" PRIu32, directory, name, number),
        .descriptor = -1,
        .records = records_new(record_bytes, seed, number),
    };
}

void raw_file_free(struct raw_file *file)
{
    if (file->descriptor >= 0)
        (void)close(file->descriptor);
    free(file->path);
    records_free(&file->records);
    *file = (struct raw_file){.descriptor = -1};
}

bool raw_file_open(struct raw_file *file, int flags, struct failure *why)
{
    file->descriptor = open(file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);
    return file->descriptor >= 0 || failed_errno(why, "cannot open %s", file->path);
}

bool raw_file_close(struct raw_file *file, struct failure *why)
{
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return close(descriptor) == 0 || failed_errno(why, "cannot close %s", file->path);
}

/* Moves the record buffer to or from the file, going on after a short transfer. */
static bool transfer(struct raw_file *file, uint64_t record, bool writing, struct failure *why)
{
    const char *verb = writing ? "write" : "read";
    size_t bytes = file->records.record_bytes;
    for (size_t done = 0; done < bytes;) {
        unsigned char *rest = file->records.buffer + done;
        off_t offset = (off_t)(record * bytes + done);
        ssize_t moved = writing ? pwrite(file->descriptor, rest, bytes - done, offset)
                                : pread(file->descriptor, rest, bytes - done, offset);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0)
            return failed(why, "cannot %s %s: it ends before byte %jd", verb, file->path,
                          (intmax_t)offset);
        else if (errno != EINTR)
            return failed_errno(why, "cannot %s %s", verb, file->path);
    }
    return true;
}

bool raw_file_write(struct raw_file *file, uint64_t record, unsigned version, struct failure *why)
{
    record_make(&file->records, record, version);
    return transfer(file, record, true, why);
}

bool raw_file_read(struct raw_file *file, uint64_t record, unsigned version, struct failure *why)
{
    if (!transfer(file, record, false, why))
        return false;
    return record_matches(&file->records, record, version) ||
           failed(why, "%s does not hold what was written at byte %" PRIu64, file->path,
                  record * file->records.record_bytes);
}

bool raw_file_fsync(struct raw_file *file, struct failure *why)
{
    return fsync(file->descriptor) == 0 || failed_errno(why, "cannot sync %s", file->path);
}

bool raw_file_fdatasync(struct raw_file *file, struct failure *why)
{
    return fdatasync(file->descriptor) == 0 || failed_errno(why, "cannot sync %s", file->path);
}

/* Not posix_fallocate(), which would write the file without telling us. */
bool raw_file_preallocate(struct raw_file *file, uint64_t records, bool *supported,
                          struct failure *why)
{
    *supported =
        fallocate(file->descriptor, 0, 0, (off_t)(records * file->records.record_bytes)) == 0;
    return *supported || errno == EOPNOTSUPP ||
           failed_errno(why, "cannot preallocate %s", file->path);
}

bool raw_file_evict(struct raw_file *file, struct failure *why)
{
    if (!raw_file_fsync(file, why)) /* the kernel drops only clean pages */
        return false;
    errno = posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return errno == 0 || failed_errno(why, "cannot drop %s from the page cache", file->path);
}

bool raw_file_check_sample(struct raw_file *file, uint64_t records, const uint8_t *versions,
                           struct failure *why)
{
    if (!raw_file_evict(file, why))
        return false;
    /* Read-ahead would fetch megabytes for each record of the sample. */
    errno = posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_RANDOM);
    if (errno != 0)
        return failed_errno(why, "cannot turn off read-ahead for %s", file->path);

    uint64_t count = records < SAMPLE_RECORDS ? records : SAMPLE_RECORDS;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t record = i == 0 ? 0 : i * (records - 1) / (count - 1);
        unsigned version = versions ? versions[record] : RAW_FIRST_VERSION;
        if (version != 0 && !raw_file_read(file, record, version, why))
            return false;
    }
    return true;
}

/* What direct I/O must be a multiple of; 0 if the file has none. Some filesystems (ext4 with
 * data=journal) accept O_DIRECT and then buffer, and own up to it only through statx(). */
static uint32_t direct_alignment(int descriptor)
{
    if (fcntl(descriptor, F_SETFL, O_DIRECT) != 0)
        return 0;
#ifdef STATX_DIOALIGN
    struct statx facts;
    if (statx(descriptor, "", AT_EMPTY_PATH, STATX_DIOALIGN, &facts) == 0 &&
        (facts.stx_mask & STATX_DIOALIGN))
        return facts.stx_dio_offset_align;
#endif
    return 4096; /* enough for any sector */
}

/* Others (tmpfs) accept it, say nothing, and give themselves away by keeping what was written. */
static bool write_bypasses_cache(int descriptor, uint32_t alignment, bool *bypasses)
{
    struct records page = records_new(MAX(alignment, 4096), 0, 0);
    record_make(&page, 0, RAW_FIRST_VERSION);
    bool written = descriptor_write(descriptor, page.buffer, page.record_bytes);
    int cause = errno;
    *bypasses = written && descriptor_cached_bytes(descriptor) == 0;
    records_free(&page);
    errno = cause;
    return written || cause == EINVAL;
}

bool raw_direct_io_works(const char *directory, size_t record_bytes, struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, ".collatzbench-probe-XXXXXX", NULL);
    int descriptor = mkostemp(path, O_CLOEXEC);
    bool made = (descriptor >= 0 && unlink(path) == 0) ||
                failed_errno(why, "cannot make a file in %s", directory);
    uint32_t alignment = made ? direct_alignment(descriptor) : 0;
    bool bypasses = false;
    if (alignment > 0 && !write_bypasses_cache(descriptor, alignment, &bypasses))
        made = failed_errno(why, "cannot write in %s", directory);
    if (descriptor >= 0)
        (void)close(descriptor);

    if (!made)
        return false;
    if (!bypasses)
        return failed(why, "the filesystem has no direct I/O");
    return record_bytes % alignment == 0 ||
           failed(why,
                  "direct I/O there needs a --record-size that is a multiple of %" PRIu32 " bytes",
                  alignment);
}
