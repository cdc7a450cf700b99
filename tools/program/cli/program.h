/* The life of a program that is a list of commands. */
#ifndef TOOLS_PROGRAM_CLI_PROGRAM_H
#define TOOLS_PROGRAM_CLI_PROGRAM_H

#include "tools/program/cli/command.h"

/* Returns the exit code. */
int program_main(const struct command *program, int argc, char **argv);

#endif
