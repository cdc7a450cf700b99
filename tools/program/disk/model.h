/* The parameters of a magnetic disk, as --disk gives them. */
#ifndef TOOLS_DISK_MODEL_H
#define TOOLS_DISK_MODEL_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdint.h>

/* All zeroes is no model. */
struct disk_model {
    uint64_t rpm;
    double track_seek_s; /* to the next track */
    double full_seek_s;  /* across the span */
    uint64_t bytes_per_s;
    uint64_t cache_bytes; /* for writes; with 0, each waits for the platter */
    uint64_t queue;       /* among how many requests the drive chooses */
    uint64_t span_bytes;  /* from the first track to the last; 0 is the size of the image */
};

/* "none", "magnetic", or "magnetic+rpm=15000+cache=0". */
bool disk_model_parse(const char *text, struct disk_model *model, struct failure *why);

static inline bool disk_is_modelled(const struct disk_model *model)
{
    return model->rpm > 0;
}

/* Between two places taken at random from the span. */
double disk_model_mean_seek_s(const struct disk_model *model);

/* A run's "fs.emulated.disk". */
json_t *disk_model_to_json(const struct disk_model *model);

#endif
