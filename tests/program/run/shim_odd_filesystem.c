/* Preloaded, it makes every filesystem lack locks ($NO_LOCKS) or state $BLOCK_BYTES as its block.
 */
#undef _FILE_OFFSET_BITS /* so that each function can be defined under both of its names */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl(int fd, int cmd, ...)
{
    va_list rest;
    va_start(rest, cmd);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (getenv("NO_LOCKS") && (cmd == F_SETLK || cmd == F_SETLKW || cmd == F_GETLK)) {
        errno = ENOLCK;
        return -1;
    }
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

int fcntl64(int, int, ...) __attribute__((alias("fcntl")));

#define WITH_OTHER_BLOCK(function, subject_type, subject, facts_type)                              \
    int function(subject_type subject, struct facts_type *buf)                                     \
    {                                                                                              \
        int (*real)(subject_type, struct facts_type *) = dlsym(RTLD_NEXT, #function);              \
        int code = real(subject, buf);                                                             \
        const char *bytes = getenv("BLOCK_BYTES");                                                 \
        if (code == 0 && bytes)                                                                    \
            buf->f_bsize = strtol(bytes, NULL, 10);                                                \
        return code;                                                                               \
    }

WITH_OTHER_BLOCK(statfs64, const char *, file, statfs64)
WITH_OTHER_BLOCK(fstatfs64, int, fildes, statfs64)
WITH_OTHER_BLOCK(statvfs64, const char *, file, statvfs64)
WITH_OTHER_BLOCK(fstatvfs64, int, fildes, statvfs64)
