#include "engine/os/draft.h"

#include <inttypes.h>

/* The caller knows the file only by the name that it asked for. */
static void leave_out_of_message(struct os *os, const char *suffix)
{
    char *at = strstr(os->error.message, suffix);
    if (at != NULL)
        memmove(at, at + strlen(suffix), strlen(at) - strlen(suffix) + 1);
}

int draft_begin(struct os *os, struct file *draft, const char *path, struct file *model)
{
    uint64_t random = 0;
    char draft_path[PATH_MAX];
    TRY(os_random(os, &random));
    TRY(path_format(os, draft_path, "%s.%08" PRIx32 ".new", path, (uint32_t)random));
    int result = model != NULL ? file_create_like(os, draft, draft_path, 0, model)
                               : file_open(os, draft, draft_path, HAIL_OPEN_WRITE | HAIL_OPEN_NEW);
    if (result != HAIL_OK)
        leave_out_of_message(os, draft_path + strlen(path));
    return result;
}

int draft_finish(struct os *os, struct file *draft, const char *path, int result)
{
    if (!draft->is_open)
        return result;
    result = file_close_after(os, draft, result);
    if (result == HAIL_OK) {
        int renamed = SYSTEM(os, rename, draft->path, path);
        if (renamed == 0)
            return file_sync_name(os, path, HAIL_FOR_HEADER);
        result = fail_system(&os->error, renamed, "create", path);
    }
    (void)SYSTEM(os, remove, draft->path); /* the first failure is the one to report */
    return result;
}
