/* Finds the command that the user means, and calls it. */
#include "tools/program/cli/help.h"

#include <string.h>

static bool asks_for_help(const char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (text_same_name(*words, "--help") || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

static int refuse_command(const struct command *parent, const char *path, const char *typed)
{
    g_auto(GStrv) names = strv_new();
    for (const struct command *const *child = parent->subcommands; *child; child++)
        strv_add(&names, (*child)->name);
    const char *closest = text_closest(typed, (const char *const *)names);
    if (closest)
        return command_error(EXIT_USAGE, "unknown command '%s'; did you mean %s?", typed, closest);
    if (parent->default_command && g_file_test(typed, G_FILE_TEST_IS_DIR))
        return command_error(EXIT_USAGE, "unknown command '%s'; to measure a directory, use --fs",
                             typed);
    return command_error(EXIT_USAGE, "unknown command '%s'; see %s --help", typed, path);
}

static int invoke(const struct command *program, const struct command *command,
                  const char *const *words)
{
    struct invocation invocation;
    struct failure why;
    int code = invocation_parse_for(program, command, words, &invocation, &why)
                   ? command->main(&invocation)
                   : command_error(EXIT_USAGE, "%s", why.text);
    invocation_free(&invocation);
    return code;
}

int command_dispatch(const struct command *program, const char *const *words)
{
    g_autoptr(GString) path = g_string_new(program->name);
    const struct command *command = program, *child;
    bool help = *words && text_same_name(*words, "help");
    words += help;
    for (; *words && (child = command_find(command, *words)); words++) {
        command = child;
        g_string_append_printf(path, " %s", command->name);
    }
    if (command->subcommands && *words && **words != '-')
        return refuse_command(command, path->str, *words);
    if (help || asks_for_help(words)) {
        help_print(stdout, command, path->str);
        return EXIT_OK;
    }
    if (command->default_command)
        return invoke(program, command->default_command, words);
    if (command->main)
        return invoke(program, command, words);
    help_print(stderr, command, path->str);
    return EXIT_USAGE;
}
