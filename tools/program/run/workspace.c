/* Makes and removes the directories of a trial. */
#include "tools/program/run/workspace.h"

#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "collatzbench-%s-"

GStrv workspace_name(const struct run_case *run_case, const char *token)
{
    GStrv directories = strv_new();
    for (size_t i = 0; i < run_case->target_count + (run_case->journal != NULL); i++) {
        const struct target *target =
            i < run_case->target_count ? &run_case->targets[i] : run_case->journal;
        g_autofree char *name =
            g_strdup_printf(NAME_PREFIX "%08x", token, (unsigned)random_mix(clock_now_ns() + i));
        strv_take(&directories, g_build_filename(target->filesystem.path, name, NULL));
    }
    return directories;
}

bool workspace_create(GStrv directories, struct failure *why)
{
    for (; *directories; directories++) {
        if (mkdir(*directories, S_IRWXU) != 0) {
            failure_set(why, errno, "cannot create %s", *directories);
            for (; *directories; directories++)
                g_clear_pointer(directories, g_free);
            return false;
        }
    }
    return true;
}

static bool holds_token(const char *directory, const char *token)
{
    const char *slash = strrchr(directory, '/');
    g_autofree char *prefix = g_strdup_printf(NAME_PREFIX, token);
    bool holds =
        slash && g_str_has_prefix(slash + 1, prefix) && g_file_test(directory, G_FILE_TEST_IS_DIR);
    return holds;
}

bool workspace_is_ours(const struct run_case *run_case, const char *token, GStrv directories)
{
    bool ours = g_strv_length(directories) == run_case->target_count + (run_case->journal != NULL);
    for (size_t i = 0; ours && directories[i]; i++)
        ours = holds_token(directories[i], token);
    return ours;
}

/* Freeing gigabytes is work for the filesystem's own journal. Have it done now, not in the time
 * of the next trial. Where a directory cannot be synced, there is nothing to wait for. */
static bool remove_and_settle(const char *directory, struct failure *why)
{
    g_autofree char *parent = g_build_filename(directory, "..", NULL);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool removed = directory_remove(directory, why);
    if (descriptor < 0)
        return removed;
    if (removed && fsync(descriptor) != 0 && errno != EINVAL)
        removed = failed_errno(why, "cannot sync the removal of %s", directory);
    close(descriptor);
    return removed;
}

bool workspace_remove(const char *token, GStrv directories, struct failure *why)
{
    bool removed = true;
    for (size_t i = 0; directories[i]; i++)
        if (holds_token(directories[i], token))
            removed = remove_and_settle(directories[i], why) && removed;
    return removed;
}
