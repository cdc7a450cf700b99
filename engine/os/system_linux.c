/* system.h on Linux: libuv where it has the call, raw system calls where it has not. */
#include "engine/os/system.h"
#include "engine/os/system_linux_region.h"
#include "engine/os/system_linux_ring.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <uv.h>

#define UNUSED __attribute__((unused))
#define NS_PER_SECOND 1000000000

static int errno_unless(bool succeeded)
{
    return succeeded ? 0 : -errno;
}

static int finish(uv_fs_t *request, int result)
{
    uv_fs_req_cleanup(request);
    return result;
}

static int linux_close(UNUSED void *context, int file)
{
    uv_fs_t request;
    return finish(&request, uv_fs_close(NULL, &request, file, NULL));
}

static int linux_open(void *context, const char *path, unsigned flags, uint32_t mode)
{
    int linux_flags = ((flags & HAIL_OPEN_WRITE) ? O_RDWR : O_RDONLY) |
                      ((flags & HAIL_OPEN_NEW) ? O_CREAT | O_EXCL : 0) |
                      ((flags & HAIL_OPEN_DIRECT) ? O_DIRECT : 0) |
                      ((flags & HAIL_OPEN_DSYNC) ? O_DSYNC : 0) |
                      ((flags & HAIL_OPEN_NOFOLLOW) ? O_NOFOLLOW : 0);
    uv_fs_t request;
    /* O_NONBLOCK keeps a FIFO from hanging the open. Left on, it would make io_uring give up. */
    int file = finish(&request,
                      uv_fs_open(NULL, &request, path, linux_flags | O_NONBLOCK, (int)mode, NULL));
    if (file < 0)
        return file;
    int refusal = fcntl(file, F_SETFL, linux_flags) == 0 ? 0 : errno;
    if (refusal == 0 && (flags & HAIL_OPEN_RANDOM) != 0)
        refusal = posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
    if (refusal == 0)
        return file;
    (void)linux_close(context, file);
    return -refusal;
}

static int linux_status(UNUSED void *context, int file, struct hail_file_status *status)
{
    unsigned wanted = STATX_BASIC_STATS;
#ifdef STATX_DIOALIGN
    wanted |= STATX_DIOALIGN;
#endif
    struct statx found;
    struct statfs filesystem;
    if (statx(file, "", AT_EMPTY_PATH, wanted, &found) != 0 || fstatfs(file, &filesystem) != 0)
        return -errno;
    *status = (struct hail_file_status){
        .size_bytes = found.stx_size,
        .device = makedev(found.stx_dev_major, found.stx_dev_minor),
        .inode = found.stx_ino,
        .fs_block_bytes = (uint32_t)filesystem.f_bsize,
        .direct_alignment_bytes = 4096, /* enough for any sector, if the filesystem does not say */
        .is_regular = S_ISREG(found.stx_mode),
        .access = {.user = found.stx_uid, .group = found.stx_gid, .mode = found.stx_mode & 0666U},
    };
#ifdef STATX_DIOALIGN
    if ((found.stx_mask & STATX_DIOALIGN) != 0)
        status->direct_alignment_bytes = found.stx_dio_offset_align;
#endif
    return 0;
}

static int64_t linux_read(UNUSED void *context, int file, void *data, size_t size, uint64_t offset,
                          UNUSED hail_reason reason)
{
    uv_fs_t request;
    uv_buf_t buffer = {.base = data, .len = size};
    return finish(&request, uv_fs_read(NULL, &request, file, &buffer, 1, (int64_t)offset, NULL));
}

/* Not uv_fs_write, which loses an error that follows a partial write. */
static int64_t linux_write(UNUSED void *context, int file, const void *data, size_t size,
                           uint64_t offset, UNUSED hail_reason reason)
{
    ssize_t written = pwrite(file, data, size, (off_t)offset);
    return written < 0 ? -errno : written;
}

/* If this fails, the read or write that follows is only slower, or reports the fault itself. */
static void linux_will_read(UNUSED void *context, int file, uint64_t offset, uint64_t size_bytes)
{
    (void)posix_fadvise(file, (off_t)offset, (off_t)size_bytes, POSIX_FADV_WILLNEED);
}

static int linux_sync(UNUSED void *context, int file, UNUSED hail_reason reason)
{
    uv_fs_t request;
    return finish(&request, uv_fs_fdatasync(NULL, &request, file, NULL));
}

static int linux_resize(UNUSED void *context, int file, uint64_t size_bytes)
{
    uv_fs_t request;
    return finish(&request, uv_fs_ftruncate(NULL, &request, file, (int64_t)size_bytes, NULL));
}

static int linux_allocate(UNUSED void *context, int file, uint64_t offset, uint64_t size_bytes)
{
    while (fallocate(file, 0, (off_t)offset, (off_t)size_bytes) != 0) {
        if (errno != EINTR)
            return -errno;
    }
    return 0;
}

static int linux_grant(UNUSED void *context, int file, const struct hail_access *access)
{
    /* Only root can give a file away, and only a member can give it to a group. */
    bool has_group = fchown(file, access->user, access->group) == 0 ||
                     fchown(file, (uid_t)-1, access->group) == 0;
    uint32_t mode = has_group ? access->mode : mode_for_any_group(access->mode);
    return errno_unless(fchmod(file, mode | S_IRUSR | S_IWUSR) == 0);
}

static int linux_resolve(UNUSED void *context, const char *path, char *resolved)
{
    return errno_unless(realpath(path, resolved) != NULL);
}

static int linux_remove(UNUSED void *context, const char *path)
{
    uv_fs_t request;
    return finish(&request, uv_fs_unlink(NULL, &request, path, NULL));
}

static int linux_rename(void *context, const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return -errno;
    /* NFS and others lack the flag, but a link does not replace either. */
    return link(from, to) == 0 ? linux_remove(context, from) : -errno;
}

static int linux_sync_directory(void *context, const char *path, UNUSED hail_reason reason)
{
    int directory = linux_open(context, path, 0, 0);
    if (directory < 0)
        return directory;
    uv_fs_t request;
    int synced = finish(&request, uv_fs_fsync(NULL, &request, directory, NULL));
    int closed = linux_close(context, directory);
    return synced != 0 ? synced : closed;
}

static int linux_lock(UNUSED void *context, int file, uint64_t byte, enum hail_lock_action action)
{
    struct flock range = {.l_type = action == HAIL_LOCK_RELEASE ? F_UNLCK : F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)byte,
                          .l_len = 1};
    while (fcntl(file, action == HAIL_LOCK_WAIT ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
        if (errno != EINTR)
            return -errno;
    }
    return 0;
}

static int linux_is_locked(UNUSED void *context, int file, uint64_t first_byte, uint64_t bytes)
{
    /* Asking about a read lock finds only write locks, which only a writer can hold. */
    struct flock range = {.l_type = F_RDLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)first_byte,
                          .l_len = (off_t)bytes};
    return fcntl(file, F_OFD_GETLK, &range) != 0 ? -errno : range.l_type != F_UNLCK;
}

static uint64_t linux_monotonic_ns(UNUSED void *context)
{
    return uv_hrtime();
}

static int64_t linux_unix_time_ns(UNUSED void *context)
{
    struct timespec now;
    if (clock_gettime(CLOCK_REALTIME, &now) != 0)
        return 0;
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static int linux_random(UNUSED void *context, void *bytes, size_t size)
{
    return uv_random(NULL, NULL, bytes, size, 0, NULL);
}

/* However a wait or a wake ends, the waiter looks at its word again, so neither has a result. */
static void linux_wait(UNUSED void *context, const void *word, uint32_t expected,
                       uint64_t timeout_ns)
{
    struct timespec timeout = {.tv_sec = (time_t)(timeout_ns / NS_PER_SECOND),
                               .tv_nsec = (long)(timeout_ns % NS_PER_SECOND)};
    (void)syscall(SYS_futex, word, FUTEX_WAIT, expected, &timeout, NULL, 0);
}

static void linux_wake_all(UNUSED void *context, void *word)
{
    (void)syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void linux_yield(UNUSED void *context)
{
    (void)sched_yield();
}

static void *linux_memory_get(UNUSED void *context, size_t size, size_t alignment)
{
    void *memory = NULL;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

static void linux_memory_free(UNUSED void *context, void *memory)
{
    free(memory);
}

/* A thread inherits its creator's mask, and the program's signals are for the program's threads. */
static int linux_thread_start(UNUSED void *context, void (*body)(void *argument), void *argument,
                              void **thread)
{
    uv_thread_t *started = malloc(sizeof *started);
    if (started == NULL)
        return -ENOMEM;
    sigset_t all;
    sigset_t before;
    int result = sigfillset(&all) == 0 ? -pthread_sigmask(SIG_SETMASK, &all, &before) : -EINVAL;
    if (result == 0) {
        result = uv_thread_create(started, body, argument);
        (void)pthread_sigmask(SIG_SETMASK, &before, NULL); /* fails only for a bad first argument */
    }
    if (result == 0)
        *thread = started;
    else
        free(started);
    return result;
}

static int linux_thread_join(UNUSED void *context, void *thread)
{
    int result = uv_thread_join(thread);
    free(thread);
    return result;
}

const struct hail_system *hail_linux_system(void)
{
    static const struct hail_system system = {
        .open = linux_open,
        .close = linux_close,
        .status = linux_status,
        .read = linux_read,
        .write = linux_write,
        .will_read = linux_will_read,
        .sync = linux_sync,
        .resize = linux_resize,
        .allocate = linux_allocate,
        .grant = linux_grant,
        .resolve = linux_resolve,
        .rename = linux_rename,
        .remove = linux_remove,
        .sync_directory = linux_sync_directory,
        .lock = linux_lock,
        .is_locked = linux_is_locked,
        .region_create = linux_region_create,
        .region_attach = linux_region_attach,
        .region_detach = linux_region_detach,
        .region_make_huge = linux_region_make_huge,
        .monotonic_ns = linux_monotonic_ns,
        .unix_time_ns = linux_unix_time_ns,
        .random = linux_random,
        .wait = linux_wait,
        .wake_all = linux_wake_all,
        .yield = linux_yield,
        .memory_get = linux_memory_get,
        .memory_free = linux_memory_free,
        .thread_start = linux_thread_start,
        .thread_join = linux_thread_join,
        .ring_open = linux_ring_open,
        .ring_run = linux_ring_run,
        .ring_close = linux_ring_close,
    };
    return &system;
}
