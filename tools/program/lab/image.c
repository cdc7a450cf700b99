/* An image is a file without a name, held only by its loop device, which is held only by its
 * mount. So when the mount goes, however that happens, the kernel frees all three. On a disk of our
 * own, its server stands between the loop device and the file, and goes in the same way. */
#include "tools/program/lab/image.h"

#include "tools/program/disk/recorder.h"
#include "tools/program/lab/prefill.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"
#include "workloads/support/subprocess.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool is_listed(const char *directory, const char *name, const char *before, const char *type)
{
    g_autofree char *text = kernel_text(directory, name);
    g_autofree char *pattern = g_strdup_printf("%s%s\\b", before, type);
    return text && g_regex_match_simple(pattern, text, 0, 0);
}

/* Asking makes the kernel load the module if there is one. A dry run may lack the right to ask, and
 * then reads the lists of what is loaded and of what could be. */
static bool kernel_knows(const char *type)
{
    int context = (int)syscall(SYS_fsopen, type, 0);
    if (context >= 0)
        return close(context) == 0;
    struct utsname names;
    if (errno == ENODEV || uname(&names) != 0)
        return false;
    g_autofree char *modules = g_build_filename("/lib/modules", names.release, NULL);
    return is_listed("/proc", "filesystems", "\t", type) ||
           is_listed(modules, "modules.alias", "alias fs-", type);
}

bool image_is_possible(const struct image *image, struct failure *why)
{
    const struct recipe *recipe = &image->recipe;
    g_autofree char *options = g_strjoinv(",", recipe->mount_options);
    return (kernel_knows(recipe->type) ||
            failed(why, "this kernel cannot mount %s", recipe->type)) &&
           recipe_has_mkfs(recipe, why) &&
           (!throttle_limits(&recipe->throttle) || throttle_reaches(recipe->type, options, why));
}

static bool make_filesystem(const struct image *image, json_t *facts, struct failure *why)
{
    g_auto(GStrv) command = recipe_mkfs_command(&image->recipe);
    g_autofree char *line = g_strjoinv(" ", command);
    json_set_text(facts, "mkfs", line);
    strv_add(&command, image->loop.path);
    struct subprocess mkfs = {.arguments = (const char *const *)command,
                              .directory = image->mount_point};
    return subprocess_run(&mkfs, why);
}

/* After mkfs, whose discards would punch the space out again. Where the host filesystem cannot
 * reserve space, the image stays sparse. */
static bool reserve_space(int file, const struct image *image, struct failure *why)
{
    return fallocate(file, 0, 0, (off_t)image->bytes) == 0 || errno == EOPNOTSUPP ||
           failed_errno(why, "cannot reserve %s for its image", format_size(image->bytes).text);
}

/* Puts the loop device on a disk of our own. `model` is optional. */
static bool attach_served(struct image *image, const struct image_site *site, struct medium *medium,
                          const struct disk_model *model, uint32_t sector_bytes,
                          struct failure *why)
{
    int file = disk_server_start(&image->server, medium, model, why);
    if (file < 0)
        return false;
    bool done = loop_open(&image->loop, file, sector_bytes, site->private_directory, why);
    close(file);
    return done;
}

/* The disk starts as `crash` left it or, without one, as zeroes. */
static bool attach_recorder(struct image *image, const struct image_site *site,
                            struct record *record, const struct crash *crash,
                            struct crash_damage *damage, struct failure *why)
{
    struct medium *medium = recorder_create(record, image->for_journal, image->bytes, why);
    if (medium && crash)
        *damage = recorder_start_from(medium, crash);
    bool done = medium && attach_served(image, site, medium, NULL, site->sector_bytes, why);
    recorder_free(medium);
    return done;
}

static struct disk_model model_of(const struct image *image)
{
    struct disk_model model = image->recipe.disk;
    if (model.span_bytes == 0)
        model.span_bytes = image->bytes;
    return model;
}

/* The server uses direct I/O, as a loop device would, so its sectors cannot be smaller than those
 * under the image. A first write tells how small they may be. */
static bool attach_modelled(struct image *image, const struct image_site *site, int file,
                            struct failure *why)
{
    static _Alignas(DISK_BUFFER_ALIGNMENT) char zeroes[DISK_BUFFER_ALIGNMENT];
    uint32_t sector_bytes = site->sector_bytes ? site->sector_bytes : DISK_SECTOR_BYTES;
    errno =
        fcntl(file, F_SETFL, O_DIRECT) == 0 ? write_all_at(file, zeroes, 0, sector_bytes) : errno;
    if (errno == EINVAL && !site->sector_bytes)
        sector_bytes = sizeof zeroes;
    else if (errno != 0)
        return failed_errno(why, "cannot use direct I/O on its image%s",
                            site->sector_bytes ? " with this --sector-size" : "");
    struct medium medium = medium_of_file(file, image->bytes);
    struct disk_model model = model_of(image);
    if (!attach_served(image, site, &medium, &model, sector_bytes, why))
        return false;
    loop_call_rotational(&image->loop);
    return true;
}

static bool format(struct image *image, const struct image_site *site, json_t *facts,
                   struct failure *why)
{
    if (image->record)
        return attach_recorder(image, site, image->record, NULL, NULL, why) &&
               make_filesystem(image, facts, why);
    int file = filesystem_open_nameless(site->directory);
    if (file < 0)
        return failed_errno(why, "cannot create an image in %s", site->directory);
    bool done = ftruncate(file, (off_t)image->bytes) == 0 ||
                failed_errno(why, "cannot make an image of %s", format_size(image->bytes).text);
    if (done && disk_is_modelled(&image->recipe.disk))
        done = attach_modelled(image, site, file, why);
    else if (done)
        done = loop_open(&image->loop, file, site->sector_bytes, site->private_directory, why);
    done = done && make_filesystem(image, facts, why) && reserve_space(file, image, why);
    close(file);
    return done;
}

/* mount(8) knows which options are flags and which are for the filesystem. It is to call no helper
 * (-i): nilfs2's starts a daemon, which would outlive a killed lab and keep its mounts. */
bool image_mount(struct image *image, struct failure *why)
{
    g_autofree char *options = g_strjoinv(",", image->recipe.mount_options);
    struct subprocess command = {.arguments =
                                     ARGUMENTS("mount", "-n", "-i", "-t", image->recipe.type, "-o",
                                               *options ? options : "defaults", image->loop.path,
                                               image->mount_point),
                                 .directory = image->mount_point,
                                 .shielded = true};
    image->mounted = subprocess_run(&command, why);
    struct filesystem mounted;
    return image->mounted && filesystem_describe(image->mount_point, &mounted, why) &&
           (mounted.device == image->loop.device ||
            failed(why, "its options mounted something other than the image"));
}

static bool is_throttled(const struct image *image)
{
    return !image->record && throttle_limits(&image->recipe.throttle);
}

static bool apply_throttle(const struct image *image, struct image_site *site, json_t *annotation,
                           struct failure *why)
{
    json_t *emulated = throttle_apply(&site->throttler, &image->recipe.throttle, image->loop.device,
                                      image->mount_point, why);
    if (emulated)
        json_object_set_new(annotation, "emulated", emulated);
    return emulated != NULL;
}

/* Last of all, so that mkfs and ageing go at full speed. */
static void start_model(struct image *image, json_t *annotation)
{
    struct disk_model model = model_of(image);
    json_t *emulated = json_child_object(annotation, "emulated");
    json_object_set_new(emulated, "disk", disk_model_to_json(&model));
    json_set_text(emulated, "not_modelled",
                  "faster outer tracks, a cache of earlier reads, shingled tracks, and retries");
    disk_server_pace(&image->server, true);
}

static bool describe_host(const struct image_site *site, json_t *facts, struct failure *why)
{
    struct filesystem host;
    if (!filesystem_describe(site->directory, &host, why))
        return false;
    json_t *description = filesystem_to_json(&host);
    /* It changes with every image, and would make equal images look different. */
    json_object_del(description, "free_bytes");
    json_object_set_new(facts, "host", description);
    return true;
}

/* Messages show the path, so it should say which image it is. A slash, as in "xfs@20M/s", could
 * put one mount beneath another. */
static char *name_mount_point(const struct image *image, const struct image_site *site)
{
    g_autofree char *name =
        g_strdup_printf("%s%s", image->for_journal ? "journal-" : "", image->recipe.label);
    g_strdelimit(name, "/", '-');
    return g_build_filename(site->private_directory, name, NULL);
}

bool image_create(struct image *image, struct image_site *site, struct failure *why)
{
    json_t *annotation = json_object();
    json_t *facts = json_child_object(annotation, "lab");
    json_set_count(facts, "image_bytes", image->bytes);
    json_set_real(facts, "prefill_percent", site->prefill_percent);
    json_set_text(annotation, "label", image->recipe.label);
    image->mount_point = name_mount_point(image, site);
    bool done =
        directory_create(image->mount_point, why) && describe_host(site, facts, why) &&
        format(image, site, facts, why) && image_mount(image, why) &&
        (site->prefill_percent == 0 || prefill(image->mount_point, site->prefill_percent, why)) &&
        (!is_throttled(image) || apply_throttle(image, site, annotation, why));
    if (done && !image->record && disk_is_modelled(&image->recipe.disk))
        start_model(image, annotation);
    if (done)
        filesystem_annotate(image->loop.device, json_incref(annotation));
    json_decref(annotation);
    return done || failed_while(why, "cannot make %s", image->recipe.label);
}

bool image_revive(struct image *image, const struct image_site *site, const struct crash *crash,
                  struct crash_damage *damage, struct failure *why)
{
    struct crash_damage unwanted;
    image->mount_point = name_mount_point(image, site);
    struct record *later_writes = record_create(record_directory(crash->record), why);
    bool done = later_writes && directory_create(image->mount_point, why) &&
                attach_recorder(image, site, later_writes, crash, damage ? damage : &unwanted, why);
    record_free(later_writes);
    return done;
}

bool image_remove(struct image *image, const struct image_site *site, struct failure *why)
{
    disk_server_pace(&image->server, false);
    if (image->loop.device && is_throttled(image))
        throttle_lift(&site->throttler, image->loop.device);
    bool done = !image->mounted || umount2(image->mount_point, MNT_DETACH) == 0 ||
                failed_errno(why, "cannot unmount %s", image->mount_point);
    image->mounted = false;
    g_clear_pointer(&image->mount_point, g_free);
    bool detached = loop_close(&image->loop, why);
    disk_server_stop(&image->server, !detached);
    return detached && done;
}
