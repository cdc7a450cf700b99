/*
 * An epoch makes the database file hold a consistent state, so that recovery can start there.
 *
 *   1. Close the gate, note the journal position and the state of allocation, and open it again.
 *      That is the only pause. From now on the first change to each block journals its image.
 *   2. Write every block that was dirty. It may have changed again; its image will undo that.
 *   3. Sync the file, and write the header. Now the epoch is complete.
 *
 * The state is shared, so any process can go on with an epoch that another began. The caller of
 * each function holds the epoch latch, or is alone in the session.
 */
#ifndef HAIL_EPOCH_H
#define HAIL_EPOCH_H

#include "engine/handle.h"

enum epoch_cause {
    EPOCH_TIMED,
    EPOCH_REQUESTED,
    /* Before-images follow whatever the journal mode; with no journal, the gate stays closed. */
    EPOCH_FOR_BACKUP,
};

/* Step 1. It supersedes an epoch that is in progress. */
int epoch_begin(hail_db *db, enum epoch_cause cause);

/* Step 2, until `target` entries of the dirty list are done. */
int epoch_write_blocks(hail_db *db, uint32_t target);

/* The rest of step 2, and step 3. */
int epoch_complete(hail_db *db);

/* A whole epoch whose header says that the database is closed; then tidies the files. */
int epoch_end_session(hail_db *db);

#endif
