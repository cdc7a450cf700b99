/* Which images a lab needs and how large, worked out before anything is touched. */
#ifndef TOOLS_LAB_LAYOUT_H
#define TOOLS_LAB_LAYOUT_H

#include "tools/program/lab/image.h"
#include "tools/program/lab/lab.h"
#include "tools/program/run/run.h"

struct layout {
    struct image_site site;
    struct image *images;
    size_t count;
    bool journal_beside; /* as well as on the images for the journal */
};

/* Free the layout after a failure too. */
bool layout_parse(const struct lab_options *options, struct layout *layout, struct failure *why);
void layout_free(struct layout *layout);

/* Sizes the images that --image-size has not. */
void layout_fit(struct layout *layout, const struct run_needs *needs);

void layout_drop(struct layout *layout, size_t index);

/* Whether the directory for the images can take them all. */
bool layout_check_site(const struct layout *layout, struct failure *why);

#endif
