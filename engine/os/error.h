/* How failures are described and passed up. */
#ifndef HAIL_ERROR_H
#define HAIL_ERROR_H

#include "hailstone.h"

/* Results that never leave the engine. Like those of hailstone.h, each has one meaning. */
enum {
    HAIL_RETRY = -1000,  /* another process got in the way, so look again */
    HAIL_SESSION_ENDED,  /* a read-only handle has outlived the session that it was watching */
    HAIL_NO_REGION,      /* the shared memory that the header names is gone */
    HAIL_END_OF_JOURNAL, /* there is no further record */
    HAIL_ABOVE_ROOT,     /* the tree has no such level */
    HAIL_TOO_DEEP,       /* the tree may not gain another level */
};

/* Returns from the calling function unless the call gives HAIL_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int tried = (call);                                                                        \
        if (tried != HAIL_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* `error` may be NULL. */
__attribute__((cold, format(printf, 3, 4))) void error_describe(hail_error *error, int code,
                                                                const char *format, ...);

/* Describes a failure, and evaluates to its code. */
#define FAIL_INTO(error, code, ...) (error_describe(error, code, __VA_ARGS__), (code))

__attribute__((cold)) void error_describe_system(hail_error *error, int negative_errno,
                                                 const char *action, const char *path);

/* "cannot ACTION PATH: CAUSE", from a negative errno. Returns the nearest HAIL_E code. */
static inline int fail_system(hail_error *error, int64_t negative_errno, const char *action,
                              const char *path)
{
    error_describe_system(error, (int)negative_errno, action, path);
    return error->code < 0 ? error->code : HAIL_EIO;
}

/* For steps that must all run: keeps the first failure. */
static inline int first_failure(int earlier, int later)
{
    return earlier != HAIL_OK ? earlier : later;
}

#endif
