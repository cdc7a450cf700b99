/* Preloaded, it makes each read, write and sync of a file below $SLOW_DIRECTORY take $SLOW_PERCENT
 * longer. Unlike a throttle, that keeps the noise of the device as it is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double extra_share(int file)
{
    const char *directory = getenv("SLOW_DIRECTORY"), *percent = getenv("SLOW_PERCENT");
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (!directory || !percent || readlink(link, path, sizeof path - 1) < 0)
        return 0;
    return strncmp(path, directory, strlen(directory)) == 0 ? strtod(percent, NULL) / 100 : 0;
}

/* It spins, since no sleep is as short as a fraction of a fast sync. */
static long stretched(long call, int file, void *data, size_t bytes, off64_t offset)
{
    double share = extra_share(file), start_s = now_s();
    long result = syscall(call, file, data, bytes, offset);
    double end_s = start_s + (1 + share) * (now_s() - start_s);
    while (now_s() < end_s)
        continue;
    return result;
}

ssize_t pread64(int fd, void *buf, size_t nbytes, off64_t offset)
{
    return stretched(SYS_pread64, fd, buf, nbytes, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return stretched(SYS_pwrite64, fd, (void *)buf, n, offset);
}

int fdatasync(int fildes)
{
    return (int)stretched(SYS_fdatasync, fildes, NULL, 0, 0);
}

int fsync(int fd)
{
    return (int)stretched(SYS_fsync, fd, NULL, 0, 0);
}
