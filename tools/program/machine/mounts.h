/* This process's table of mounts. */
#ifndef TOOLS_MACHINE_MOUNTS_H
#define TOOLS_MACHINE_MOUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mount {
    uint64_t id;
    const char *root; /* the directory of the filesystem that is mounted: not "/" in a bind mount */
    const char *point;
    const char *options;
    const char *type;
    const char *source;
    const char *superblock_options;
};

struct mounts {
    struct mount *items;
    size_t count;
    char *text; /* what the items point into */
};

/* Empty if /proc is not mounted. */
struct mounts mounts_read(void);
void mounts_free(struct mounts *mounts);

/* The mount that an open file belongs to, as the kernel tells it. Comparing paths would be misled
 * by a mount that hides another. NULL if it is not in the table, as in a chroot. */
const struct mount *mounts_find(const struct mounts *mounts, int descriptor);

/* Whether a comma-separated list holds `name`, alone or as "name=value". */
bool options_include(const char *options, const char *name);

#endif
