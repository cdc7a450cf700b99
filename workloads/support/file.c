/* Small files and directories of the program. */
#include "workloads/support/file.h"

#include "workloads/support/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_READ_MAX ((size_t)256 << 20)

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

char *descriptor_read(int descriptor, size_t *bytes, struct failure *why)
{
    g_autoptr(GString) text = g_string_new("");
    char piece[16384];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(descriptor, piece, sizeof piece))) != 0;) {
        if (got < 0 || text->len > FILE_READ_MAX) {
            failure_set(why, 0, "%s", got < 0 ? strerror(errno) : "it is larger than 256 MiB");
            return NULL;
        }
        g_string_append_len(text, piece, got);
    }
    if (bytes)
        *bytes = text->len;
    return g_string_free(g_steal_pointer(&text), false);
}

char *file_read(const char *path, size_t *bytes, struct failure *why)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        failure_set(why, errno, "cannot read %s", path);
        return NULL;
    }
    char *text = descriptor_read(descriptor, bytes, why);
    close(descriptor);
    if (!text)
        failure_prefix(why, "cannot read %s", path);
    return text;
}

bool descriptor_write(int descriptor, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t wrote = write(descriptor, (const char *)data + done, bytes - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

uint64_t descriptor_cached_bytes(int descriptor)
{
    enum {
        WINDOW_PAGES = 4096
    };
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size == 0)
        return 0;
    size_t bytes = (size_t)status.st_size;
    char *mapped = mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    if (mapped == MAP_FAILED)
        return 0;

    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t window_bytes = WINDOW_PAGES * page_bytes;
    uint64_t cached_pages = 0;
    for (size_t start = 0; start < bytes; start += window_bytes) {
        unsigned char resident[WINDOW_PAGES] = {0};
        size_t length = bytes - start < window_bytes ? bytes - start : window_bytes;
        if (mincore(mapped + start, length, resident) != 0)
            break;
        for (size_t page = 0; page < WINDOW_PAGES; page++)
            cached_pages += resident[page] & 1U;
    }
    (void)munmap(mapped, bytes);
    return cached_pages * page_bytes;
}

/* Closes in any case, and keeps the errno of the first failure. */
static bool close_after(int descriptor, bool succeeded)
{
    int cause = errno;
    bool closed = close(descriptor) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

bool file_replace(const char *path, const void *data, size_t bytes, struct failure *why)
{
    g_autofree char *draft = g_strdup_printf("%s.%" PRIx64 ".new", path, clock_now_ns());
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool done = descriptor >= 0 &&
                close_after(descriptor, descriptor_write(descriptor, data, bytes) &&
                                            fdatasync(descriptor) == 0) &&
                rename(draft, path) == 0;
    if (!done) {
        failure_set(why, errno, "cannot write %s", path);
        if (descriptor >= 0)
            unlink(draft);
    }
    return done;
}

bool file_poke(const char *path, const char *text, struct failure *why)
{
    int descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (descriptor >= 0 &&
        close_after(descriptor, descriptor_write(descriptor, text, strlen(text))))
        return true;
    return failed_errno(why, "cannot write '%s' to %s", text, path);
}

bool directory_create(const char *path, struct failure *why)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           failed_errno(why, "cannot create the directory %s", path);
}

char *directory_create_fresh(const char *parent, const char *prefix, struct failure *why)
{
    g_autofree char *name = g_strconcat(prefix, "XXXXXX", NULL);
    char *path = g_build_filename(parent, name, NULL);
    if (mkdtemp(path))
        return path;
    failure_set(why, errno, "cannot create a directory in %s", parent);
    free(path);
    return NULL;
}

bool directory_list(const char *path, GStrv *names, struct failure *why)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return failed_errno(why, "cannot list %s", path);
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            strv_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool directory_remove(const char *path, struct failure *why)
{
    enum {
        OPEN_DIRECTORIES = 16
    };
    if (!path_exists(path))
        return true;
    /* FTW_MOUNT is not used: on overlayfs a file's device differs from its directory's. */
    return nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0 ||
           failed_errno(why, "cannot remove %s", path);
}
