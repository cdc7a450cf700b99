/* Formats the text of a failure. The arguments may point into the old text. */
#include "workloads/support/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void compose(struct failure *why, const char *cause,
                                                          const char *format, va_list arguments)
{
    struct failure composed = {{0}};
    vsnprintf(composed.text, sizeof composed.text, format, arguments);
    if (cause) {
        /* If both do not fit, the cause matters more. */
        size_t room = sizeof composed.text - sizeof ": ", cause_bytes = strnlen(cause, room);
        char *end = composed.text + strnlen(composed.text, room - cause_bytes);
        *(char *)mempcpy(stpcpy(end, ": "), cause, cause_bytes) = '\0';
    }
    *why = composed;
}

void failure_set(struct failure *why, int error_number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(why, error_number ? strerror(error_number) : NULL, format, arguments);
    va_end(arguments);
    if (error_number)
        errno = error_number;
}

void failure_prefix(struct failure *why, const char *format, ...)
{
    struct failure cause = *why;
    va_list arguments;
    va_start(arguments, format);
    compose(why, cause.text, format, arguments);
    va_end(arguments);
}
