/* Describes a filesystem by asking the kernel about an open directory, and by trying things on a
 * file in it. */
#include "tools/program/machine/filesystem.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* A multiple of every sector, block and page size in use. */
#define PROBE_BYTES ((size_t)64 * 1024)
#define PROBE_SYNCS 3

/* The kernel says which mount an open file belongs to. Comparing paths would be misled by a mount
 * that hides another. In a chroot it may not be in the table. */
static void describe_mount(int directory, struct filesystem *filesystem)
{
    g_strlcpy(filesystem->type, "unknown", sizeof filesystem->type);
    g_autofree char *name = g_strdup_printf("%d", directory);
    uint64_t id;
    if (!kernel_field_number("/proc/self/fdinfo", name, "mnt_id", &id))
        return;
    g_autoptr(GPtrArray) mounts = kernel_mounts();
    for (size_t i = 0; i < mounts->len; i++) {
        struct libmnt_fs *mount = mounts->pdata[i];
        if ((uint64_t)mnt_fs_get_id(mount) != id)
            continue;
        const char *source = mnt_fs_get_source(mount);
        g_strlcpy(filesystem->type, mnt_fs_get_fstype(mount), sizeof filesystem->type);
        g_strlcpy(filesystem->mount_point, mnt_fs_get_target(mount), PATH_MAX);
        g_strlcpy(filesystem->source, source ? source : "", sizeof filesystem->source);
        g_strlcpy(filesystem->mount_options, mnt_fs_get_options(mount),
                  sizeof filesystem->mount_options);
    }
}

bool filesystem_type_is_memory(const char *type)
{
    return strcmp(type, "tmpfs") == 0 || strcmp(type, "ramfs") == 0;
}

bool filesystem_writes_back_by_cgroup(const char *type, const char *options)
{
    static const char *const types[] = {"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", NULL};
    return g_strv_contains(types, type) && !strstr(options, "data=journal");
}

/* Their data passes through a server, a daemon or a host, or has a cache of its own. */
static bool type_has_outside_cache(const char *type)
{
    static const char *const types[] = {"zfs",      "nfs",    "nfs4", "cifs",   "smb3",
                                        "ceph",     "9p",     "gpfs", "lustre", "hostfs",
                                        "virtiofs", "vboxsf", NULL};
    return g_strv_contains(types, type) || g_str_has_prefix(type, "fuse");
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
    g_autofree char *path = g_build_filename(directory, ".collatzbench-probe-XXXXXX", NULL);
    file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

enum landing {
    NOT_WRITTEN,
    IN_PAGE_CACHE,
    ELSEWHERE,
};

/* Writes to a new file, and looks where the data went. */
static enum landing try_write(const char *directory, int flags)
{
    g_autofree void *block = aligned_alloc(PROBE_BYTES, PROBE_BYTES);
    int file = block ? filesystem_open_nameless(directory) : -1;
    if (file < 0)
        return NOT_WRITTEN;
    memset(block, 1, PROBE_BYTES);
    enum landing landing = NOT_WRITTEN;
    if (fcntl(file, F_SETFL, flags) == 0 && write(file, block, PROBE_BYTES) == (ssize_t)PROBE_BYTES)
        landing = descriptor_cached_bytes(file) > 0 ? IN_PAGE_CACHE : ELSEWHERE;
    close(file);
    return landing;
}

/* It accepts O_DIRECT, and caches as ever. */
static bool is_zfs_without_direct_io(const char *type)
{
    g_autofree char *version = kernel_text("/sys/module/zfs", "version");
    return strcmp(type, "zfs") == 0 && version && strverscmp(version, "2.3") < 0;
}

static bool write_and_sync(int file)
{
    for (int i = 0; i < PROBE_SYNCS; i++)
        if (write(file, "probe", 5) != 5 || fdatasync(file) != 0)
            return false;
    return true;
}

/* Other programs' flushes count too, so this can miss a filesystem that sends none, but cannot
 * accuse one that does. btrfs and bcachefs need not sync a file that has no name. */
static bool skips_flushes(const struct filesystem *filesystem, int file)
{
    struct device_set devices = device_set_new();
    bool skips = false;
    if (strcmp(filesystem->type, "btrfs") != 0 && strcmp(filesystem->type, "bcachefs") != 0 &&
        device_set_add(&devices, filesystem->device) && device_set_caches_writes(&devices)) {
        double before = device_set_counters(&devices).flushes;
        skips = write_and_sync(file) && device_set_counters(&devices).flushes == before;
    }
    device_set_clear(&devices);
    return skips;
}

/* tmpfs, and ext4 with data=journal, accept O_DIRECT and then buffer the write all the same. That a
 * direct write stays out of the page cache proves something only if an ordinary one does not. */
static void probe(struct filesystem *filesystem)
{
    filesystem->direct_io = try_write(filesystem->path, O_DIRECT) == ELSEWHERE &&
                            !is_zfs_without_direct_io(filesystem->type);
    filesystem->hides_cache = try_write(filesystem->path, 0) == ELSEWHERE;
    filesystem->outside_cache = type_has_outside_cache(filesystem->type) ||
                                (filesystem->hides_cache && filesystem->device == 0);
    int file = filesystem_open_nameless(filesystem->path);
    if (file < 0)
        return;
    filesystem->preallocates = fallocate(file, 0, 0, PROBE_BYTES) == 0;
    filesystem->skips_flushes = skips_flushes(filesystem, file);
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
    return g_strdup_printf("%u:%u", major(device), minor(device));
}

void filesystem_annotate(dev_t device, json_t *facts)
{
    if (!annotations)
        annotations = json_object();
    g_autofree char *key = annotation_key(device);
    json_object_set_new(annotations, key, facts);
}

void filesystem_forget_annotations(void)
{
    json_decref(annotations);
    annotations = NULL;
}

/* A server's disk is out of sight, and ZFS, bcachefs and f2fs keep the setting elsewhere. */
static bool tells_compression(const struct filesystem *filesystem)
{
    return !filesystem->outside_cache && strcmp(filesystem->type, "bcachefs") != 0 &&
           !options_include(filesystem->mount_options, "compress_algorithm");
}

/* Most kernels have ext4's driver mount ext2 as well. */
static void add_ext_driver(const struct filesystem *filesystem, const char *device, json_t *object)
{
    if (strcmp(filesystem->type, "ext2") == 0)
        json_set_text(object, "driver", kernel_has("/sys/fs/ext4", device) ? "ext4" : "ext2");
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
    if (!filesystem->direct_io || !filesystem->hides_cache)
        json_set_bool(object, "direct_io", filesystem->direct_io);
    if (filesystem->outside_cache)
        json_set_bool(object, "outside_cache", true);
    if (filesystem->skips_flushes)
        json_set_bool(object, "skips_flushes", true);
    json_set_bool(object, "preallocates", filesystem->preallocates);
    if (!filesystem->outside_cache || filesystem->copy_on_write)
        json_set_bool(object, "copy_on_write", filesystem->copy_on_write);
    if (tells_compression(filesystem))
        json_set_bool(object, "compressed", filesystem->compressed);

    json_t *device = block_device_to_json(filesystem->device);
    if (device) {
        add_ext_driver(filesystem, json_get_text(device, "name"), object);
        json_object_set_new(object, "block_device", device);
        json_object_set_new(object, "disks", block_device_disks_to_json(filesystem->device));
    }
    g_autofree char *key = annotation_key(filesystem->device);
    json_t *facts = json_deep_copy(json_object_get(annotations, key));
    if (facts)
        json_object_update_new(object, facts);
    return object;
}
