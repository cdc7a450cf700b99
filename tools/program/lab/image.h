/* One filesystem of the lab, from an empty file to a mounted, aged and throttled directory. */
#ifndef TOOLS_LAB_IMAGE_H
#define TOOLS_LAB_IMAGE_H

#include "tools/program/disk/crash.h"
#include "tools/program/disk/server.h"
#include "tools/program/lab/loop.h"
#include "tools/program/lab/recipe.h"

/* What the images of one lab have in common. */
struct image_site {
    const char *directory;         /* on the disk that holds them */
    const char *private_directory; /* where they are mounted */
    uint32_t sector_bytes;
    double prefill_percent;
    struct throttler throttler;
};

struct image {
    struct recipe recipe;
    uint64_t bytes;
    uint64_t needed_bytes; /* by the largest case, and what ageing leaves */
    bool for_journal;
    /* Optional. The image is then on a disk that writes to this record, as its disk number
     * `for_journal`, from mkfs on. Such an image takes no space of its own and is never slowed. */
    struct record *record;

    struct disk_server server;
    struct loop loop;
    char *mount_point;
    bool mounted;
};

/* Whether the tools can make it, and the kernel mount and throttle it. If not, `why` says what is
 * missing. */
bool image_is_possible(const struct image *image, struct failure *why);

/* Remove the image after a failure too. */
bool image_create(struct image *image, struct image_site *site, struct failure *why);
bool image_remove(struct image *image, const struct image_site *site, struct failure *why);

/* Brings back a recorded image that has been removed, as the crash left it: attached to
 * `loop.path`, for fsck, and not yet mounted. What is written to it goes when it is removed, and
 * then it can be brought back again. `damage` is optional. Remove it after a failure too. */
bool image_revive(struct image *image, const struct image_site *site, const struct crash *crash,
                  struct crash_damage *damage, struct failure *why);

/* With the recipe's options, and always at the same path. */
bool image_mount(struct image *image, struct failure *why);

#endif
