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

void workspace_name(const struct run_case *run_case, const char *token,
                    struct text_list *directories)
{
    for (size_t i = 0; i < run_case->target_count + (run_case->journal != NULL); i++) {
        const struct target *target =
            i < run_case->target_count ? &run_case->targets[i] : run_case->journal;
        char *name =
            text_format(NAME_PREFIX "%08x", token, (unsigned)random_mix(clock_now_ns() + i));
        text_list_take(directories, path_join(target->filesystem.path, name));
        free(name);
    }
}

bool workspace_create(struct text_list *directories, struct failure *why)
{
    struct text_list made = {0};
    bool done = true;
    for (size_t i = 0; done && i < directories->count; i++) {
        const char *directory = directories->items[i];
        done = mkdir(directory, S_IRWXU) == 0 || failed_errno(why, "cannot create %s", directory);
        if (done)
            text_list_add(&made, directory);
    }
    text_list_free(directories);
    *directories = made;
    return done;
}

static bool holds_token(const char *directory, const char *token)
{
    const char *slash = strrchr(directory, '/');
    char *prefix = text_format(NAME_PREFIX, token);
    bool holds = slash && text_starts_with(slash + 1, prefix) && path_is_directory(directory);
    free(prefix);
    return holds;
}

bool workspace_is_ours(const struct run_case *run_case, const char *token,
                       const struct text_list *directories)
{
    bool ours = directories->count == run_case->target_count + (run_case->journal != NULL);
    for (size_t i = 0; ours && i < directories->count; i++)
        ours = holds_token(directories->items[i], token);
    return ours;
}

/* Freeing gigabytes is work for the filesystem's own journal. Have it done now, not in the time
 * of the next trial. Where a directory cannot be synced, there is nothing to wait for. */
static bool remove_and_settle(const char *directory, struct failure *why)
{
    char *parent = path_join(directory, "..");
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(parent);
    bool removed = directory_remove(directory, why);
    if (descriptor < 0)
        return removed;
    if (removed && fsync(descriptor) != 0 && errno != EINVAL)
        removed = failed_errno(why, "cannot sync the removal of %s", directory);
    close(descriptor);
    return removed;
}

bool workspace_remove(const char *token, struct text_list *directories, struct failure *why)
{
    bool removed = true;
    for (size_t i = 0; i < directories->count; i++)
        if (holds_token(directories->items[i], token))
            removed = remove_and_settle(directories->items[i], why) && removed;
    text_list_free(directories);
    return removed;
}
