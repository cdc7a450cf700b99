/* hail_read_header(): the database's header, for people and tools to look at. */
#include "engine/api/handle.h"

_Static_assert(sizeof((hail_header_info *)NULL)->journal_directory == HEADER_PATH_BYTES,
               "the whole path is given");

static int describe(struct session *session, const char *path, hail_header_info *info)
{
    struct header header;
    bool has_writers = false;
    session->read_only = true;
    TRY(session_open_file(session, path));
    TRY(header_read(&session->os, &session->file, &header));
    TRY(members_exist(&session->os, &session->file, &has_writers));
    *info = (hail_header_info){
        .format_version = header.version,
        .block_bytes = header.block_bytes,
        .is_open = header.is_open,
        .has_writers = has_writers,
        .journal_keep = header.journal_keep,
        .journal_mode = (hail_journal_mode)header.journal_mode,
        .blocks = header.checkpoint.block_count,
        .free_blocks = header.checkpoint.free_count,
        .large_values = header.checkpoint.large_values,
        .epoch_position = header.checkpoint.position,
        .epoch_time_ns = header.checkpoint_time_ns,
        .chain = header.chain,
        .generation = header.checkpoint.mark.generation,
        .backup_generation = header.backup_generation,
        .is_backup = header.origin.chain != 0,
        .backup_position = header.origin.position,
        .backup_time_ns = header.origin_time_ns,
    };
    memcpy(info->journal_directory, header.journal_directory, HEADER_PATH_BYTES);
    return HAIL_OK;
}

int hail_read_header(const char *path, const hail_options *options, hail_header_info *info,
                     hail_error *error)
{
    if (path == NULL || info == NULL)
        return FAIL_INTO(error, HAIL_EINVAL, "a path and a place for the answer are needed");
    hail_db *db = NULL;
    TRY(handle_new(options, &db, error));
    return handle_free(db, describe(&db->session, path, info), error);
}
