#include "engine/journal/generations.h"

#include "engine/format/batch.h"

#include <inttypes.h>

enum {
    PLAUSIBLE_GENERATIONS = 4096
};

int chain_locate(struct os *os, const char *database_path, const char *directory, uint64_t id,
                 struct chain *chain)
{
    char beside[PATH_MAX];
    const char *name = path_split(database_path, beside);
    chain->id = id;
    return path_format(os, chain->prefix, "%s/%s.%08" PRIx32,
                       directory[0] != '\0' ? directory : beside, name, (uint32_t)id);
}

int generation_path(struct os *os, const struct chain *chain, uint64_t generation, char *path)
{
    return path_format(os, path, "%s.%06" PRIu64 ".journal", chain->prefix, generation);
}

int generation_open(struct os *os, const struct chain *chain, uint64_t generation, unsigned flags,
                    struct file *file)
{
    char path[PATH_MAX];
    file->is_open = false;
    file->kind = HAIL_FILE_JOURNAL;
    file->generation = generation;
    TRY(generation_path(os, chain, generation, path));
    return file_open(os, file, path, flags);
}

int generation_exists(struct os *os, const struct chain *chain, uint64_t generation, bool *exists)
{
    struct file file;
    int result = generation_open(os, chain, generation, 0, &file);
    *exists = result != HAIL_ENOENT;
    return *exists ? file_close_after(os, &file, result) : HAIL_OK;
}

int generation_remove_stillborn(struct os *os, const struct chain *chain, uint64_t generation)
{
    struct file file;
    int result = generation_open(os, chain, generation, HAIL_OPEN_NOFOLLOW, &file);
    if (result != HAIL_OK)
        return result == HAIL_ENOENT ? HAIL_OK : result;
    struct generation_header header;
    result = file_read_at(os, &file, &header, sizeof header, 0, HAIL_FOR_SWITCH, NULL);
    TRY(file_close_after(os, &file, result));

    /* A crash or a full disk can leave anything in a header that was being written. */
    if (generation_header_is_sound(&header) &&
        (header.chain != chain->id || header.generation != generation))
        return FAIL(os, HAIL_EFOREIGN, "%s is in the way, and is not this database's journal",
                    file.path);
    return file_remove(os, file.path);
}

/* A damaged header could name more generations than there is time to remove. */
static int skip_missing(struct os *os, const struct chain *chain, uint64_t *oldest,
                        uint64_t first_needed)
{
    uint64_t found = first_needed;
    for (bool exists = true; exists && found > *oldest; found -= exists)
        TRY(generation_exists(os, chain, found - 1, &exists));
    *oldest = found;
    return HAIL_OK;
}

int generations_remove(struct os *os, const struct chain *chain, uint64_t *oldest,
                       uint64_t first_needed)
{
    if (first_needed > *oldest && first_needed - *oldest > PLAUSIBLE_GENERATIONS)
        TRY(skip_missing(os, chain, oldest, first_needed));
    for (; *oldest < first_needed; ++*oldest) {
        char path[PATH_MAX];
        TRY(generation_path(os, chain, *oldest, path));
        TRY(file_remove(os, path));
    }
    return HAIL_OK;
}
