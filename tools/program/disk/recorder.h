/* A medium that is kept in a record. It holds no data itself, only a map from each sector to the
 * place in the record where that sector was last written. So the state after a crash is just
 * another map, and making one copies nothing. */
#ifndef TOOLS_DISK_RECORDER_H
#define TOOLS_DISK_RECORDER_H

#include "tools/program/disk/crash.h"

/* Starts as zeroes, and adds what it is asked to `record`, as `disk`. NULL on failure. */
struct medium *recorder_create(struct record *record, unsigned disk, uint64_t bytes,
                               struct failure *why);

/* Makes a new recorder start as the crash, which is of another record, left its disk. */
struct crash_damage recorder_start_from(struct medium *medium, const struct crash *crash);

void recorder_free(struct medium *medium);

#endif
