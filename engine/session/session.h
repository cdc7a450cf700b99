/*
 * A session lasts from the first writer's open to the last writer's close. Those who come and go
 * hold the startup lock, so exactly one is first and exactly one is last.
 */
#ifndef HAIL_SESSION_H
#define HAIL_SESSION_H

#include "engine/handle.h"

/* Opens the file for its header and locks. `flags` is HAIL_OPEN_WRITE or 0. */
int session_open_file(hail_db *db, const char *path, unsigned flags);

/* Opens the file again for its blocks, as the session's settings say. */
int session_open_blocks(hail_db *db);

/* Reads the header, and checks that the file is as long as it says. */
int session_read_header(hail_db *db, struct header *header);

/*
 * Writers hold their locks, but their region is not there. A dying process looks like that, since
 * it loses its memory first: so HAIL_RETRY for many looks, counted from 0, then HAIL_EBUSY.
 */
int session_explain_lost_region(hail_db *db, unsigned *looks);

/* Starts a session or joins the one in progress. */
int session_enter(hail_db *db);

/* Leaves, and ends the session if this is its last writer. */
int session_leave(hail_db *db);

/* Opens and recovers a database that nobody is using, and keeps the startup lock. HAIL_EBUSY. */
int session_open_alone(hail_db *db, const char *path);

/* For the first writer: starts the journal and marks the file as open. `directory` may be NULL. */
int session_begin(hail_db *db, hail_journal_mode mode, bool keep, const char *directory);

#endif
