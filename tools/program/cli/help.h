/* --help, and the pieces of it that the man page and the completions share. */
#ifndef TOOLS_CLI_HELP_H
#define TOOLS_CLI_HELP_H

#include "tools/program/cli/option_groups.h"

#include <stdio.h>

/* `path` is the command as it is typed: "collatzbench db put". */
void help_print(FILE *out, const struct command *command, const char *path);

/* Each of these is allocated. */
char *help_usage(const struct command *command, const char *path);
char *help_value_name(const struct setting *option); /* "SIZE"; "" for a flag */
char *help_sentence(const struct setting *option);   /* with its choices, aliases and default */

GStrv help_paragraphs(const struct command *command); /* of its description */

#endif
