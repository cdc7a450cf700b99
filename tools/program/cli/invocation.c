/* Sorts the words of a command line into options and operands. */
#include "tools/program/cli/option_groups.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    const char *const *next;
    const struct option_group *groups;
    struct invocation *invocation;
};

/* `word` is "--name" or "--name=value". */
static const struct setting *find_option(const struct parser *parser, const char *word,
                                         bool *of_run)
{
    if (!g_str_has_prefix(word, "--"))
        return NULL;
    g_autofree char *name = g_strdup_printf("%.*s", (int)strcspn(word + 2, "="), word + 2);
    const struct setting *option = NULL;
    for (const struct option_group *group = parser->groups; !option && group->table; group++) {
        option = setting_find(group->table, name);
        *of_run = group->of_run;
    }
    return option;
}

static bool refuse_option(const struct parser *parser, const char *word, struct failure *why)
{
    int length = (int)strcspn(word, "="), dashes = (int)strspn(word, "-");
    g_autofree char *typed = g_strdup_printf("--%.*s", length - dashes, word + dashes);
    g_auto(GStrv) names = option_groups_names(parser->groups);
    strv_add(&names, "--help");
    const char *closest = text_closest(typed, (const char *const *)names);
    if (closest)
        failure_set(why, 0, "unknown option %.*s; did you mean %s?", length, word, closest);
    else
        failure_set(why, 0, "unknown option %.*s; --help lists them", length, word);
    return false;
}

static bool names_a_command(const struct invocation *invocation, const char *word)
{
    return invocation->program && command_find(invocation->program, word);
}

/* Whether the word after a switch is its value. Where it could be an operand, only if it says on
 * or off; a flag never takes a possible operand. */
static bool is_switch_value(const struct parser *parser, const struct setting *option)
{
    const char *word = *parser->next;
    if (!word || *word == '-' || names_a_command(parser->invocation, word))
        return false;
    if (!parser->invocation->command->operands)
        return true;
    struct failure ignored;
    bool on;
    g_autofree char *first = g_strdup_printf("%.*s", (int)strcspn(word, ","), word);
    bool says_so = parse_switch(first, &on, &ignored);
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
    strv_take(&parser->invocation->run_arguments, g_strdup_printf("--%s=%s", option->name, value));
    return true;
}

static bool check_operands(const struct invocation *invocation, struct failure *why)
{
    const struct command *command = invocation->command;
    char *const *operands = invocation->operands;
    size_t count = g_strv_length(invocation->operands);
    if (!command->operands && count)
        return failed(why, "unexpected '%s'; %s", operands[0],
                      names_a_command(invocation, operands[0])
                          ? "a command goes before its options"
                          : "to give several values, repeat the option");
    if (command->max_operands && count > command->max_operands)
        return failed(why, "unexpected '%s'; %s takes %s", operands[command->max_operands],
                      command->name, command->operands);
    return count >= command->min_operands ||
           failed(why, "%s needs %s", command->name, command->operands);
}

bool invocation_parse_for(const struct command *program, const struct command *command,
                          const char *const *words, struct invocation *invocation,
                          struct failure *why)
{
    static const char *const no_words[] = {NULL};
    *invocation = (struct invocation){program, command, g_malloc0(command->options_bytes),
                                      strv_new(), strv_new()};
    settings_preset(command->options, invocation->options);
    g_autofree struct option_group *groups = option_groups_of(command);
    struct parser parser = {words ? words : no_words, groups, invocation};
    for (bool options_ended = false; *parser.next;) {
        const char *word = *parser.next++;
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (options_ended || word[0] != '-' || word[1] == '\0')
            strv_add(&invocation->operands, word);
        else if (!take_option(&parser, word, why))
            return false;
    }
    return check_operands(invocation, why);
}

bool invocation_parse(const struct command *command, const char *const *words,
                      struct invocation *invocation, struct failure *why)
{
    return invocation_parse_for(NULL, command, words, invocation, why);
}

void invocation_free(struct invocation *invocation)
{
    if (invocation->options)
        settings_free(invocation->command->options, invocation->options);
    free(invocation->options);
    g_strfreev(invocation->operands);
    g_strfreev(invocation->run_arguments);
    *invocation = (struct invocation){0};
}
