/*
 * A read-only handle can write neither the file nor the region, so nobody knows that it is there.
 * It watches the writers' pool if there is one, and otherwise reads the file alone.
 */
#ifndef HAIL_READER_SESSION_H
#define HAIL_READER_SESSION_H

#include "engine/session/session.h"

/* Finds the current session, or that there is none. Called again whenever that changes. */
int reader_session_attach(struct session *session);

#endif
