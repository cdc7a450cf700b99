/* The files that a package installs beside the program. All come from the tables of options. */
#ifndef TOOLS_PACKAGE_PACKAGE_H
#define TOOLS_PACKAGE_PACKAGE_H

#include "tools/program/cli/help.h"

void manual_print(FILE *out, const struct command *program);
void completion_print_bash(FILE *out, const struct command *program);
void completion_print_zsh(FILE *out, const struct command *program);

/* Calls `visit` for the program and for every command below it, parents first. */
typedef void command_visitor(FILE *out, const struct command *command, const char *path);
void package_visit_commands(FILE *out, const struct command *program, command_visitor *visit);

#endif
