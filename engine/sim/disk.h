/*
 * The simulated disk. Every file, and the directory, exists twice: as the page cache shows it, and
 * as the disk holds it. Between the two stands a list of changes that no sync has yet covered.
 *
 * It promises only what POSIX does. A power cut keeps any subset of those changes, sector by
 * sector; a file's size is a change apart from its bytes, and its name apart from both.
 */
#ifndef HAIL_SIM_DISK_H
#define HAIL_SIM_DISK_H

#include "engine/sim/sim.h"
#include "engine/sim/sparse.h"

struct change {
    uint64_t offset; /* whole sectors, as the cache held them after the write */
    size_t size;     /* 0 for a change of the file's size alone */
    uint8_t *bytes;
    uint64_t file_size_bytes; /* afterwards */
    size_t event;
};

struct inode {
    uint64_t number;
    int open_count;
    struct sparse cached;
    struct sparse durable;
    bool cache_is_stale; /* it shows writes that a failed sync has lost */
    LIST(struct change) unsynced;
};

struct name {
    char path[SIM_PATH_BYTES];
    struct inode *inode;
};

typedef LIST(struct name) name_list;

/* A creation has no `from`, and a removal no `to`. */
struct renaming {
    char from[SIM_PATH_BYTES];
    char to[SIM_PATH_BYTES];
    struct inode *inode;
    size_t event;
};

struct disk {
    struct dice dice;
    bool never_tears;
    uint64_t inodes_made;
    LIST(struct inode *) inodes;
    name_list cached_names;
    name_list durable_names;
    LIST(struct renaming) unsynced_names;
    LIST(struct sim_event) log; /* a change's `event` is its index here, if it is in range */
};

void disk_free(struct disk *disk);

/* NULL if there is no such file. */
struct inode *disk_find(const struct disk *disk, const char *path);
struct inode *disk_create(struct disk *disk, const char *path, size_t event);
/* An empty `to` removes the file. */
void disk_rename(struct disk *disk, const char *from, const char *to, size_t event);
void disk_sync_directory(struct disk *disk, const char *directory);

void disk_write(struct disk *disk, struct inode *inode, hail_bytes data, uint64_t offset,
                size_t event);
void disk_resize(struct inode *inode, uint64_t size_bytes, size_t event);

/* O_DSYNC: makes the file's latest write durable, and no other. */
void disk_sync_last_write(struct disk *disk, struct inode *inode);
void disk_sync(struct disk *disk, struct inode *inode);

/* As in Linux, what could not be written counts as clean, so a second sync does not save it. */
void disk_fail_sync(struct disk *disk, struct inode *inode, bool may_evict_at_once);
void disk_evict_some_lost_pages(struct disk *disk);

void disk_cut_power(struct disk *disk);

/* `to` is empty. */
void disk_copy_after_cut(struct disk *to, const struct disk *from, enum sim_luck luck);

#endif
