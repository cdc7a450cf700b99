/* Evicts our own files from the page cache, one by one. */
#include "tools/program/machine/page_cache.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

enum {
    OPEN_DIRECTORIES = 16
};

/* Only clean pages can be dropped, hence the sync. Returns an errno. */
static int evict_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)walk;
    if (type != FTW_F || !S_ISREG(status->st_mode))
        return 0;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = fdatasync(file) == 0 ? posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) : errno;
    close(file);
    return error;
}

bool page_cache_evict(const char *directory, struct failure *why)
{
    int error = nftw(directory, evict_entry, OPEN_DIRECTORIES, FTW_PHYS);
    if (error > 0)
        errno = error;
    return error == 0 || failed_errno(why, "cannot evict %s from the page cache", directory);
}
