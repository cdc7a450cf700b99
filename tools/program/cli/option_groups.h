/* All the tables of options that a command takes, for whatever must go through them. */
#ifndef TOOLS_CLI_OPTION_GROUPS_H
#define TOOLS_CLI_OPTION_GROUPS_H

#include "tools/program/cli/command.h"

enum {
    OPTION_GROUPS_MAX = 16,
    OPTION_GROUPS_OF_MAIN_JOB = 4, /* the first of `run`: up to those of 3n+1 */
};

struct option_group {
    char title[160];
    const struct setting *table;
    bool of_run; /* not the command's own */
};

struct option_groups {
    struct option_group items[OPTION_GROUPS_MAX];
    size_t count;
};

struct option_groups option_groups_of(const struct command *command);

/* Adds each option's name, with its dashes, once. */
void option_groups_names(const struct option_groups *groups, struct text_list *names);

#endif
