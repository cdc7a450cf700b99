/* Control groups of both versions. */
#include "tools/program/machine/cgroup.h"

#include "tools/program/machine/cgroup_loan.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/subprocess.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE_S = 5,
    LOCK_PATIENCE_S = 30,
};

/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH; version 2's names no controller. Where
 * both versions are mounted, a controller that version 1 has is not available in version 2. */
static char *own_path(const char *controller, int *version)
{
    g_auto(GStrv) lines = kernel_lines("/proc/self", "cgroup");
    const char *found = NULL;
    for (char **line = lines; *line; line++) {
        char *path = *line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path && (*controllers ? options_include(controllers, controller) : !found)) {
            *version = *controllers ? 1 : 2;
            found = path;
        }
    }
    return g_strdup(found);
}

/* A container often mounts only a part of the hierarchy, which starts at the mount's root. */
static bool place_in_mount(struct libmnt_fs *mount, const char *path, struct cgroup_place *place)
{
    const char *root = strcmp(mnt_fs_get_root(mount), "/") == 0 ? "" : mnt_fs_get_root(mount);
    if (!g_str_has_prefix(path, root) || !strchr("/", path[strlen(root)]))
        return false;
    const char *below = path + strlen(root);
    g_strlcpy(place->top, mnt_fs_get_target(mount), PATH_MAX);
    g_snprintf(place->directory, PATH_MAX, "%s%s", place->top, strcmp(below, "/") ? below : "");
    return true;
}

bool cgroup_find_own(const char *controller, struct cgroup_place *place, struct failure *why)
{
    g_autofree char *path = own_path(controller, &place->version);
    g_autoptr(GPtrArray) mounts = kernel_mounts();
    for (size_t i = mounts->len; path && i-- > 0;) { /* a later mount hides an earlier one */
        struct libmnt_fs *mount = mounts->pdata[i];
        bool serves = place->version == 2
                          ? mnt_fs_match_fstype(mount, "cgroup2")
                          : mnt_fs_match_fstype(mount, "cgroup") &&
                                options_include(mnt_fs_get_fs_options(mount), controller);
        if (serves && place_in_mount(mount, path, place))
            return true;
    }
    bool old = path && place->version == 1;
    return failed(why,
                  "no cgroup filesystem with the %s controller is mounted; as root, run `mount -t "
                  "%s%s none DIR` on an empty directory",
                  controller, old ? "cgroup -o " : "cgroup2", old ? controller : "");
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

static bool is_own_group(const void *name)
{
    struct failure ignored;
    struct cgroup_place place;
    return cgroup_find_own("memory", &place, &ignored) && g_str_has_suffix(place.directory, name);
}

/* Asks systemd for what `systemd-run --scope -p Delegate=yes` would give, but for a process that
 * is already running. systemd removes the scope, and all below it, when its last process ends.
 * Delegation also keeps it from stopping the scope when the kernel kills a worker. */
static bool enter_systemd_scope(const char *scope, struct failure *why)
{
    g_autofree char *process = g_strdup_printf("%d", (int)getpid());
    struct subprocess busctl = {
        .arguments = ARGUMENTS("busctl", geteuid() == 0 ? "--system" : "--user", "call",
                               "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                               "org.freedesktop.systemd1.Manager", "StartTransientUnit",
                               "ssa(sv)a(sa(sv))", scope, "fail", "2", "PIDs", "au", "1", process,
                               "Delegate", "b", "true", "0")};
    return (subprocess_run(&busctl, why) || failed_while(why, "systemd gave no scope")) &&
           (retry_for(PATIENCE_S, is_own_group, scope) ||
            failed(why, "systemd did not start %s", scope));
}

/* systemd may take back a controller that it did not hand out, so where it rules, it is asked. */
static bool leave_systemd_unit(const char *controller, struct cgroup *group, struct failure *why)
{
    g_autofree char *scope = g_strdup_printf("collatzbench-%d.scope", (int)getpid());
    struct cgroup_place *own = &group->place;
    if (own->version == 1 || !kernel_has("/run/systemd", "system"))
        return true;
    group->in_systemd_scope = true;
    return strstr(own->directory, scope) ||
           (enter_systemd_scope(scope, why) && cgroup_find_own(controller, own, why));
}

static bool check_writable(const char *directory, struct failure *why)
{
    if (access(directory, W_OK) == 0)
        return true;
    if (errno == EROFS)
        return failed(why,
                      "the cgroup %s is read-only; start the container with --privileged, or "
                      "remount that filesystem with `mount -o remount,rw`",
                      directory);
    return failed_errno(why, "cannot change the cgroup %s", directory);
}

/* Leaves `group->place` at the group in which to make ours. */
static bool find_parent(const char *controller, struct cgroup *group, struct failure *why)
{
    if (!cgroup_find_own(controller, &group->place, why))
        return false;
    bool ready = cgroup_passes_down(group->place.directory, "memory") &&
                 access(group->place.directory, W_OK) == 0 && strcmp(controller, "memory") == 0;
    if (!ready && !leave_systemd_unit(controller, group, why))
        return false;
    if (g_str_has_suffix(group->place.directory, "/" CGROUP_LEAF))
        cgroup_ascend(&group->place);
    return check_writable(group->place.directory, why);
}

/* Runs take turns at changing the hierarchy. Returns a descriptor to close, or -1. */
static int lock_hierarchy(const struct cgroup_place *place)
{
    uint64_t deadline_ns = clock_now_ns() + LOCK_PATIENCE_S * NS_PER_S;
    int lock;
    while ((lock = lock_mark(place->top, O_RDONLY)) < 0 && errno == EWOULDBLOCK &&
           clock_now_ns() < deadline_ns)
        clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
    return lock;
}

/* The kernel refuses to remove a group that holds a process, so this can harm nobody. */
static bool remove_group(const char *directory)
{
    g_auto(GStrv) entries = kernel_entries(directory, "");
    for (char **entry = entries; *entry; entry++)
        if (g_file_test(*entry, G_FILE_TEST_IS_DIR))
            remove_group(*entry);
    return rmdir(directory) == 0 || errno == ENOENT;
}

static void remove_abandoned(const char *parent)
{
    g_auto(GStrv) entries = kernel_entries(parent, "");
    for (char **entry = entries; *entry; entry++) {
        bool of_a_run = g_str_has_prefix(strrchr(*entry, '/') + 1, CGROUP_RUN_PREFIX);
        int lock = of_a_run ? lock_mark(*entry, O_RDONLY) : -1;
        if (lock >= 0) {
            remove_group(*entry);
            close(lock);
        }
    }
}

static bool undo_creation(const void *context)
{
    struct cgroup_place place = *(const struct cgroup_place *)context;
    int lock = lock_hierarchy(&place);
    if (lock < 0)
        return false;
    bool removed = remove_group(place.directory);
    if (removed && place.version == 2 && cgroup_ascend(&place))
        cgroup_loan_return(place);
    close(lock);
    return removed;
}

/* Version 2 charges writeback to a group's I/O only through the group's memory. */
static bool create_locked(const struct cgroup_place *parent, const char *controller,
                          struct cgroup *group, struct failure *why)
{
    remove_abandoned(parent->directory);
    if (parent->version == 2 &&
        (!cgroup_loan_take(parent, "memory", why) ||
         (strcmp(controller, "blkio") == 0 && !cgroup_loan_take(parent, "io", why))))
        return false;
    if (mkdir(group->place.directory, 0755) == 0)
        group->lock = lock_mark(group->place.directory, O_RDONLY);
    return group->lock >= 0 || failed_errno(why, "cannot create a cgroup in %s", parent->directory);
}

bool cgroup_create(const char *controller, struct cgroup *group, struct failure *why)
{
    *group = (struct cgroup){.lock = -1};
    if (!find_parent(controller, group, why))
        return false;
    struct cgroup_place parent = group->place;
    if (g_snprintf(group->place.directory, PATH_MAX, "%s/" CGROUP_RUN_PREFIX "%d-%" PRIx64,
                   parent.directory, (int)getpid(), clock_now_ns()) >= PATH_MAX)
        return failed(why, "the path of our cgroup is too long");
    if (!guardian_start(&group->guardian, undo_creation, &group->place, why))
        return false;
    int lock = lock_hierarchy(&parent);
    bool done = lock >= 0 ? create_locked(&parent, controller, group, why)
                          : failed_errno(why, "cannot lock %s", parent.top);
    if (lock >= 0)
        close(lock);
    if (!done)
        cgroup_remove(group);
    return done;
}

void cgroup_remove(struct cgroup *group)
{
    if (group->lock >= 0)
        close(group->lock);
    /* If a process lingers in it, the guardian stays and tries again when we have ended. */
    if (retry_for(PATIENCE_S, undo_creation, &group->place))
        guardian_dismiss(&group->guardian);
}
