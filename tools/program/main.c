/* collatzbench: a database workload simulator and filesystem benchmark.
 * This file finds the command that the user means, and calls it. */
#include "tools/program/cli/help.h"
#include "tools/program/package/version.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool asks_for_help(const char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (text_same_name(*words, "--help") || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

static int refuse_command(const struct command *parent, const char *path, const char *typed)
{
    struct text_list names = {0};
    for (const struct command *const *child = parent->subcommands; *child; child++)
        text_list_add(&names, (*child)->name);
    const char *closest = text_closest(typed, (const char *const *)names.items);
    if (closest)
        command_error(EXIT_USAGE, "unknown command '%s'; did you mean %s?", typed, closest);
    else if (parent == &program_command && path_is_directory(typed))
        command_error(EXIT_USAGE, "unknown command '%s'; to measure a directory, use --fs", typed);
    else
        command_error(EXIT_USAGE, "unknown command '%s'; see %s --help", typed, path);
    text_list_free(&names);
    return EXIT_USAGE;
}

static int invoke(const struct command *command, const char *const *words)
{
    struct invocation invocation;
    struct failure why;
    int code = invocation_parse(command, words, &invocation, &why)
                   ? command->main(&invocation)
                   : command_error(EXIT_USAGE, "%s", why.text);
    invocation_free(&invocation);
    return code;
}

static int dispatch(const char *const *words, char **path)
{
    const struct command *command = &program_command, *child;
    bool help = *words && text_same_name(*words, "help");
    words += help;
    for (; *words && (child = command_find(command, *words)); words++) {
        command = child;
        text_append(path, " %s", command->name);
    }
    if (command->subcommands && *words && **words != '-')
        return refuse_command(command, *path, *words);
    if (help || asks_for_help(words)) {
        help_print(stdout, command, *path);
        return EXIT_OK;
    }
    if (command == &program_command)
        return invoke(&run_command, words);
    if (command->main)
        return invoke(command, words);
    help_print(stderr, command, *path);
    return EXIT_USAGE;
}

/* If a standard stream is closed, the next file to be opened takes its number, and text for the
 * user would land in a database. A read-only stand-in makes such writes fail instead. */
static bool occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!occupy_closed_streams())
        return command_error(EXIT_FAILED, "cannot open /dev/null");
    int code = EXIT_OK;
    char *path = text_copy(program_command.name);
    if (argc > 1 && (text_same_name(argv[1], "--version") || strcmp(argv[1], "-V") == 0))
        printf("collatzbench %s (%s, %s)\n", program_version, program_build_type, program_compiler);
    else
        code = dispatch((const char *const *)argv + (argc > 0), &path);
    free(path);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_OK)
        code = command_error(EXIT_FAILED, "cannot write to standard output");
    return code;
}
