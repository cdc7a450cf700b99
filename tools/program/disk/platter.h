/* The moving parts of a magnetic disk: how long the head takes to reach some bytes and pass them.
 * Times are in seconds since the platter began to turn. */
#ifndef TOOLS_DISK_PLATTER_H
#define TOOLS_DISK_PLATTER_H

#include "tools/program/disk/model.h"

struct platter {
    double revolution_s, track_seek_s, full_seek_s;
    double track_bytes, tracks;
    uint64_t head; /* the offset just after the last transfer */
};

/* The model's span must be set. */
struct platter platter_new(const struct disk_model *model);

/* If the head sets out at `now_s`: the seek, and then the wait for `offset` to come round. */
double platter_reach_s(const struct platter *platter, uint64_t offset, double now_s);

double platter_transfer_s(const struct platter *platter, uint64_t offset, uint64_t bytes);

#endif
