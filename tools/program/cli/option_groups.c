/* Collects a command's own options and, if it takes them, those of a run. */
#include "tools/program/cli/option_groups.h"

#include "tools/program/run/options.h"
#include "workloads/stores/settings.h"
#include "workloads/workload.h"

#include <stdio.h>
#include <stdlib.h>

static void add(struct option_groups *groups, const char *title, const struct setting *table,
                bool of_run)
{
    if (!table || !table->name || groups->count == OPTION_GROUPS_MAX)
        return;
    struct option_group *group = &groups->items[groups->count++];
    snprintf(group->title, sizeof group->title, "%s", title);
    group->table = table;
    group->of_run = of_run;
}

struct option_groups option_groups_of(const struct command *command)
{
    struct option_groups groups = {0};
    add(&groups, "Options", command->options, false);
    if (!command->takes_run_options)
        return groups;
    add(&groups, "Options of a run", run_options_table, true);
    add(&groups, "Settings of every workload", case_settings_table, true);
    add(&groups, "Settings of the engine", store_settings_table, true);
    for (size_t i = 0; workload_names[i]; i++) {
        char *title = text_format("Settings of --workload %s", workloads[i]->name);
        add(&groups, title, workloads[i]->settings, true);
        free(title);
    }
    return groups;
}

void option_groups_names(const struct option_groups *groups, struct text_list *names)
{
    for (size_t i = 0; i < groups->count; i++) {
        for (const struct setting *option = groups->items[i].table; option->name; option++) {
            char *name = text_format("--%s", option->name);
            if (!text_list_contains(names, name))
                text_list_add(names, name);
            free(name);
        }
    }
}
