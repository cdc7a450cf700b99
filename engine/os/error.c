#include "engine/os/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_describe(hail_error *error, int code, const char *format, ...)
{
    if (error == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
}

static int code_of(int system_error)
{
    switch (system_error) {
    case ENOENT:
    case ENOTDIR:
        return HAIL_ENOENT;
    case EEXIST:
        return HAIL_EEXIST;
    case EACCES:
    case EPERM:
    case EROFS:
        return HAIL_EACCES;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return HAIL_ENOSPC;
    case ENOMEM:
        return HAIL_ENOMEM;
    case EISDIR:
        return HAIL_EFOREIGN;
    default:
        return HAIL_EIO;
    }
}

void error_describe_system(hail_error *error, int negative_errno, const char *action,
                           const char *path)
{
    char cause[128];
    error_describe(error, code_of(-negative_errno), "cannot %s %s: %s", action, path,
                   strerror_r(-negative_errno, cause, sizeof cause));
}

const char *hail_strerror(int code)
{
    static const char *const descriptions[] = {
        [-HAIL_OK] = "success",
        [-HAIL_ENOTFOUND] = "no such key",
        [-HAIL_ECONFLICT] = "the transaction conflicted with another",
        [-HAIL_EINVAL] = "invalid argument",
        [-HAIL_ELIMIT] = "a limit was exceeded",
        [-HAIL_ENOMEM] = "out of memory",
        [-HAIL_ENOENT] = "no such file or directory",
        [-HAIL_EEXIST] = "the file already exists",
        [-HAIL_EACCES] = "permission denied",
        [-HAIL_EREADONLY] = "the handle is read-only",
        [-HAIL_EIO] = "input/output error",
        [-HAIL_ENOSPC] = "no space left",
        [-HAIL_ECORRUPT] = "damaged data",
        [-HAIL_ETRUNCATED] = "truncated file",
        [-HAIL_EFOREIGN] = "foreign file",
        [-HAIL_EVERSION] = "newer format version",
        [-HAIL_ENOJOURNAL] = "missing journal",
        [-HAIL_ERECOVER] = "recovery is needed",
        [-HAIL_EUNSUPPORTED] = "not supported by the filesystem",
        [-HAIL_EBUSY] = "the database is in use",
    };
    const int count = (int)(sizeof descriptions / sizeof *descriptions);
    return code <= 0 && code > -count ? descriptions[-code] : "unknown error";
}
