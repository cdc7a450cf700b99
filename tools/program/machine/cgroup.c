/* Control groups of both versions. */
#include "tools/program/machine/cgroup.h"

#include "tools/program/machine/kernel.h"
#include "tools/program/machine/mounts.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/subprocess.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GROUP_PREFIX "collatzbench-run-"
#define LEAF_NAME "collatzbench-leaf"

enum {
    PATIENCE_S = 5
};

/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH; version 2's names no controller. Where
 * both versions are mounted, a controller that version 1 has is not available in version 2. */
static char *own_path(const char *controller, int *version)
{
    struct text_list lines = {0};
    kernel_lines("/proc/self", "cgroup", &lines);
    const char *found = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        char *path = lines.items[i];
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path && (*controllers ? options_include(controllers, controller) : !found)) {
            *version = *controllers ? 1 : 2;
            found = path;
        }
    }
    char *copy = found ? text_copy(found) : NULL;
    text_list_free(&lines);
    return copy;
}

/* A container often mounts only a part of the hierarchy, which starts at `mount->root`. */
static bool place_in_mount(const struct mount *mount, const char *path, struct cgroup_place *place)
{
    const char *root = strcmp(mount->root, "/") == 0 ? "" : mount->root;
    if (!text_starts_with(path, root) || !strchr("/", path[strlen(root)]))
        return false;
    const char *below = path + strlen(root);
    snprintf(place->top, sizeof place->top, "%s", mount->point);
    snprintf(place->directory, sizeof place->directory, "%s%s", mount->point,
             strcmp(below, "/") == 0 ? "" : below);
    return true;
}

bool cgroup_find_own(const char *controller, struct cgroup_place *place, struct failure *why)
{
    char *path = own_path(controller, &place->version);
    struct mounts mounts = mounts_read();
    bool found = false;
    for (size_t i = 0; path && !found && i < mounts.count; i++) {
        const struct mount *mount = &mounts.items[i];
        bool serves = place->version == 2
                          ? strcmp(mount->type, "cgroup2") == 0
                          : strcmp(mount->type, "cgroup") == 0 &&
                                options_include(mount->superblock_options, controller);
        found = serves && place_in_mount(mount, path, place);
    }
    mounts_free(&mounts);
    free(path);
    return found ||
           failed(why, "no cgroup filesystem with the %s controller is mounted", controller);
}

bool cgroup_ascend(struct cgroup_place *place)
{
    char *slash = strrchr(place->directory, '/');
    if (!slash || strcmp(place->directory, place->top) == 0)
        return false;
    *slash = '\0';
    return true;
}

bool cgroup_join(const char *directory, struct failure *why)
{
    return kernel_set_number(directory, "cgroup.procs", (uint64_t)getpid(), why);
}

static bool lists_controller(const char *directory, const char *name, const char *controller)
{
    char *text = kernel_text(directory, name);
    struct text_list controllers = {0};
    text_list_split(&controllers, text ? text : "", ' ');
    bool listed = text_list_contains(&controllers, controller);
    text_list_free(&controllers);
    free(text);
    return listed;
}

static bool pass_down(const char *directory, const char *controller, struct failure *why)
{
    if (!lists_controller(directory, "cgroup.controllers", controller))
        return true;
    char *request = text_format("+%s", controller);
    bool done = kernel_set(directory, "cgroup.subtree_control", request, why);
    free(request);
    return done;
}

bool cgroup_move_into_leaf(const char *directory, struct failure *why)
{
    char *leaf = path_join(directory, LEAF_NAME);
    bool done = directory_create(leaf, why) && cgroup_join(leaf, why) &&
                pass_down(directory, "memory", why) && pass_down(directory, "io", why);
    free(leaf);
    return done;
}

static bool is_own_group(const void *name)
{
    struct failure ignored;
    struct cgroup_place place;
    return cgroup_find_own("memory", &place, &ignored) && text_ends_with(place.directory, name);
}

/* Asks systemd for what `systemd-run --scope -p Delegate=yes` would give, but for a process that
 * is already running. systemd removes the scope, and all below it, when its last process ends.
 * Delegation also keeps it from stopping the scope when the kernel kills a worker. */
static bool enter_systemd_scope(struct cgroup_place *place, struct failure *why)
{
    char *process = text_format("%d", (int)getpid());
    char *scope = text_format("collatzbench-%s.scope", process);
    struct subprocess busctl = {
        .arguments = ARGUMENTS("busctl", geteuid() == 0 ? "--system" : "--user", "call",
                               "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                               "org.freedesktop.systemd1.Manager", "StartTransientUnit",
                               "ssa(sv)a(sa(sv))", scope, "fail", "2", "PIDs", "au", "1", process,
                               "Delegate", "b", "true", "0")};
    bool done = subprocess_run(&busctl, why) &&
                (retry_for(PATIENCE_S, is_own_group, scope) ||
                 failed(why, "systemd did not start %s", scope)) &&
                cgroup_find_own("memory", place, why) &&
                cgroup_move_into_leaf(place->directory, why);
    free(scope);
    free(process);
    return done;
}

static bool can_hold_groups(const char *directory, const char *controller)
{
    return lists_controller(directory, "cgroup.subtree_control", controller) &&
           access(directory, W_OK) == 0;
}

static bool find_parent(const char *controller, struct cgroup_place *place, struct failure *why)
{
    if (!cgroup_find_own(controller, place, why))
        return false;
    if (place->version == 1)
        return true;
    const char *name = strcmp(controller, "blkio") == 0 ? "io" : controller;
    if (text_ends_with(place->directory, "/" LEAF_NAME))
        cgroup_ascend(place);
    else if (!can_hold_groups(place->directory, name) && kernel_has("/run/systemd", "system") &&
             !enter_systemd_scope(place, why))
        return false;
    return can_hold_groups(place->directory, name) ||
           failed(why, "the cgroup %s does not delegate its %s controller", place->directory, name);
}

/* The kernel refuses to remove a group that holds a process, so this can harm nobody. */
static bool remove_group(const void *directory)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list(directory, &names, &ignored);
    for (size_t i = 0; names[i]; i++) {
        char *child = path_join(directory, names[i]);
        if (path_is_directory(child))
            remove_group(child);
        free(child);
    }
    return rmdir(directory) == 0 || errno == ENOENT;
}

static void remove_abandoned(const char *parent)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list(parent, &names, &ignored);
    for (size_t i = 0; names[i]; i++) {
        if (!text_starts_with(names[i], GROUP_PREFIX))
            continue;
        char *directory = path_join(parent, names[i]);
        int lock = lock_mark(directory, O_RDONLY);
        if (lock >= 0) {
            remove_group(directory);
            close(lock);
        }
        free(directory);
    }
}

/* Until the group is locked, another run may take it for abandoned; then this is tried again. */
static bool create_locked(const char *parent, struct cgroup *group, struct failure *why)
{
    const char *directory = group->place.directory;
    remove_abandoned(parent);
    while (group->lock < 0) {
        if (mkdir(directory, 0755) != 0 && errno != EEXIST)
            return failed_errno(why, "cannot create a cgroup in %s", parent);
        group->lock = lock_mark(directory, O_RDONLY);
        if (group->lock < 0 && errno != EWOULDBLOCK && errno != ENOENT)
            return failed_errno(why, "cannot open the cgroup %s", directory);
        if (group->lock >= 0 && !path_exists(directory)) {
            close(group->lock);
            group->lock = -1;
        }
    }
    return true;
}

bool cgroup_create(const char *controller, struct cgroup *group, struct failure *why)
{
    struct cgroup_place parent;
    if (!find_parent(controller, &parent, why))
        return false;
    *group = (struct cgroup){.place = parent, .lock = -1};
    group->in_systemd_scope = text_ends_with(parent.directory, ".scope") && parent.version == 2;
    if (snprintf(group->place.directory, PATH_MAX, "%s/" GROUP_PREFIX "%d-%" PRIx64,
                 parent.directory, (int)getpid(), clock_now_ns()) >= PATH_MAX)
        return failed(why, "the path of our cgroup is too long");
    if (!guardian_start(&group->guardian, remove_group, group->place.directory, why))
        return false;
    if (create_locked(parent.directory, group, why))
        return true;
    cgroup_remove(group);
    return false;
}

void cgroup_remove(struct cgroup *group)
{
    if (group->lock >= 0)
        close(group->lock);
    /* If a process lingers in it, the guardian stays and tries again when we have ended. */
    if (!path_exists(group->place.directory) ||
        retry_for(PATIENCE_S, remove_group, group->place.directory))
        guardian_dismiss(&group->guardian);
}
