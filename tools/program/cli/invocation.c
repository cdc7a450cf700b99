/* Sorts the words of a command line into options and operands. */
#include "tools/program/cli/option_groups.h"

#include "workloads/support/memory.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    const char *const *next;
    struct option_groups groups;
    struct invocation *invocation;
};

/* `word` is "--name" or "--name=value". */
static const struct setting *find_option(const struct parser *parser, const char *word,
                                         bool *of_run)
{
    if (!text_starts_with(word, "--"))
        return NULL;
    char *name = text_format("%.*s", (int)strcspn(word + 2, "="), word + 2);
    const struct setting *option = NULL;
    for (size_t i = 0; !option && i < parser->groups.count; i++) {
        option = setting_find(parser->groups.items[i].table, name);
        *of_run = parser->groups.items[i].of_run;
    }
    free(name);
    return option;
}

static bool refuse_option(const struct parser *parser, const char *word, struct failure *why)
{
    int length = (int)strcspn(word, "="), dashes = (int)strspn(word, "-");
    char *typed = text_format("--%.*s", length - dashes, word + dashes);
    struct text_list names = {0};
    option_groups_names(&parser->groups, &names);
    text_list_add(&names, "--help");
    const char *closest = text_closest(typed, (const char *const *)names.items);
    if (closest)
        failure_set(why, 0, "unknown option %.*s; did you mean %s?", length, word, closest);
    else
        failure_set(why, 0, "unknown option %.*s; --help lists them", length, word);
    text_list_free(&names);
    free(typed);
    return false;
}

/* Whether the word after a switch is its value. Where it could be an operand, only if it says on
 * or off; a flag never takes a possible operand. */
static bool is_switch_value(const struct parser *parser, const struct setting *option)
{
    const char *word = *parser->next;
    if (!word || *word == '-' || command_find(&program_command, word))
        return false;
    if (!parser->invocation->command->operands)
        return true;
    struct failure ignored;
    bool on;
    char *first = text_format("%.*s", (int)strcspn(word, ","), word);
    bool says_so = parse_switch(first, &on, &ignored);
    free(first);
    return says_so && option->kind == SETTING_SWITCH;
}

/* NULL if the value is missing. */
static const char *take_value(struct parser *parser, const struct setting *option, const char *word)
{
    bool of_run;
    const char *equals = strchr(word, '=');
    if (equals)
        return equals + 1;
    if (option->kind == SETTING_FLAG || option->kind == SETTING_SWITCH)
        return is_switch_value(parser, option) ? *parser->next++ : "on";
    return *parser->next && !find_option(parser, *parser->next, &of_run) ? *parser->next++ : NULL;
}

static bool take_option(struct parser *parser, const char *word, struct failure *why)
{
    bool of_run = false;
    const struct setting *option = find_option(parser, word, &of_run);
    if (!option)
        return refuse_option(parser, word, why);
    const char *value = take_value(parser, option, word);
    if (!value)
        return failed(why, "--%s needs a value", option->name);
    if (!of_run)
        return setting_parse(option, value, parser->invocation->options, why);
    text_list_take(&parser->invocation->run_arguments, text_format("--%s=%s", option->name, value));
    return true;
}

static bool check_operands(const struct invocation *invocation, struct failure *why)
{
    const struct command *command = invocation->command;
    const struct text_list *operands = &invocation->operands;
    if (command == &run_command && operands->count &&
        command_find(&program_command, operands->items[0]))
        return failed(why, "unexpected '%s'; a command goes before its options",
                      operands->items[0]);
    if (!command->operands && operands->count)
        return failed(why, "unexpected '%s'; to give several values, repeat the option",
                      operands->items[0]);
    if (command->max_operands && operands->count > command->max_operands)
        return failed(why, "unexpected '%s'; %s takes %s", operands->items[command->max_operands],
                      command->name, command->operands);
    return operands->count >= command->min_operands ||
           failed(why, "%s needs %s", command->name, command->operands);
}

bool invocation_parse(const struct command *command, const char *const *words,
                      struct invocation *invocation, struct failure *why)
{
    static const char *const no_words[] = {NULL};
    *invocation =
        (struct invocation){command, memory_allocate(1, command->options_bytes), {0}, {0}};
    settings_preset(command->options, invocation->options);
    struct parser parser = {words ? words : no_words, option_groups_of(command), invocation};
    for (bool options_ended = false; *parser.next;) {
        const char *word = *parser.next++;
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (options_ended || word[0] != '-' || word[1] == '\0')
            text_list_add(&invocation->operands, word);
        else if (!take_option(&parser, word, why))
            return false;
    }
    return check_operands(invocation, why);
}

void invocation_free(struct invocation *invocation)
{
    if (invocation->options)
        settings_free(invocation->command->options, invocation->options);
    free(invocation->options);
    text_list_free(&invocation->operands);
    text_list_free(&invocation->run_arguments);
    invocation->options = NULL;
}
