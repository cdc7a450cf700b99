/* Background writing: cleaning frames before a client needs them and has to do it itself. */
#ifndef HAIL_BACKGROUND_H
#define HAIL_BACKGROUND_H

#include "hailstone.h"

/* Timed work. The caller holds the epoch latch, so rounds do not overlap. */
int background_write_if_due(hail_db *db);

#endif
