/* Describes a filesystem by asking the kernel about an open directory, and by trying things on a
 * file in it. */
#include "tools/program/machine/filesystem.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/kernel.h"
#include "tools/program/machine/mounts.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* A multiple of every sector, block and page size in use. */
#define PROBE_BYTES ((size_t)64 * 1024)

/* The mount's own options, then those of the superblock that add something. */
static void merge_options(const struct mount *mount, struct filesystem *filesystem)
{
    const char *shared = mount->superblock_options;
    if (text_starts_with(shared, "rw") || text_starts_with(shared, "ro"))
        shared += strcspn(shared, ",");
    snprintf(filesystem->mount_options, sizeof filesystem->mount_options, "%s%s", mount->options,
             shared);
}

static void describe_mount(int directory, struct filesystem *filesystem)
{
    struct mounts mounts = mounts_read();
    const struct mount *mount = mounts_find(&mounts, directory);
    snprintf(filesystem->type, sizeof filesystem->type, "%s", mount ? mount->type : "unknown");
    if (mount) {
        snprintf(filesystem->mount_point, sizeof filesystem->mount_point, "%s", mount->point);
        snprintf(filesystem->source, sizeof filesystem->source, "%s", mount->source);
        merge_options(mount, filesystem);
    }
    mounts_free(&mounts);
}

/* Files on btrfs carry an anonymous device number, so there the mount's source has to tell. */
static dev_t find_block_device(dev_t of_files, const char *source)
{
    struct stat status;
    if (major(of_files) != 0)
        return of_files;
    if (source[0] == '/' && stat(source, &status) == 0 && S_ISBLK(status.st_mode))
        return status.st_rdev;
    return 0;
}

/* New files inherit their directory's attributes (chattr), which override the mount's options. */
static void describe_data_handling(int directory, struct filesystem *filesystem)
{
    const char *type = filesystem->type, *options = filesystem->mount_options;
    int attributes = 0;
    if (ioctl(directory, FS_IOC_GETFLAGS, &attributes) != 0)
        attributes = 0;
    if (strcmp(type, "btrfs") != 0) {
        filesystem->copy_on_write = strcmp(type, "zfs") == 0 || strcmp(type, "bcachefs") == 0;
        return;
    }
    filesystem->copy_on_write =
        !(attributes & FS_NOCOW_FL) && !options_include(options, "nodatacow");
    bool asked = (attributes & FS_COMPR_FL) || options_include(options, "compress");
    filesystem->compressed =
        filesystem->copy_on_write &&
        (options_include(options, "compress-force") || (asked && !(attributes & FS_NOCOMP_FL)));
}

int filesystem_open_nameless(const char *directory)
{
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0)
        return file;
    char *path = path_join(directory, ".collatzbench-probe-XXXXXX");
    file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    free(path);
    return file;
}

static bool is_cached(int file)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        return false;
    unsigned char resident = 0;
    bool cached = mincore(page, 1, &resident) == 0 && (resident & 1);
    munmap(page, 1);
    return cached;
}

/* tmpfs, and ext4 with data=journal, accept O_DIRECT and then buffer the write all the same. */
static bool writes_directly(int file)
{
    void *block = aligned_alloc(PROBE_BYTES, PROBE_BYTES);
    if (!block)
        return false;
    memset(block, 1, PROBE_BYTES);
    bool direct = fcntl(file, F_SETFL, O_DIRECT) == 0 &&
                  pwrite(file, block, PROBE_BYTES, 0) == (ssize_t)PROBE_BYTES && !is_cached(file);
    free(block);
    return direct;
}

static void probe(struct filesystem *filesystem)
{
    int file = filesystem_open_nameless(filesystem->path);
    if (file < 0)
        return;
    filesystem->direct_io = writes_directly(file);
    filesystem->preallocates = fallocate(file, 0, 0, 2 * PROBE_BYTES) == 0;
    close(file);
}

bool filesystem_describe(const char *directory, struct filesystem *filesystem, struct failure *why)
{
    memset(filesystem, 0, sizeof *filesystem);
    int descriptor = realpath(directory, filesystem->path)
                         ? open(filesystem->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;
    if (descriptor < 0)
        return failed_errno(why, "cannot use the directory %s", directory);
    struct stat status;
    struct statvfs space;
    bool known = (fstat(descriptor, &status) == 0 && fstatvfs(descriptor, &space) == 0) ||
                 failed_errno(why, "cannot examine %s", directory);
    if (known) {
        filesystem->block_bytes = space.f_bsize;
        filesystem->total_bytes = (uint64_t)space.f_blocks * space.f_frsize;
        filesystem->free_bytes = (uint64_t)space.f_bavail * space.f_frsize;
        filesystem->read_only = (space.f_flag & ST_RDONLY) != 0;
        describe_mount(descriptor, filesystem);
        filesystem->device = find_block_device(status.st_dev, filesystem->source);
        describe_data_handling(descriptor, filesystem);
        probe(filesystem);
    }
    close(descriptor);
    return known;
}

/* Keyed by device number. */
static json_t *annotations;

static char *annotation_key(dev_t device)
{
    return text_format("%u:%u", major(device), minor(device));
}

void filesystem_annotate(dev_t device, json_t *facts)
{
    if (!annotations)
        annotations = json_object();
    char *key = annotation_key(device);
    json_object_set_new(annotations, key, facts);
    free(key);
}

void filesystem_forget_annotations(void)
{
    json_decref(annotations);
    annotations = NULL;
}

json_t *filesystem_to_json(const struct filesystem *filesystem)
{
    json_t *object = json_object();
    json_set_text(object, "path", filesystem->path);
    json_set_text(object, "type", filesystem->type);
    json_set_text(object, "mount_options", filesystem->mount_options);
    json_set_text(object, "device", filesystem->source);
    json_set_text(object, "mount_point", filesystem->mount_point);
    json_set_count(object, "block_bytes", filesystem->block_bytes);
    json_set_count(object, "total_bytes", filesystem->total_bytes);
    json_set_count(object, "free_bytes", filesystem->free_bytes);
    json_set_bool(object, "direct_io", filesystem->direct_io);
    json_set_bool(object, "preallocates", filesystem->preallocates);
    json_set_bool(object, "copy_on_write", filesystem->copy_on_write);
    json_set_bool(object, "compressed", filesystem->compressed);

    json_t *device = block_device_to_json(filesystem->device);
    if (device)
        json_object_set_new(object, "block_device", device);
    char *key = annotation_key(filesystem->device);
    json_t *facts = json_deep_copy(json_object_get(annotations, key));
    if (facts)
        json_object_update_new(object, facts);
    free(key);
    return object;
}
