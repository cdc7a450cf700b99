#include "engine/os/path.h"

#include <stdarg.h>
#include <stdio.h>

int path_resolve(struct os *os, const char *path, char *resolved)
{
    int result = SYSTEM(os, resolve, path, resolved);
    return result < 0 ? fail_system(&os->error, result, "open", path) : HAIL_OK;
}

int path_format(struct os *os, char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        return FAIL(os, HAIL_ELIMIT, "the path is too long: %.200s...", path);
    return HAIL_OK;
}

const char *path_split(const char *path, char *directory)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL) {
        memcpy(directory, ".", sizeof ".");
        return path;
    }
    size_t length = min_u64(slash == path ? 1 : (size_t)(slash - path), PATH_MAX - 1);
    memcpy(directory, path, length);
    directory[length] = '\0';
    return slash + 1;
}
