/* A record of everything that some disks were asked to change, in one order.
 *
 * A position is a count of events: at position 5, events 0 to 4 have happened. An event enters the
 * record before the disk answers it. So whatever a commit waited for lies before the position that
 * is read just after the commit returns.
 *
 * The record is in shared memory: every process forked after record_create() sees it grow. */
#ifndef TOOLS_DISK_RECORD_H
#define TOOLS_DISK_RECORD_H

#include "tools/program/disk/medium.h"
#include "workloads/support/failure.h"

#include <stdint.h>

#define RECORD_MOST_BYTES (UINT64_C(1) << 39) /* of data */

enum event_kind {
    EVENT_WRITE,
    EVENT_ZERO, /* a discard, a request to zero, or a write of nothing but zeroes */
    EVENT_FLUSH,
};

struct event {
    enum event_kind kind;
    unsigned disk; /* any number that tells the record's disks apart; each starts as zeroes */
    uint64_t offset, bytes; /* in whole sectors */
    uint64_t stored_at;     /* where a write's data is in the record's file */
};

struct record;

/* The data goes into a file without a name in `directory`. NULL on failure. */
struct record *record_create(const char *directory, struct failure *why);
void record_free(struct record *record);

/* One atomic load, from any process. */
uint64_t record_position(const struct record *record);

/* False if an event could not be kept (its disk then reported an I/O error). */
bool record_is_whole(const struct record *record, struct failure *why);

/* For an index below the position, once the disks are idle or removed. */
const struct event *record_event(const struct record *record, uint64_t index);

/* Writes a file that must not exist yet, and reads one into a new record in `directory`. */
bool record_save(const struct record *record, const char *path, struct failure *why);
struct record *record_load(const char *path, const char *directory, struct failure *why);

/* For the disks. `data` is that of a write. Completes `event`, and returns 0 or an errno. */
int record_append(struct record *record, struct event *event, const void *data);
int record_file(const struct record *record);
const char *record_directory(const struct record *record);

#endif
