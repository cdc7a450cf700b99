/* What a daemon would do, shared among whoever has the database open. */
#ifndef HAIL_TIMED_WORK_H
#define HAIL_TIMED_WORK_H

#include "engine/handle.h"

/* Does what is due, and leaves alone what somebody else is already doing. */
int timed_work(hail_db *db);

#endif
