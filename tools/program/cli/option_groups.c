/* Collects a command's own options and, if it takes them, those of a run. */
#include "tools/program/cli/option_groups.h"

struct option_group *option_groups_of(const struct command *command)
{
    GArray *groups = g_array_new(true, true, sizeof(struct option_group));
    if (command->options && command->options->name)
        g_array_append_vals(
            groups, &(struct option_group){.title = "Options", .table = command->options}, 1);
    if (command->run_options)
        for (const struct option_group *group = command->run_options(); group->table; group++)
            g_array_append_vals(groups, group, 1);
    return (void *)g_array_free(groups, false);
}

GStrv option_groups_names(const struct option_group *groups)
{
    GStrv names = strv_new();
    for (; groups->table; groups++) {
        for (const struct setting *option = groups->table; option->name; option++) {
            g_autofree char *name = g_strconcat("--", option->name, NULL);
            if (!strv_has(names, name))
                strv_add(&names, name);
        }
    }
    return names;
}
