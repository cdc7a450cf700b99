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
        return text_format("%s %s [options]", path,
                           command == &program_command ? "[COMMAND]" : "COMMAND");
    return text_format("%s%s%s%s", path,
                       command->options || command->takes_run_options ? " [options]" : "",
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
    return text_copy(option->value_name ? option->value_name : by_kind[option->kind]);
}

char *help_sentence(const struct setting *option)
{
    char *sentence = text_copy(option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        text_append(&sentence, "%s%s", i ? ", " : ": ", option->choices[i]);
    for (size_t i = 0; option->aliases && option->aliases[i]; i++)
        text_append(&sentence, "%s--%s", i ? ", " : ". Also ", option->aliases[i]);
    if (option->preset_help || option->preset)
        text_append(&sentence, " (default: %s)",
                    option->preset_help ? option->preset_help : option->preset);
    return sentence;
}

void help_paragraphs(const struct command *command, struct text_list *paragraphs)
{
    for (const char *text = command->description; text;) {
        const char *end = strstr(text, "\n\n");
        text_list_take(paragraphs,
                       end ? text_format("%.*s", (int)(end - text), text) : text_copy(text));
        text = end ? end + 2 : NULL;
    }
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
        char *value = help_value_name(option), *sentence = help_sentence(option);
        char *term = text_format("--%s%s%s", option->name, *value ? " " : "", value);
        print_entry(out, term, sentence, HELP_COLUMN, width);
        free(value);
        free(sentence);
        free(term);
    }
}

static void print_options(FILE *out, const struct command *command, unsigned width)
{
    /* The program's own help shows the options of its main job, and leaves out the rest. */
    bool is_program = command == &program_command;
    struct option_groups groups = option_groups_of(is_program ? &run_command : command);
    for (size_t i = 0; i < groups.count; i++)
        if (command == &run_command || !groups.items[i].of_run ||
            (is_program && i < OPTION_GROUPS_OF_MAIN_JOB))
            print_group(out, &groups.items[i], width);
    if (is_program)
        fputs("\n`collatzbench run --help` adds the settings of the other workloads, every command"
              "\nhas --help, and --version prints the version.\n",
              out);
    else if (command->takes_run_options && command != &run_command)
        fputs("\nIt also takes the options of `collatzbench run --help`.\n", out);
}

void help_print(FILE *out, const struct command *command, const char *path)
{
    unsigned width = terminal_width(out);
    width = width == 0 || width > WIDEST ? WIDEST : width;
    char *usage = help_usage(command, path);
    fprintf(out, "Usage: %s\n\n", usage);
    free(usage);
    terminal_wrap(out, command->summary, 0, 0, width);

    struct text_list lines = {0};
    help_paragraphs(command, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        fputc('\n', out);
        terminal_wrap(out, lines.items[i], 0, 0, width);
    }
    text_list_free(&lines);

    if (command->subcommands)
        fputs("\nCommands:\n", out);
    for (const struct command *const *child = command->subcommands; child && *child; child++)
        print_entry(out, (*child)->name, (*child)->summary, HELP_COLUMN / 2, width);
    print_options(out, command, width);

    if (command->examples) {
        fputs("\nExamples:\n", out);
        text_list_split(&lines, command->examples, '\n');
    }
    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "  %s\n", lines.items[i]);
    text_list_free(&lines);
}
