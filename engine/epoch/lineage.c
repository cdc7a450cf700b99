#include "engine/epoch/lineage.h"

#include "engine/journal/writer.h"
#include "engine/os/checksum.h"

static const char *database_path(const struct epoch *epoch)
{
    return epoch->member->file->path;
}

static uint64_t hash_of_path(const struct epoch *epoch)
{
    return checksum64(database_path(epoch), strlen(database_path(epoch)), 0) | 1;
}

bool lineage_file_has_moved(const struct epoch *epoch)
{
    return epoch_header(epoch)->path_hash != hash_of_path(epoch);
}

void lineage_remember_origin(struct header *header)
{
    if (header->origin.chain != 0)
        return;
    header->origin =
        (struct origin){header->chain, header->checkpoint.position, header->checkpoint.mark};
    header->origin_time_ns = header->checkpoint_time_ns;
    memcpy(header->origin_journal_directory, header->journal_directory, HEADER_PATH_BYTES);
}

int lineage_locate_journal(struct epoch *epoch)
{
    const struct header *header = epoch_header(epoch);
    struct chain chain;
    TRY(chain_locate(epoch->os, database_path(epoch), header->journal_directory, header->chain,
                     &chain));
    journal_set_chain(epoch->journal, &chain);
    return HAIL_OK;
}

int lineage_start_chain(struct epoch *epoch)
{
    struct header *header = epoch_header(epoch);
    lineage_remember_origin(header);
    if (lineage_file_has_moved(epoch))
        memset(header->journal_directory, 0, HEADER_PATH_BYTES);
    TRY(os_random(epoch->os, &header->chain));
    header->path_hash = hash_of_path(epoch);
    header->checkpoint.mark =
        (struct journal_mark){.generation = 1, .position = header->checkpoint.position};
    header->oldest_generation = 1;
    header->backup_generation = 0;
    TRY(epoch_write_header(epoch));
    return lineage_locate_journal(epoch);
}

int lineage_set_directory(struct epoch *epoch, const char *directory)
{
    struct header *header = epoch_header(epoch);
    char resolved[PATH_MAX];
    char beside[PATH_MAX];
    TRY(path_resolve(epoch->os, directory, resolved));
    path_split(database_path(epoch), beside);
    if (strlen(resolved) >= HEADER_PATH_BYTES)
        return FAIL(epoch->os, HAIL_ELIMIT, "the journal directory's path is longer than %d bytes",
                    HEADER_PATH_BYTES - 1);
    memset(header->journal_directory, 0, HEADER_PATH_BYTES);
    if (strcmp(resolved, beside) != 0)
        memcpy(header->journal_directory, resolved, strlen(resolved) + 1);
    return lineage_locate_journal(epoch);
}

/*
 * A crash or a failed sync may have cut the last close short. Then its header may be only in the
 * page cache, and the one on disk still needs the journal. So it is written again before that goes.
 */
static int finish_last_close(struct epoch *epoch)
{
    bool is_left = false;
    TRY(generation_exists(epoch->os, journal_chain(epoch->journal),
                          epoch_header(epoch)->checkpoint.mark.generation - 1, &is_left));
    if (is_left)
        TRY(epoch_write_header(epoch));
    return epoch_drop_generations(epoch, 0);
}

static int prepare_chain(struct epoch *epoch, const char *directory)
{
    const struct chain *chain = journal_chain(epoch->journal);
    if (lineage_file_has_moved(epoch))
        TRY(lineage_start_chain(epoch));
    TRY(lineage_locate_journal(epoch));
    TRY(finish_last_close(epoch));
    if (directory != NULL)
        TRY(lineage_set_directory(epoch, directory));

    /* An old copy that was put back in its original's place finds the chain ahead of it. */
    uint64_t next = epoch_header(epoch)->checkpoint.mark.generation;
    bool is_behind = false;
    TRY(generations_used_from(epoch->os, chain, next, &is_behind));
    return is_behind ? lineage_start_chain(epoch)
                     : generation_remove_stillborn(epoch->os, chain, next);
}

int lineage_open_database(struct epoch *epoch, hail_journal_mode mode, bool keep,
                          const char *directory)
{
    struct header *header = epoch_header(epoch);
    TRY(prepare_chain(epoch, directory));
    epoch_set_journal_mode(epoch, mode);
    TRY(journal_start(epoch->journal, header->checkpoint.mark.generation,
                      mode == HAIL_JOURNAL_OFF));

    header->is_open = true;
    header->journal_mode = (uint8_t)mode;
    header->journal_keep = keep;
    if (mode != HAIL_JOURNAL_NOBEFORE)
        header->backup_generation = 0;
    return epoch_write_header(epoch);
}
