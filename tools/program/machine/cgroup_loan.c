/* Switches the controllers of cgroup version 2 on, and off again. */
#include "tools/program/machine/cgroup_loan.h"

#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"

#include <string.h>
#include <unistd.h>

#define MARK_PREFIX "collatzbench-borrowed-"

enum {
    /* Processes may fork while they are being moved. */
    MOST_PASSES = 100
};

static bool lists(const char *directory, const char *name, const char *controller)
{
    g_autofree char *text = kernel_text(directory, name);
    g_auto(GStrv) controllers = text_split(text ? text : "", ' ');
    return strv_has(controllers, controller);
}

bool cgroup_passes_down(const char *directory, const char *controller)
{
    return lists(directory, "cgroup.subtree_control", controller);
}

static bool switch_controller(const char *directory, const char *sign, const char *controller,
                              struct failure *why)
{
    g_autofree char *request = g_strconcat(sign, controller, NULL);
    return kernel_set(directory, "cgroup.subtree_control", request, why);
}

/* A move fails if its process has just ended, so only what is left in the end counts. */
static bool move_processes(const char *from, const char *to, struct failure *why)
{
    failure_set(why, 0, "the cgroup %s holds processes that cannot be moved from here", from);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        g_auto(GStrv) processes = kernel_lines(from, "cgroup.procs");
        if (!*processes)
            return true;
        for (char **process = processes; *process; process++)
            kernel_set(to, "cgroup.procs", *process, why);
    }
    return false;
}

static bool make_way(const char *directory, struct failure *why)
{
    bool is_root = !kernel_has(directory, "cgroup.type");
    g_auto(GStrv) processes = kernel_lines(directory, "cgroup.procs");
    g_autofree char *leaf = g_build_filename(directory, CGROUP_LEAF, NULL);
    return is_root || !*processes ||
           (directory_create(leaf, why) && move_processes(directory, leaf, why));
}

bool cgroup_loan_take(const struct cgroup_place *place, const char *controller, struct failure *why)
{
    const char *directory = place->directory;
    if (cgroup_passes_down(directory, controller))
        return true;
    if (!lists(directory, "cgroup.controllers", controller)) {
        struct cgroup_place parent = *place;
        if (!cgroup_ascend(&parent))
            return failed(why,
                          "%s has no %s controller. In a container, run `echo +%s > "
                          "cgroup.subtree_control` in the host's groups above it; otherwise boot "
                          "a kernel that has it, without cgroup_disable=%s",
                          directory, controller, controller, controller);
        if (!cgroup_loan_take(&parent, controller, why))
            return false;
    }
    g_autofree char *mark = g_strconcat(directory, "/" MARK_PREFIX, controller, NULL);
    return directory_create(mark, why) && make_way(directory, why) &&
           switch_controller(directory, "+", controller, why);
}

/* The kernel refuses to switch a controller off while a group below passes it on, and to move
 * processes back while one is on. Then the run that needs it returns the loan later. */
static void return_at(const char *directory)
{
    struct failure ignored;
    g_auto(GStrv) entries = kernel_entries(directory, "");
    for (char **entry = entries; *entry; entry++)
        if (g_str_has_prefix(strrchr(*entry, '/') + 1, CGROUP_RUN_PREFIX))
            return;
    for (char **entry = entries; *entry; entry++) {
        const char *name = strrchr(*entry, '/') + 1;
        if (g_str_has_prefix(name, MARK_PREFIX) &&
            (!switch_controller(directory, "-", name + strlen(MARK_PREFIX), &ignored) ||
             rmdir(*entry) != 0))
            return;
    }
    g_autofree char *leaf = g_build_filename(directory, CGROUP_LEAF, NULL);
    if (path_exists(leaf) && move_processes(leaf, directory, &ignored))
        rmdir(leaf);
}

void cgroup_loan_return(struct cgroup_place place)
{
    do
        return_at(place.directory);
    while (cgroup_ascend(&place));
}
