/* All the tables of options that a command takes, for whatever must go through them. */
#ifndef TOOLS_CLI_OPTION_GROUPS_H
#define TOOLS_CLI_OPTION_GROUPS_H

#include "tools/program/cli/command.h"

/* They end with an empty row. Free the array with g_free(). */
struct option_group *option_groups_of(const struct command *command);

/* Each option's name, with its dashes, once. */
GStrv option_groups_names(const struct option_group *groups);

#endif
