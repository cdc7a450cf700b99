/*
 * A session lasts from the first writer's open to the last writer's close. This is one thread's
 * part in it: its own half of every layer, each tied to its half in the shared region.
 *
 *     session_init(&session, &options);
 *     TRY(session_open_file(&session, path));
 *     TRY(writer_session_enter(&session));         or reader_session_attach()
 *     ...
 *     result = session_close(&session, writer_session_leave(&session));
 */
#ifndef HAIL_SESSION_H
#define HAIL_SESSION_H

#include "engine/session/region.h"

struct session {
    struct region *region; /* NULL while it is attached to none; the layers are then unusable */
    struct member member;
    struct gate gate;
    struct tree tree;
    struct transaction transaction;
    struct epoch epoch;
    struct pool pool;
    struct journal journal;
    struct os os;

    hail_options options;
    bool read_only;
    struct file file; /* the database, for its header and its locks */
    hail_recovery_report recovery;
};

/* The session must stay where it is from here on, since its layers point to each other. */
void session_init(struct session *session, const hail_options *options);

/* Opens the file, for writing unless the session is read-only. */
int session_open_file(struct session *session, const char *path);

/* Ties every layer to its part of the region. The session detaches the region, even on failure. */
int session_attach(struct session *session, struct region *region);

/* These two give the first failure, `result` included. */
int session_detach(struct session *session, int result);
int session_close(struct session *session, int result);

/*
 * Writers hold their locks, but their region is not there. A dying process looks like that, since
 * it loses its memory first: so HAIL_RETRY for many looks, counted from 0, then HAIL_EBUSY.
 */
int session_explain_lost_region(struct session *session, unsigned *looks);

#endif
