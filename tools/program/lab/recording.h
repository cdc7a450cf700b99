/* A recording: all that the writer (cut/writer.h) sent to the disks of one subject (subject.h), and
 * when its commits were acknowledged. One recording yields any number of power cuts. The kernel and
 * the writer never do quite the same twice, so a cut repeats only from the same recording.
 *
 * All of this is for a process inside the enclosure (enclosure.h). */
#ifndef TOOLS_LAB_RECORDING_H
#define TOOLS_LAB_RECORDING_H

#include "tools/program/cut/timeline.h"
#include "tools/program/lab/image.h"
#include "workloads/store.h"

/* All zeroes is an empty one. Free it after a failure too. */
struct recording {
    json_t *subject;
    struct record *record;
    struct timeline *timeline;

    /* The subject, ready for use. */
    struct store_config config;
    enum write_cache cache;
    uint64_t seed;
    struct image_site site;
    struct image images[2]; /* the database's, and the journal's */
    size_t image_count;
};

/* The record is a file without a name in `directory`. */
bool recording_make(struct recording *recording, json_t *subject, const char *directory,
                    struct failure *why);

/* Creates `directory`, with recording.json and the record in it. */
bool recording_save(const struct recording *recording, const json_t *failures,
                    const char *directory, struct failure *why);

/* `*failures` gets the list that was saved with it. It needs no enclosure. */
bool recording_load(struct recording *recording, const char *directory, json_t **failures,
                    struct failure *why);

void recording_free(struct recording *recording);

/* Points the configuration at the images' mount points. */
void recording_locate_store(struct recording *recording);

/* Removes the images, and keeps the first failure: `fine` says whether `why` is still empty. */
bool recording_remove_images(struct recording *recording, bool fine, struct failure *why);

#endif
