#include "engine/journal/generations.h"

#include "engine/journal/format.h"

#include <inttypes.h>

int generation_prefix(hail_db *db, const char *database_path, const char *directory, uint64_t chain,
                      char *prefix)
{
    char beside[PATH_MAX];
    const char *name = path_split(database_path, beside);
    return path_format(db, prefix, "%s/%s.%08" PRIx32, directory[0] != '\0' ? directory : beside,
                       name, (uint32_t)chain);
}

int generation_path(hail_db *db, const char *prefix, uint64_t generation, char *path)
{
    return path_format(db, path, "%s.%06" PRIu64 ".journal", prefix, generation);
}

int generation_exists(hail_db *db, const char *prefix, uint64_t generation, bool *exists)
{
    char path[PATH_MAX];
    TRY(generation_path(db, prefix, generation, path));
    struct file file = {.kind = HAIL_FILE_JOURNAL};
    int result = file_open(db, &file, path, 0);
    *exists = result != HAIL_ENOENT;
    return *exists ? file_close_after(db, &file, result) : HAIL_OK;
}

int generation_remove_stillborn(hail_db *db, uint64_t generation)
{
    char path[PATH_MAX];
    TRY(generation_path(db, db->region->journal_prefix, generation, path));
    struct file file = {.kind = HAIL_FILE_JOURNAL, .generation = generation};
    int result = file_open(db, &file, path, HAIL_OPEN_NOFOLLOW);
    if (result != HAIL_OK)
        return result == HAIL_ENOENT ? HAIL_OK : result;
    struct generation_header header;
    result = file_read(db, &file, &header, sizeof header, 0, HAIL_FOR_SWITCH, NULL);
    TRY(file_close_after(db, &file, result));

    /* A crash or a full disk can leave anything in a header that was being written. */
    if (generation_header_is_sound(&header) &&
        (header.chain != db->region->header.chain || header.generation != generation))
        return FAIL(db, HAIL_EFOREIGN, "%s is in the way, and is not this database's journal",
                    path);
    return file_remove(db, path);
}

/* A damaged header could name more generations than there is time to remove. */
static int skip_missing_generations(hail_db *db, uint64_t first_needed)
{
    enum {
        PLAUSIBLE_GENERATIONS = 4096
    };
    struct header *header = &db->region->header;
    if (first_needed <= header->oldest_generation ||
        first_needed - header->oldest_generation <= PLAUSIBLE_GENERATIONS)
        return HAIL_OK;
    uint64_t oldest = first_needed;
    for (bool exists = true; exists && oldest > header->oldest_generation; oldest -= exists)
        TRY(generation_exists(db, db->region->journal_prefix, oldest - 1, &exists));
    header->oldest_generation = oldest;
    return HAIL_OK;
}

int generations_drop_unneeded(hail_db *db)
{
    struct header *header = &db->region->header;
    uint64_t first_needed = header->checkpoint.mark.generation;
    if (header->backup_generation != 0)
        first_needed = min_u64(first_needed, header->backup_generation);
    TRY(skip_missing_generations(db, first_needed));
    for (; !header->journal_keep && header->oldest_generation < first_needed;
         header->oldest_generation++) {
        char path[PATH_MAX];
        TRY(generation_path(db, db->region->journal_prefix, header->oldest_generation, path));
        TRY(file_remove(db, path));
    }
    return HAIL_OK;
}
