/* Writes the completion scripts. Both shells share one function that says what may come next
 * (words, directories or files); only the few lines that talk to the shell differ. */
#include "tools/program/package/package.h"

#include <string.h>

static void print_value_rule(FILE *out, const struct setting *option)
{
    if (option->kind == SETTING_FLAG)
        return;
    fprintf(out, "        --%s) ", option->name);
    if (option->kind == SETTING_SWITCH) {
        fputs("[[ $current == -* ]] || offer='off on'", out);
    } else if (option->kind == SETTING_CHOICE) {
        fputs("offer='", out);
        for (size_t i = 0; option->choices[i]; i++)
            fprintf(out, "%s%s", i ? " " : "", option->choices[i]);
        fputc('\'', out);
    } else {
        const char *value = option->value_name ? option->value_name : "";
        fprintf(out, "offer=%s",
                strstr(value, "DIR")    ? ":directories"
                : strstr(value, "FILE") ? ":files"
                                        : "''");
    }
    fputs(" ;;\n", out);
}

static void print_rules(FILE *out, const struct command *command, const char *path)
{
    g_autofree struct option_group *groups =
        option_groups_of(command->default_command ? command->default_command : command);
    g_auto(GStrv) offered = option_groups_names(groups);
    strv_add(&offered, "--help");
    if (command->default_command)
        strv_add(&offered, "--version");
    g_auto(GStrv) names = strv_new();
    g_autofree char *options = g_strjoinv(" ", offered);
    fprintf(out, "    '%s')\n        offer='%s'\n", path, options);

    if (command->subcommands) {
        fputs("        [[ $current == -* || $previous == -* ]] || offer='", out);
        for (const struct command *const *child = command->subcommands; *child; child++)
            fprintf(out, "%s%s", child == command->subcommands ? "" : " ", (*child)->name);
        fputs("'\n", out);
    } else if (command->operands) {
        fputs("        [[ $current == -* ]] || offer=:files\n", out);
    }
    fputs("        case $previous in\n", out);
    for (size_t i = 0; groups[i].table; i++) {
        for (const struct setting *option = groups[i].table; option->name; option++) {
            if (!strv_has(names, option->name))
                print_value_rule(out, option);
            strv_add(&names, option->name);
        }
    }
    fputs("        esac ;;\n", out);
}

static void print_path(FILE *out, const struct command *command, const char *path)
{
    fprintf(out, "%s'%s'", command->default_command ? "" : "|", path);
}

static void print_shared_function(FILE *out, const struct command *program)
{
    fputs("# Sets $offer from $current, $previous and the earlier words, which are the arguments.\n"
          "_collatzbench_offer() {\n"
          "    local typed=collatzbench word\n"
          "    for word in \"$@\"; do\n"
          "        case \"$typed $word\" in\n        ",
          out);
    package_visit_commands(out, program, print_path);
    fputs(") typed=\"$typed $word\" ;;\n"
          "        *) break ;;\n"
          "        esac\n"
          "    done\n"
          "    case $typed in\n",
          out);
    package_visit_commands(out, program, print_rules);
    fputs("    esac\n}\n\n", out);
}

void completion_print_bash(FILE *out, const struct command *program)
{
    fputs("# shellcheck shell=bash\n", out);
    print_shared_function(out, program);
    fputs("_collatzbench() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local offer listed=''\n"
          "    [[ $current == = ]] && current=''\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    _collatzbench_offer \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"\n"
          "    [[ $current == *,* ]] && listed=${current%,*},\n"
          "    COMPREPLY=()\n"
          "    case $offer in\n"
          "    :directories) compopt -o dirnames ;;\n"
          "    :files) compopt -o default ;;\n"
          "    *) mapfile -t COMPREPLY < <(compgen -P \"$listed\" -W \"$offer\" -- "
          "\"${current##*,}\") ;;\n"
          "    esac\n"
          "}\n"
          "complete -F _collatzbench collatzbench\n",
          out);
}

void completion_print_zsh(FILE *out, const struct command *program)
{
    fputs("#compdef collatzbench\n", out);
    print_shared_function(out, program);
    fputs("_collatzbench() {\n"
          "    local offer previous=${words[CURRENT - 1]}\n"
          "    compset -P '--[^=]#=' && previous=${IPREFIX%=}\n"
          "    local current=$PREFIX\n"
          "    _collatzbench_offer \"${(@)words[2,CURRENT-1]}\"\n"
          "    case $offer in\n"
          "    :directories) _files -/ ;;\n"
          "    :files) _files ;;\n"
          "    *) compset -P '*,'; compadd -- ${=offer} ;;\n"
          "    esac\n"
          "}\n\n"
          "if [[ ${funcstack[1]} == _collatzbench ]]; then\n"
          "    _collatzbench \"$@\"\n"
          "else\n"
          "    compdef _collatzbench collatzbench\n"
          "fi\n",
          out);
}
