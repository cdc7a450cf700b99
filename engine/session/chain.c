#include "engine/session/chain.h"

#include "engine/base/checksum.h"
#include "engine/journal/generations.h"
#include "engine/journal/reader.h"

static uint64_t hash_of_path(const hail_db *db)
{
    return checksum64(db->control.path, strlen(db->control.path), 0) | 1;
}

bool chain_file_has_moved(const hail_db *db)
{
    return db->region->header.path_hash != hash_of_path(db);
}

void chain_remember_origin(struct header *header)
{
    if (header->origin.chain != 0)
        return;
    header->origin =
        (struct origin){header->chain, header->checkpoint.position, header->checkpoint.mark};
    memcpy(header->origin_journal_directory, header->journal_directory, HEADER_PATH_BYTES);
}

int chain_name_journal(hail_db *db)
{
    struct region *region = db->region;
    return generation_prefix(db, db->control.path, region->header.journal_directory,
                             region->header.chain, region->journal_prefix);
}

int chain_start_new(hail_db *db)
{
    struct header *header = &db->region->header;
    chain_remember_origin(header);
    if (chain_file_has_moved(db))
        memset(header->journal_directory, 0, HEADER_PATH_BYTES);
    TRY(handle_random(db, &header->chain));
    header->path_hash = hash_of_path(db);
    header->checkpoint.mark =
        (struct journal_mark){.generation = 1, .position = header->checkpoint.position};
    header->oldest_generation = 1;
    header->backup_generation = 0;
    TRY(header_write(db, &db->control, header));
    return chain_name_journal(db);
}

int chain_set_directory(hail_db *db, const char *directory)
{
    struct header *header = &db->region->header;
    char resolved[PATH_MAX];
    char beside[PATH_MAX];
    TRY(path_resolve(db, directory, resolved));
    path_split(db->control.path, beside);
    if (strlen(resolved) >= HEADER_PATH_BYTES)
        return FAIL(db, HAIL_ELIMIT, "the journal directory's path is longer than %d bytes",
                    HEADER_PATH_BYTES - 1);
    memset(header->journal_directory, 0, HEADER_PATH_BYTES);
    if (strcmp(resolved, beside) != 0)
        memcpy(header->journal_directory, resolved, strlen(resolved) + 1);
    return chain_name_journal(db);
}

/*
 * A crash or a failed sync may have cut the last close short. Then its header may be only in the
 * page cache, and the one on disk still needs the journal.
 */
static int finish_last_close(hail_db *db)
{
    struct header *header = &db->region->header;
    bool is_left = false;
    TRY(generation_exists(db, db->region->journal_prefix, header->checkpoint.mark.generation - 1,
                          &is_left));
    if (is_left)
        TRY(header_write(db, &db->control, header));
    return generations_drop_unneeded(db);
}

int chain_prepare(hail_db *db, const char *directory)
{
    struct header *header = &db->region->header;
    if (chain_file_has_moved(db))
        TRY(chain_start_new(db));
    TRY(chain_name_journal(db));
    TRY(finish_last_close(db));
    if (directory != NULL)
        TRY(chain_set_directory(db, directory));

    /* An old copy that was put back in its original's place finds the chain ahead of it. */
    uint64_t next = header->checkpoint.mark.generation;
    bool is_behind = false;
    TRY(generations_used_from(db, db->region->journal_prefix, header->chain, next, &is_behind));
    if (is_behind)
        return chain_start_new(db);
    return generation_remove_stillborn(db, next);
}
