/* New database files. Each is drafted under another name, so it appears whole or not at all. */
#ifndef HAIL_CREATE_H
#define HAIL_CREATE_H

#include "engine/handle.h"

/* An empty database. HAIL_EEXIST if there is anything at `path`. */
int create_database(hail_db *db, const char *path);

/* If the handle has a database open, the draft is no more accessible than that. */
int draft_begin(hail_db *db, struct file *draft, const char *path);

/* If `result` is HAIL_OK, the synced draft becomes `path`; otherwise it is removed. */
int draft_finish(hail_db *db, struct file *draft, const char *path, int result);

#endif
