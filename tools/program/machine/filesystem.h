/* The filesystem that a directory really lives on, whatever symlinks and bind mounts lead there. */
#ifndef TOOLS_MACHINE_FILESYSTEM_H
#define TOOLS_MACHINE_FILESYSTEM_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct filesystem {
    char path[PATH_MAX]; /* the directory, absolute and with symlinks resolved */
    char mount_point[PATH_MAX];
    char type[64];            /* "ext4" */
    char source[256];         /* "/dev/sdb1" */
    char mount_options[1024]; /* the mount's and the superblock's, as they are in effect */
    dev_t device;             /* the block device; 0 if there is none, as for tmpfs or NFS */
    uint64_t block_bytes;
    uint64_t total_bytes;
    uint64_t free_bytes; /* what this user may still write */
    bool read_only;
    bool direct_io;     /* a direct write works, and is not known to be silently buffered */
    bool hides_cache;   /* no write shows in the page cache, so `direct_io` is unproven */
    bool outside_cache; /* neither a cap nor eviction reaches all of its caches */
    bool preallocates;  /* fallocate works */
    bool skips_flushes; /* trial syncs sent no flush to its disks' write-back caches */
    bool copy_on_write; /* for new files in this directory */
    bool compressed;    /* likewise */
};

/* Fails if `directory` is missing or is no directory. Probes with a nameless temporary file. */
bool filesystem_describe(const char *directory, struct filesystem *filesystem, struct failure *why);

/* tmpfs and ramfs. */
bool filesystem_type_is_memory(const char *type);

/* Whether cgroup v2 can charge the filesystem's writeback to the group that dirtied the pages.
 * If not, a group's throttle and its limit on dirty pages both miss it. */
bool filesystem_writes_back_by_cgroup(const char *type, const char *options);

/* Opens a new file that has no name, and so cannot be left behind. -1 and errno on failure. */
int filesystem_open_nameless(const char *directory);

/* A run's "fs" object: path, type, mount_options, device, the other fields above, its
 * "block_device" and the "disks" beneath that. What is not known is left out. */
json_t *filesystem_to_json(const struct filesystem *filesystem);

/* Adds `facts`, which it takes, to the "fs" object of whatever is mounted from `device`. This is
 * how the lab tells results what only it knows: the mkfs command, say, or a throttle. */
void filesystem_annotate(dev_t device, json_t *facts);
void filesystem_forget_annotations(void);

#endif
