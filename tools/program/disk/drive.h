/* The controller of a magnetic disk: its queue, its write cache, and the order in which it works.
 *
 * It handles no data and reads no clock. It is told when each request comes, and says when that
 * request is done. Times are in seconds from the start, and never go back. */
#ifndef TOOLS_DISK_DRIVE_H
#define TOOLS_DISK_DRIVE_H

#include "tools/program/disk/model.h"

enum drive_operation {
    DRIVE_READ,
    DRIVE_WRITE,
    DRIVE_FLUSH,
};

struct drive_request {
    enum drive_operation operation;
    uint64_t offset, bytes;
    void *owner; /* not NULL */
};

typedef void drive_done_function(void *owner, double done_s);

struct drive;

/* The model's span must be set. */
struct drive *drive_new(const struct disk_model *model, drive_done_function *done);
void drive_free(struct drive *drive);

void drive_submit(struct drive *drive, const struct drive_request *request, double now_s);

/* Completes what is due by `now_s`, which may be INFINITY. Returns when to call it next, or
 * INFINITY if the drive is idle. */
double drive_advance(struct drive *drive, double now_s);

/* For how long the head has been at work. */
double drive_busy_s(const struct drive *drive);

#endif
