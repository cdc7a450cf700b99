#include "engine/sim/disk.h"

#include <stdio.h>

static void note_fate(struct disk *disk, size_t event, enum sim_fate fate, size_t sectors_kept)
{
    if (event >= disk->log.count)
        return;
    disk->log.items[event].fate = fate;
    disk->log.items[event].sectors_kept = (uint32_t)sectors_kept;
}

/* ---- Names ---- */

static void apply_renaming(name_list *names, const struct renaming *renaming)
{
    for (size_t i = names->count; i-- > 0;) {
        const struct name *name = &names->items[i];
        if (strcmp(name->path, renaming->to) == 0 ||
            (strcmp(name->path, renaming->from) == 0 && name->inode == renaming->inode))
            LIST_REMOVE(names, i);
    }
    struct name name = {.inode = renaming->inode};
    memcpy(name.path, renaming->to, sizeof name.path);
    if (name.path[0] != '\0')
        LIST_ADD(names, name);
}

static void change_name(struct disk *disk, struct inode *inode, const char *from, const char *to,
                        size_t event)
{
    struct renaming renaming = {.inode = inode, .event = event};
    snprintf(renaming.from, sizeof renaming.from, "%s", from);
    snprintf(renaming.to, sizeof renaming.to, "%s", to);
    apply_renaming(&disk->cached_names, &renaming);
    LIST_ADD(&disk->unsynced_names, renaming);
}

struct inode *disk_find(const struct disk *disk, const char *path)
{
    for (size_t i = 0; i < disk->cached_names.count; i++) {
        if (strcmp(disk->cached_names.items[i].path, path) == 0)
            return disk->cached_names.items[i].inode;
    }
    return NULL;
}

struct inode *disk_create(struct disk *disk, const char *path, size_t event)
{
    struct inode *inode = must_have(calloc(1, sizeof *inode));
    inode->number = ++disk->inodes_made;
    LIST_ADD(&disk->inodes, inode);
    change_name(disk, inode, "", path, event);
    return inode;
}

void disk_rename(struct disk *disk, const char *from, const char *to, size_t event)
{
    change_name(disk, disk_find(disk, from), from, to, event);
}

static void forget_changes(struct inode *inode)
{
    while (inode->unsynced.count > 0)
        free(inode->unsynced.items[--inode->unsynced.count].bytes);
}

static void inode_free(struct inode *inode)
{
    forget_changes(inode);
    free(inode->unsynced.items);
    sparse_free(&inode->cached);
    sparse_free(&inode->durable);
    free(inode);
}

static bool is_reachable(const struct disk *disk, const struct inode *inode)
{
    bool reachable = inode->open_count > 0;
    for (size_t i = 0; i < disk->durable_names.count; i++)
        reachable |= disk->durable_names.items[i].inode == inode;
    for (size_t i = 0; i < disk->unsynced_names.count; i++)
        reachable |= disk->unsynced_names.items[i].inode == inode;
    return reachable;
}

static void free_unreachable_inodes(struct disk *disk)
{
    for (size_t i = disk->inodes.count; i-- > 0;) {
        if (!is_reachable(disk, disk->inodes.items[i])) {
            inode_free(disk->inodes.items[i]);
            LIST_REMOVE(&disk->inodes, i);
        }
    }
}

void disk_sync_directory(struct disk *disk, const char *directory)
{
    size_t left = 0;
    for (size_t i = 0; i < disk->unsynced_names.count; i++) {
        const struct renaming *renaming = &disk->unsynced_names.items[i];
        const char *path = renaming->to[0] != '\0' ? renaming->to : renaming->from;
        if (strncmp(path, directory, strlen(directory)) == 0) {
            apply_renaming(&disk->durable_names, renaming);
            note_fate(disk, renaming->event, SIM_DONE, 0);
        } else {
            disk->unsynced_names.items[left++] = *renaming;
        }
    }
    disk->unsynced_names.count = left;
    free_unreachable_inodes(disk);
}

/* ---- Writing and syncing ---- */

void disk_write(struct disk *disk, struct inode *inode, hail_bytes data, uint64_t offset,
                size_t event)
{
    uint64_t end = offset + data.size;
    sparse_write(&inode->cached, data.data, data.size, offset);
    if (end > inode->cached.size_bytes)
        sparse_resize(&inode->cached, end);

    struct change change = {.offset = offset - offset % SIM_SECTOR_BYTES,
                            .file_size_bytes = inode->cached.size_bytes,
                            .event = event};
    change.size = round_up(end, SIM_SECTOR_BYTES) - change.offset;
    change.bytes = must_have(malloc(change.size));
    sparse_read(&inode->cached, change.bytes, change.size, change.offset);
    LIST_ADD(&inode->unsynced, change);
    if (event < disk->log.count)
        disk->log.items[event].sectors = (uint32_t)(change.size / SIM_SECTOR_BYTES);
}

void disk_resize(struct inode *inode, uint64_t size_bytes, size_t event)
{
    sparse_resize(&inode->cached, size_bytes);
    struct change change = {.file_size_bytes = size_bytes, .event = event};
    LIST_ADD(&inode->unsynced, change);
}

void disk_sync_last_write(struct disk *disk, struct inode *inode)
{
    struct change last = inode->unsynced.items[--inode->unsynced.count];
    uint64_t end = min_u64(last.offset + last.size, last.file_size_bytes);
    sparse_write(&inode->durable, last.bytes, last.size, last.offset);
    sparse_resize(&inode->durable, max_u64(end, inode->durable.size_bytes));

    /* No earlier change can undo it any more. */
    for (size_t i = 0; i < inode->unsynced.count; i++) {
        struct change *earlier = &inode->unsynced.items[i];
        uint64_t from = max_u64(earlier->offset, last.offset);
        uint64_t to = min_u64(earlier->offset + earlier->size, last.offset + last.size);
        if (from < to)
            memcpy(earlier->bytes + (from - earlier->offset), last.bytes + (from - last.offset),
                   to - from);
        earlier->file_size_bytes = max_u64(earlier->file_size_bytes, end);
    }
    note_fate(disk, last.event, SIM_DONE, last.size / SIM_SECTOR_BYTES);
    free(last.bytes);
}

void disk_sync(struct disk *disk, struct inode *inode)
{
    for (size_t i = 0; i < inode->unsynced.count; i++) {
        const struct change *change = &inode->unsynced.items[i];
        if (change->size == 0)
            sparse_resize(&inode->durable, change->file_size_bytes);
        sparse_write(&inode->durable, change->bytes, change->size, change->offset);
        note_fate(disk, change->event, SIM_DONE, change->size / SIM_SECTOR_BYTES);
    }
    sparse_resize(&inode->durable, inode->cached.size_bytes);
    forget_changes(inode);
}

/* ---- Losing what was not synced ---- */

/* The chances of one change, in percent. The rest of the time it is dropped. */
struct odds {
    int kept;
    int torn;
};

/* Mild cuts find as many faults as wild ones, since damage can hide other damage. */
static struct odds draw_odds(struct disk *disk)
{
    static const struct odds choices[] = {{0, 0},   {100, 0}, {50, 0}, {40, 30},
                                          {20, 70}, {85, 10}, {10, 10}};
    return choices[dice_below(&disk->dice, sizeof choices / sizeof choices[0])];
}

static void keep_some_sectors(struct disk *disk, struct inode *inode, const struct change *change,
                              struct odds odds)
{
    int luck = (int)dice_below(&disk->dice, 100);
    bool whole = luck < odds.kept;
    bool torn = !whole && !disk->never_tears && luck < odds.kept + odds.torn;
    bool in_order = dice_percent(&disk->dice, 50);
    size_t sectors = change->size / SIM_SECTOR_BYTES;
    size_t reached = 1 + dice_below(&disk->dice, sectors - 1);
    size_t kept = 0;

    for (size_t i = 0; i < sectors; i++) {
        uint64_t offset = change->offset + i * SIM_SECTOR_BYTES;
        if (whole || (torn && (in_order ? i < reached : dice_percent(&disk->dice, 60)))) {
            sparse_write(&inode->durable, change->bytes + i * SIM_SECTOR_BYTES, SIM_SECTOR_BYTES,
                         offset);
            kept++;
        } else if (torn && offset >= inode->durable.size_bytes) {
            /* The file grew over a sector that still holds what its last owner left. */
            uint8_t leftovers[SIM_SECTOR_BYTES];
            dice_fill(&disk->dice, leftovers, sizeof leftovers);
            sparse_write(&inode->durable, leftovers, sizeof leftovers, offset);
        }
    }
    note_fate(disk, change->event,
              kept == sectors ? SIM_KEPT
              : kept == 0     ? SIM_DROPPED
                              : SIM_TORN,
              kept);
}

/* The size on disk is the one after the first `sizes_kept` changes. */
static void keep_some_changes(struct disk *disk, struct inode *inode, size_t sizes_kept)
{
    struct odds odds = draw_odds(disk);
    uint64_t size_bytes = inode->durable.size_bytes;
    for (size_t i = 0; i < inode->unsynced.count; i++) {
        const struct change *change = &inode->unsynced.items[i];
        if (i < sizes_kept)
            size_bytes = change->file_size_bytes;
        if (change->size > 0) {
            keep_some_sectors(disk, inode, change, odds);
            continue;
        }
        if (i < sizes_kept)
            sparse_resize(&inode->durable, size_bytes);
        note_fate(disk, change->event, i < sizes_kept ? SIM_KEPT : SIM_DROPPED, 0);
    }
    sparse_resize(&inode->durable, size_bytes);
    forget_changes(inode);
}

void disk_fail_sync(struct disk *disk, struct inode *inode, bool may_evict_at_once)
{
    keep_some_changes(disk, inode, inode->unsynced.count);
    /* Some filesystems go on showing the lost bytes, until the pages are evicted. */
    inode->cache_is_stale = !may_evict_at_once || dice_percent(&disk->dice, 50);
    if (!inode->cache_is_stale)
        sparse_assign(&inode->cached, &inode->durable);
}

void disk_evict_some_lost_pages(struct disk *disk)
{
    for (size_t i = 0; i < disk->inodes.count; i++) {
        struct inode *inode = disk->inodes.items[i];
        if (!inode->cache_is_stale || dice_percent(&disk->dice, 50))
            continue;
        disk_sync(disk, inode); /* a page is written back before it is evicted */
        sparse_assign(&inode->cached, &inode->durable);
        inode->cache_is_stale = false;
    }
}

static void keep_some_names(struct disk *disk)
{
    int kept_percent = draw_odds(disk).kept;
    for (size_t i = 0; i < disk->unsynced_names.count; i++) {
        const struct renaming *renaming = &disk->unsynced_names.items[i];
        bool kept = dice_percent(&disk->dice, kept_percent);
        if (kept)
            apply_renaming(&disk->durable_names, renaming);
        note_fate(disk, renaming->event, kept ? SIM_KEPT : SIM_DROPPED, 0);
    }
    disk->unsynced_names.count = 0;
    disk->cached_names.count = 0;
    for (size_t i = 0; i < disk->durable_names.count; i++)
        LIST_ADD(&disk->cached_names, disk->durable_names.items[i]);
}

void disk_cut_power(struct disk *disk)
{
    for (size_t i = 0; i < disk->inodes.count; i++) {
        struct inode *inode = disk->inodes.items[i];
        size_t changes = inode->unsynced.count;
        if (changes == 0 && !inode->cache_is_stale)
            continue;
        bool size_is_current = dice_percent(&disk->dice, 50);
        keep_some_changes(disk, inode,
                          size_is_current ? changes : dice_below(&disk->dice, changes + 1));
        sparse_assign(&inode->cached, &inode->durable);
        inode->cache_is_stale = false;
    }
    keep_some_names(disk);
    free_unreachable_inodes(disk);
}

static void copy_after_cut(struct sparse *to, const struct inode *from, enum sim_luck luck)
{
    sparse_assign(to, luck == SIM_ALL_KEPT ? &from->cached : &from->durable);
    for (size_t i = 0; luck == SIM_ALL_TORN && i < from->unsynced.count; i++) {
        const struct change *change = &from->unsynced.items[i];
        sparse_write(to, change->bytes, round_down(change->size / 2, SIM_SECTOR_BYTES),
                     change->offset);
        sparse_resize(to, change->file_size_bytes);
    }
}

void disk_copy_after_cut(struct disk *to, const struct disk *from, enum sim_luck luck)
{
    const name_list *names = luck == SIM_ALL_LOST ? &from->durable_names : &from->cached_names;
    for (size_t i = 0; i < names->count; i++) {
        struct inode *inode = disk_create(to, names->items[i].path, SIZE_MAX);
        copy_after_cut(&inode->durable, names->items[i].inode, luck);
        sparse_assign(&inode->cached, &inode->durable);
    }
    disk_sync_directory(to, "/");
}

void disk_free(struct disk *disk)
{
    for (size_t i = 0; i < disk->inodes.count; i++)
        inode_free(disk->inodes.items[i]);
    free(disk->inodes.items);
    free(disk->cached_names.items);
    free(disk->durable_names.items);
    free(disk->unsynced_names.items);
    free(disk->log.items);
}
