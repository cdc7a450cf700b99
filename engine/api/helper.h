/*
 * Each handle that can write has a helper thread for the timed work. The thread has a session and
 * a slot of its own, so it shares nothing with its master but the mapping.
 */
#ifndef HAIL_HELPER_H
#define HAIL_HELPER_H

#include "engine/api/handle.h"

int helper_start(hail_db *db);

/* Does nothing if there is no helper. */
int helper_stop(hail_db *db);

#endif
