/*
 * Recovery of a database that crashed under before-image journaling:
 *
 *   1. Find the journal's end, make it durable, and carry it on in a new generation.
 *   2. Restore the last complete epoch from the before-images, which also mends torn blocks.
 *   3. Replay the updates since the epoch.
 *   4. Close the database with an epoch.
 *
 * Until step 4 the header still names the old epoch, so an interrupted recovery just starts again.
 * Only the journal since that epoch is read, and only the blocks that it names.
 */
#ifndef HAIL_BACKWARD_H
#define HAIL_BACKWARD_H

#include "engine/epoch/epoch.h"

/*
 * The caller has just created the region, is alone in it, and holds the epoch lock. `directory` is
 * where the user says that the journal is, or NULL.
 */
int recover_backward(struct epoch *epoch, const char *directory, hail_recovery_report *report);

#endif
