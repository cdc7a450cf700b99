/* Adding up the handles' counters. */
#ifndef HAIL_STATISTICS_H
#define HAIL_STATISTICS_H

#include "engine/handle.h"

/* Works on a database that has stopped, too. */
void statistics_collect(const hail_db *db, hail_statistics *statistics);

#endif
