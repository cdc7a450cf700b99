/*
 * How writers come and go. They do so under the startup lock, so exactly one is first, and sets up
 * the region and recovers the database; and exactly one is last, and closes it.
 */
#ifndef HAIL_WRITER_SESSION_H
#define HAIL_WRITER_SESSION_H

#include "engine/session/session.h"

/* Starts a session or joins the one in progress. */
int writer_session_enter(struct session *session);

/* Joins the master's session, as its helper thread. The file must not be open yet. */
int writer_session_enter_as_helper(struct session *session, const struct session *master);

/* Leaves, and ends the session if this is its last writer. The region stays attached. */
int writer_session_leave(struct session *session);

/*
 * Recovers a database that nobody is using, and leaves it closed. The caller keeps the startup lock
 * and the epoch lock until it closes the session. HAIL_EBUSY.
 */
int writer_session_enter_alone(struct session *session);

#endif
