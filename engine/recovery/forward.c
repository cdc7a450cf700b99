/*
 * Forward recovery: a backup replays the journal of its original. The work is one session under
 * before-image journaling, whose closing epoch also records how far it got. So an interruption
 * undoes all of it, and it can be run again.
 */
#include "engine/journal/generations.h"
#include "engine/recovery/epoch.h"
#include "engine/recovery/replay.h"
#include "engine/session/chain.h"
#include "engine/session/session.h"

#include <inttypes.h>

/* The original may be lost, but its directory must be there. */
static int resolve_original(hail_db *db, const char *path, char *resolved)
{
    if (path_resolve(db, path, resolved) == HAIL_OK)
        return HAIL_OK;
    char directory[PATH_MAX];
    char resolved_directory[PATH_MAX];
    const char *name = path_split(path, directory);
    if (path_resolve(db, directory, resolved_directory) != HAIL_OK)
        return path_format(db, resolved, "%s", path);
    return path_format(db, resolved, "%s/%s", resolved_directory, name);
}

static int replay_in_session(hail_db *db, struct journal_reader *reader, hail_recovery_limit limit,
                             hail_recovery_report *report)
{
    struct header *header = &db->region->header;
    TRY(session_begin(db, HAIL_JOURNAL_BEFORE, false, NULL));
    struct origin reached = header->origin;
    int result = replay_updates(reader, limit, &reached, report);
    report->generations_read = reader->generations_read;
    report->journal_bytes_read = reader->bytes_read;
    TRY(result);
    header->origin = reached;
    report->recovered = report->transactions_redone > 0;
    return epoch_end_session(db);
}

static int roll_forward(hail_db *db, const char *original_path, const char *journal_directory,
                        hail_recovery_limit limit, hail_recovery_report *report)
{
    char original[PATH_MAX];
    TRY(resolve_original(db, original_path, original));
    struct header *header = &db->region->header;
    bool in_originals_place = strcmp(original, db->control.path) == 0;
    if (header->origin.chain == 0 && !chain_file_has_moved(db) && !in_originals_place)
        return FAIL(db, HAIL_EINVAL, "%s is not a backup, or has been updated since it was made",
                    db->control.path);

    /* A plain copy of a closed database becomes a backup here. */
    struct header adopted = *header;
    chain_remember_origin(&adopted);
    if (limit.position != 0 && limit.position < adopted.origin.position)
        return FAIL(db, HAIL_EINVAL, "%s is already at position %" PRIu64 ", past %" PRIu64,
                    db->control.path, adopted.origin.position, limit.position);
    char prefix[PATH_MAX];
    TRY(generation_prefix(db, original,
                          journal_directory != NULL ? journal_directory
                                                    : adopted.origin_journal_directory,
                          adopted.origin.chain, prefix));

    struct journal_reader reader;
    int result = reader_open(&reader, db, prefix, adopted.origin.chain, adopted.origin.mark);
    if (result == HAIL_OK && header->origin.chain == 0)
        result = chain_start_new(db);
    if (result == HAIL_OK)
        result = replay_in_session(db, &reader, limit, report);
    return reader_close(&reader, result);
}

int hail_roll_forward(const char *backup_path, const char *original_path,
                      const hail_recovery_limit *limit, const hail_options *options,
                      hail_recovery_report *report, hail_error *error)
{
    hail_recovery_report unwanted;
    report = report != NULL ? report : &unwanted;
    *report = (hail_recovery_report){0};
    if (backup_path == NULL || original_path == NULL)
        return FAIL_INTO(error, HAIL_EINVAL, "the paths of the backup and the original are needed");
    hail_db *db = NULL;
    TRY(handle_new(options, &db, error));
    const char *journal_directory = db->options.journal_directory;
    db->options.journal_directory = NULL; /* it is the original's, not ours */
    db->read_only = false;

    int result = session_open_alone(db, backup_path);
    if (result == HAIL_OK)
        result = roll_forward(db, original_path, journal_directory,
                              limit != NULL ? *limit : (hail_recovery_limit){0}, report);
    return handle_free(db, result, error);
}
