/* Finds a subcommand, and prints complaints. */
#include "tools/program/cli/command.h"

#include "tools/program/cli/terminal.h"
#include "workloads/support/limits.h"

#include <stdarg.h>

const struct command *command_find(const struct command *parent, const char *name)
{
    for (const struct command *const *child = parent->subcommands; child && *child; child++)
        if (text_same_name((*child)->name, name))
            return *child;
    return NULL;
}

__attribute__((format(printf, 3, 0))) static void complain(const char *colour, const char *heading,
                                                           const char *format, va_list arguments)
{
    if (terminal_has_colour(stderr))
        fprintf(stderr, "\033[1;%sm%s\033[0m ", colour, heading);
    else
        fprintf(stderr, "%s ", heading);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *limit = limits_remark(message);
    fprintf(stderr, "%s%s\n", message, limit);
}

int command_error(enum exit_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("31", "collatzbench:", format, arguments);
    va_end(arguments);
    return code;
}

void command_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("33", "warning:", format, arguments);
    va_end(arguments);
}
