/* hail_open() and hail_close(). */
#include "engine/api/helper.h"
#include "engine/session/create.h"
#include "engine/session/reader_session.h"
#include "engine/session/writer_session.h"

static int open_existing(struct session *session, const char *path)
{
    int result = session_open_file(session, path);
    if (result != HAIL_EACCES || session->read_only)
        return result;
    session->read_only = true;
    return session_open_file(session, path);
}

static int open_or_create(struct session *session, const char *path)
{
    const hail_options *options = &session->options;
    bool may_create = options->create && !options->read_only;
    if (may_create && options->exclusive) {
        TRY(create_database(&session->os, options, path));
        return open_existing(session, path);
    }
    int result = open_existing(session, path);
    if (result != HAIL_ENOENT || !may_create)
        return result;
    result = create_database(&session->os, options, path);
    return result == HAIL_OK || result == HAIL_EEXIST ? open_existing(session, path) : result;
}

static int open_handle(hail_db *db, const char *path)
{
    struct session *session = &db->session;
    TRY(hail_check_options(&session->options, &session->os.error));
    TRY(open_or_create(session, path));
    if (session->read_only) {
        TRY(reader_session_attach(session));
        return handle_allocate_buffers(db);
    }
    TRY(writer_session_enter(session));
    session->options.journal_directory = NULL; /* the caller may free it now */
    int result = handle_allocate_buffers(db);
    if (result == HAIL_OK && !session->options.manual_tick)
        result = helper_start(db);
    if (result != HAIL_OK) {
        hail_error cause = session->os.error;
        (void)writer_session_leave(session);
        session->os.error = cause;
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
    os_of(opened)->error = (hail_error){0};
    if (error != NULL)
        *error = os_of(opened)->error;
    *db = opened;
    return HAIL_OK;
}

int hail_close(hail_db *db, hail_statistics *final, hail_error *error)
{
    if (db == NULL)
        return HAIL_OK;
    hail_abort(db);
    int result = helper_stop(db);
    if (!db->session.read_only)
        result = first_failure(result, writer_session_leave(&db->session));
    if (final != NULL)
        (void)hail_get_statistics(db, final);
    return handle_free(db, result, error);
}
