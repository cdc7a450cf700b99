/* One entry of --mkfs: which filesystem to make, and how.
 *
 *     TYPE[:OPTION+OPTION...][@THROTTLE][@disk=MODEL]      ext4:-b 1024+noatime@magnetic
 *
 * An option that starts with '-' is for mkfs; the others are for mount. */
#ifndef TOOLS_LAB_RECIPE_H
#define TOOLS_LAB_RECIPE_H

#include "tools/program/disk/model.h"
#include "tools/program/lab/throttle.h"
#include "workloads/support/text.h"

struct recipe {
    char *label; /* the entry, tidied */
    const char *type;
    GStrv mkfs_options;
    GStrv mount_options;
    struct throttle throttle;
    struct disk_model disk;
    bool names_disk; /* so --disk does not apply */
};

/* `throttle` is for an entry without one of its own. Free the recipe after a failure too. */
bool recipe_parse(const char *entry, const struct throttle *throttle, struct recipe *recipe,
                  struct failure *why);
void recipe_free(struct recipe *recipe);

/* The mkfs command, all but its device. */
GStrv recipe_mkfs_command(const struct recipe *recipe);

/* If not, says which package has it. */
bool recipe_has_mkfs(const struct recipe *recipe, struct failure *why);

#endif
