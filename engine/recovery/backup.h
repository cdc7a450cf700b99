/*
 * A backup while writers run is backward recovery applied to a copy: run an epoch, copy the file
 * while it changes, and undo those changes in the copy from their before-images.
 */
#ifndef HAIL_BACKUP_H
#define HAIL_BACKUP_H

#include "engine/epoch/epoch.h"

/* A read-only member can copy only a database that no writer has open. HAIL_EEXIST. */
int back_up(struct epoch *epoch, const char *path);

#endif
