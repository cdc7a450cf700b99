/* The table of commands, and how they complain. */
#include "tools/program/cli/command.h"

#include "tools/program/cli/terminal.h"

#include <stdarg.h>

static const struct command *const commands[] = {
    &run_command,     &lab_command,    &study_command, &plot_command,    &report_command,
    &compare_command, &lesson_command, &db_command,    &package_command, NULL,
};

const struct command program_command = {
    .name = "collatzbench",
    .summary = "Database workload simulator and filesystem benchmark",
    .description = "Runs a database workload on each filesystem and with each setting that you "
                   "name, checks the answers, and compares the speeds in tables and plots. "
                   "Without a command, it does `run`.",
    .examples = "collatzbench --fs /mnt/xfs --fs /mnt/ext4 --range 1:10M\n"
                "collatzbench --sync-io off,on --full-block-writes off,on --repeat 5\n"
                "collatzbench run --help",
    .subcommands = commands,
};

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
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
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
