/* Writes --help from a command and its tables of options. */
#include "tools/program/cli/help.h"

#include "tools/program/cli/terminal.h"

#include <stdlib.h>
#include <string.h>

enum {
    HELP_COLUMN = 28,
    WIDEST = 100,
};

char *help_usage(const struct command *command, const char *path)
{
    if (command->subcommands)
        return g_strdup_printf("%s %s [options]", path,
                               command->default_command ? "[COMMAND]" : "COMMAND");
    return g_strdup_printf(
        "%s%s%s%s", path, command->options || command->run_options ? " [options]" : "",
        command->operands ? " " : "", command->operands ? command->operands : "");
}

char *help_value_name(const struct setting *option)
{
    static const char *const by_kind[] = {
        [SETTING_FLAG] = "",       [SETTING_SWITCH] = "[off|on]",  [SETTING_COUNT] = "N",
        [SETTING_SIZE] = "SIZE",   [SETTING_SECONDS] = "SECONDS",  [SETTING_REAL] = "NUMBER",
        [SETTING_CHOICE] = "NAME", [SETTING_RANGE] = "FIRST:LAST", [SETTING_TEXT] = "TEXT",
        [SETTING_TEXTS] = "TEXT",
    };
    return g_strdup(option->value_name ? option->value_name : by_kind[option->kind]);
}

char *help_sentence(const struct setting *option)
{
    GString *sentence = g_string_new(option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        g_string_append_printf(sentence, "%s%s", i ? ", " : ": ", option->choices[i]);
    for (size_t i = 0; option->aliases && option->aliases[i]; i++)
        g_string_append_printf(sentence, "%s--%s", i ? ", " : ". Also ", option->aliases[i]);
    if (option->preset_help || option->preset)
        g_string_append_printf(sentence, " (default: %s)",
                               option->preset_help ? option->preset_help : option->preset);
    return g_string_free(sentence, false);
}

GStrv help_paragraphs(const struct command *command)
{
    return g_strsplit(command->description ? command->description : "", "\n\n", -1);
}

static void print_entry(FILE *out, const char *term, const char *meaning, unsigned column,
                        unsigned width)
{
    if (strlen(term) + 4 > column)
        fprintf(out, "  %s\n%*s", term, (int)column, "");
    else
        fprintf(out, "  %-*s", (int)column - 2, term);
    terminal_wrap(out, meaning, column, column, width);
}

static void print_group(FILE *out, const struct option_group *group, unsigned width)
{
    fprintf(out, "\n%s:\n", group->title);
    for (const struct setting *option = group->table; option->name; option++) {
        g_autofree char *value = help_value_name(option);
        g_autofree char *sentence = help_sentence(option);
        g_autofree char *term = g_strdup_printf("--%s%s%s", option->name, *value ? " " : "", value);
        print_entry(out, term, sentence, HELP_COLUMN, width);
    }
}

static void print_options(FILE *out, const struct command *command, unsigned width)
{
    /* The program's own help shows the options of its main job, and leaves out the rest. */
    bool is_program = command->default_command != NULL;
    g_autofree struct option_group *groups =
        option_groups_of(is_program ? command->default_command : command);
    for (const struct option_group *group = groups; group->table; group++)
        if (is_program ? group->of_main_job : !group->of_run || !command->options)
            print_group(out, group, width);
    if (is_program)
        fputs("\n`collatzbench run --help` adds the settings of the other workloads, every command"
              "\nhas --help, and --version prints the version.\n",
              out);
    else if (command->run_options && command->options)
        fputs("\nIt also takes the options of `collatzbench run --help`.\n", out);
}

void help_print(FILE *out, const struct command *command, const char *path)
{
    unsigned width = terminal_width(out);
    width = width == 0 || width > WIDEST ? WIDEST : width;
    g_autofree char *usage = help_usage(command, path);
    fprintf(out, "Usage: %s\n\n", usage);
    terminal_wrap(out, command->summary, 0, 0, width);

    g_auto(GStrv) lines = help_paragraphs(command);
    for (size_t i = 0; lines[i]; i++) {
        fputc('\n', out);
        terminal_wrap(out, lines[i], 0, 0, width);
    }

    if (command->subcommands)
        fputs("\nCommands:\n", out);
    for (const struct command *const *child = command->subcommands; child && *child; child++)
        print_entry(out, (*child)->name, (*child)->summary, HELP_COLUMN / 2, width);
    print_options(out, command, width);

    if (!command->examples)
        return;
    fputs("\nExamples:\n", out);
    g_auto(GStrv) examples = text_split(command->examples, '\n');
    for (char **example = examples; *example; example++)
        fprintf(out, "  %s\n", *example);
}
