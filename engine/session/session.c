#include "engine/session/session.h"

enum {
    LOOKS_FOR_LOST_REGION = 320 /* about two seconds of back_off() */
};

void session_init(struct session *session, const hail_options *options)
{
    memset(session, 0, sizeof *session);
    session->options = *options;
    session->read_only = options->read_only;
    os_init(&session->os, options);
}

int session_open_file(struct session *session, const char *path)
{
    char resolved[PATH_MAX];
    TRY(path_resolve(&session->os, path, resolved));
    return file_open(&session->os, &session->file, resolved,
                     HAIL_OPEN_RANDOM | (session->read_only ? 0 : HAIL_OPEN_WRITE));
}

/* From the bottom up: each layer is given the one below it. */
int session_attach(struct session *session, struct region *region)
{
    struct region_parts parts = region_parts(region);
    session->region = region;
    member_attach(&session->member, &session->os, parts.members, &session->file,
                  session->read_only);
    session->gate = (struct gate){.member = &session->member, .shared = parts.gate};
    journal_attach(&session->journal, &session->member, parts.journal);
    int result = pool_attach(&session->pool, &session->journal, parts.pool);
    if (result == HAIL_OK)
        result = tree_attach(&session->tree, &session->pool, &session->gate, parts.tree,
                             session->options.portable);
    if (result != HAIL_OK)
        return session_detach(session, result);
    transaction_attach(&session->transaction, &session->tree, parts.notice);
    epoch_attach(&session->epoch, &session->tree, parts.epoch);
    return HAIL_OK;
}

int session_detach(struct session *session, int result)
{
    if (session->region == NULL)
        return result;
    result = member_give_up_slot(&session->member, result);
    tree_detach(&session->tree);
    result = pool_detach(&session->pool, result);
    result = file_close_after(&session->os, &session->journal.file, result);
    if (!session->os.is_helper) /* it only borrows its master's mapping */
        result = region_detach(&session->os, &session->file, session->region, result);
    session->region = NULL;
    return result;
}

int session_close(struct session *session, int result)
{
    transaction_free(&session->transaction, &session->os);
    return file_close_after(&session->os, &session->file, session_detach(session, result));
}

int session_explain_lost_region(struct session *session, unsigned *looks)
{
    if (++*looks < LOOKS_FOR_LOST_REGION)
        return HAIL_RETRY;
    return FAIL(&session->os, HAIL_EBUSY, "%s is open on another machine or in another container",
                session->file.path);
}
