/* hail_open() and hail_close(). */
#include "engine/inspect/statistics.h"
#include "engine/session/create.h"
#include "engine/session/helper.h"
#include "engine/session/reader_session.h"
#include "engine/session/session.h"

static int open_existing(hail_db *db, const char *path)
{
    int result = db->read_only ? HAIL_EACCES : session_open_file(db, path, HAIL_OPEN_WRITE);
    if (result != HAIL_EACCES)
        return result;
    db->read_only = true;
    return session_open_file(db, path, 0);
}

static int open_or_create(hail_db *db, const char *path)
{
    const hail_options *options = &db->options;
    bool may_create = options->create && !options->read_only;
    if (may_create && options->exclusive) {
        TRY(create_database(db, path));
        return open_existing(db, path);
    }
    int result = open_existing(db, path);
    if (result != HAIL_ENOENT || !may_create)
        return result;
    result = create_database(db, path);
    return result == HAIL_OK || result == HAIL_EEXIST ? open_existing(db, path) : result;
}

static int open_handle(hail_db *db, const char *path)
{
    TRY(hail_check_options(&db->options, &db->error));
    TRY(open_or_create(db, path));
    if (db->read_only)
        return reader_session_attach(db);
    TRY(session_enter(db));
    db->options.journal_directory = NULL; /* the caller may free it now */
    int result = db->options.manual_tick ? HAIL_OK : helper_start(db);
    if (result != HAIL_OK) {
        hail_error cause = db->error;
        (void)session_leave(db);
        db->error = cause;
    }
    return result;
}

int hail_open(const char *path, const hail_options *options, hail_db **db, hail_error *error)
{
    if (path == NULL || path[0] == '\0' || db == NULL)
        return FAIL_INTO(error, HAIL_EINVAL, "a path and a place for the handle are needed");
    *db = NULL;
    hail_db *opened = NULL;
    TRY(handle_new(options, &opened, error));
    int result = open_handle(opened, path);
    if (result != HAIL_OK)
        return handle_free(opened, result, error);
    opened->error = (hail_error){0};
    if (error != NULL)
        *error = opened->error;
    *db = opened;
    return HAIL_OK;
}

int hail_close(hail_db *db, hail_statistics *final, hail_error *error)
{
    if (db == NULL)
        return HAIL_OK;
    hail_abort(db);
    int result = helper_stop(db);
    if (!db->read_only)
        result = first_failure(result, session_leave(db));
    if (final != NULL)
        statistics_collect(db, final);
    return handle_free(db, result, error);
}
