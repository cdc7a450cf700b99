/* The bytes lie on tracks of equal length. Each track starts a little further round than the one
 * before, by as much as the platter turns while the head steps across. So a long transfer never
 * waits for a revolution, and averages the model's rate. */
#include "tools/program/disk/platter.h"

#include <math.h>

/* Rounding must not turn a sector that is just arriving into one that has just passed. */
#define GRACE_S 1e-7

struct platter platter_new(const struct disk_model *model)
{
    double revolution_s = 60 / (double)model->rpm;
    double track_bytes = round((double)model->bytes_per_s * (revolution_s + model->track_seek_s));
    return (struct platter){
        .revolution_s = revolution_s,
        .track_seek_s = model->track_seek_s,
        .full_seek_s = model->full_seek_s,
        .track_bytes = track_bytes,
        .tracks = ceil((double)model->span_bytes / track_bytes),
    };
}

static double track_of(const struct platter *platter, uint64_t offset)
{
    return floor((double)offset / platter->track_bytes);
}

/* When a transfer that began with the first byte at time 0 would arrive at `offset`. The platter
 * brings that byte under the head again after every revolution. */
static double passing_s(const struct platter *platter, uint64_t offset)
{
    return (double)offset / platter->track_bytes * platter->revolution_s +
           track_of(platter, offset) * platter->track_seek_s;
}

/* The arm speeds up for half the way and brakes for the rest, hence the square root. */
static double seek_s(const struct platter *platter, uint64_t offset)
{
    double distance = fabs(track_of(platter, offset) - track_of(platter, platter->head));
    if (distance == 0)
        return 0;
    double share = fmin(1, (distance - 1) / fmax(1, platter->tracks - 2));
    return platter->track_seek_s + (platter->full_seek_s - platter->track_seek_s) * sqrt(share);
}

double platter_reach_s(const struct platter *platter, uint64_t offset, double now_s)
{
    double on_track_s = now_s + seek_s(platter, offset), passes_s = passing_s(platter, offset);
    double turns = ceil((on_track_s - GRACE_S - passes_s) / platter->revolution_s);
    return passes_s + turns * platter->revolution_s - now_s;
}

double platter_transfer_s(const struct platter *platter, uint64_t offset, uint64_t bytes)
{
    return passing_s(platter, offset + bytes) - passing_s(platter, offset);
}
