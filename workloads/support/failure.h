/* How errors travel: a function that can fail returns false and leaves one sentence in `why`.
 * Only a command's main function prints it. */
#ifndef WORKLOADS_SUPPORT_FAILURE_H
#define WORKLOADS_SUPPORT_FAILURE_H

#include <errno.h>
#include <glib.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Holds no pointer, so it can cross processes in shared memory. */
struct failure {
    char text[1024];
};

/* Each is false, so write `return failed(why, "no table named %s", name);`. */
#define failed(why, ...) (failure_set(why, 0, __VA_ARGS__), failure_false())
/* Appends ": " and errno's text. */
#define failed_errno(why, ...) (failure_set(why, errno, __VA_ARGS__), failure_false())
/* Puts context and ": " before the text that is already there. */
#define failed_while(why, ...) (failure_prefix(why, __VA_ARGS__), failure_false())

void failure_set(struct failure *why, int error_number, const char *format, ...) PRINTF_LIKE(3);
void failure_prefix(struct failure *why, const char *format, ...) PRINTF_LIKE(2);

/* Inline, so that compilers and analysers see which way a failure returns. */
static inline bool failure_false(void)
{
    return false;
}

#endif
