/* Loop devices of our own, through /dev/loop-control. */
#include "tools/program/lab/loop.h"

#include "tools/program/lab/throttle.h"
#include "tools/program/machine/guardian.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define CONTROL_PATH "/dev/loop-control"
#define CLAIM_PREFIX "loop"

enum {
    /* Others take the lowest free number, so these are out of their way. */
    FIRST_NUMBER = 1000,
    LAST_NUMBER = 1999,
    PATIENCE_S = 20,
    SMALL_SECTOR_BYTES = 512,
    LARGE_SECTOR_BYTES = 4096,
};

/* Returns an errno. */
static int control(unsigned long request, unsigned number)
{
    int descriptor = open(CONTROL_PATH, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = ioctl(descriptor, request, (unsigned long)number) < 0 ? errno : 0;
    close(descriptor);
    return error;
}

bool loop_is_possible(struct failure *why)
{
    return access(CONTROL_PATH, W_OK) == 0 || failed_errno(why, "the lab needs " CONTROL_PATH);
}

/* 0 if there is no such device. */
static dev_t device_of(unsigned number)
{
    g_autofree char *directory = g_strdup_printf("/sys/block/loop%u", number);
    uint64_t high, low;
    bool exists = kernel_field_number(directory, "uevent", "MAJOR", &high) &&
                  kernel_field_number(directory, "uevent", "MINOR", &low);
    return exists ? makedev((unsigned)high, (unsigned)low) : 0;
}

static char *claim_path(unsigned number)
{
    return g_strdup_printf(STATE_DIRECTORY "/" CLAIM_PREFIX "%u", number);
}

static int lock_claim(unsigned number, int open_flags)
{
    g_autofree char *path = claim_path(number);
    return lock_mark(path, O_RDWR | open_flags);
}

static void drop_claim(unsigned number)
{
    g_autofree char *path = claim_path(number);
    unlink(path);
}

/* The kernel refuses while the device is attached or open. */
static bool remove_device(const void *number)
{
    int error = control(LOOP_CTL_REMOVE, *(const unsigned *)number);
    return error == 0 || error == ENODEV;
}

/* The claim comes first, so that a kill at any moment leaves no device without one. */
static bool add_device(struct loop *loop, struct failure *why)
{
    for (unsigned number = FIRST_NUMBER; number <= LAST_NUMBER; number++) {
        int claim = device_of(number) ? -1 : lock_claim(number, O_CREAT | O_EXCL);
        if (claim < 0)
            continue;
        int error = control(LOOP_CTL_ADD, number);
        if (error == 0) {
            *loop = (struct loop){number, device_of(number), .descriptor = -1, .claim = claim};
            return true;
        }
        drop_claim(number);
        close(claim);
        errno = error;
        if (error != EEXIST)
            break;
    }
    return failed_errno(why, "cannot add a loop device through " CONTROL_PATH);
}

static bool open_node(struct loop *loop, const char *private_directory, struct failure *why)
{
    struct stat status;
    loop->path = g_strdup_printf("/dev/loop%u", loop->number);
    if (stat(loop->path, &status) != 0 || !S_ISBLK(status.st_mode) ||
        status.st_rdev != loop->device) {
        g_free(loop->path);
        loop->path = g_strdup_printf("%s/loop%u", private_directory, loop->number);
        if (mknod(loop->path, S_IFBLK | 0600, loop->device) != 0)
            return failed_errno(why, "cannot create %s", loop->path);
    }
    loop->descriptor = open(loop->path, O_RDWR | O_CLOEXEC);
    return loop->descriptor >= 0 || failed_errno(why, "cannot open %s", loop->path);
}

/* Direct I/O needs sectors as large as those under the image. */
static bool try_direct_io(const struct loop *loop, unsigned long sector_bytes)
{
    return ioctl(loop->descriptor, LOOP_SET_BLOCK_SIZE, sector_bytes) == 0 &&
           ioctl(loop->descriptor, LOOP_SET_DIRECT_IO, 1UL) == 0;
}

bool loop_open(struct loop *loop, int image, uint32_t sector_bytes, const char *private_directory,
               struct failure *why)
{
    if (!add_device(loop, why) || !open_node(loop, private_directory, why))
        return false;
    /* A later change stops the device for some 20 ms, so the likely settings are asked for now. */
    struct loop_config config = {.fd = (uint32_t)image,
                                 .block_size = sector_bytes ? sector_bytes : SMALL_SECTOR_BYTES,
                                 .info.lo_flags = LO_FLAGS_AUTOCLEAR | LO_FLAGS_DIRECT_IO};
    if (ioctl(loop->descriptor, LOOP_CONFIGURE, &config) != 0)
        return failed_errno(why, "cannot attach an image to %s%s", loop->path,
                            errno == EINVAL || errno == ENOTTY ? " (it needs Linux 5.8)" : "");
    bool direct = sector_bytes ? try_direct_io(loop, sector_bytes)
                               : try_direct_io(loop, SMALL_SECTOR_BYTES) ||
                                     try_direct_io(loop, LARGE_SECTOR_BYTES);
    return direct || failed_errno(why, "%s cannot use direct I/O on its image%s", loop->path,
                                  sector_bytes ? " with this --sector-size" : "");
}

/* Where /sys is read-only this fails, and the results record what the kernel believes. */
void loop_call_rotational(const struct loop *loop)
{
    struct failure ignored;
    g_autofree char *queue = g_strdup_printf("/sys/block/loop%u/queue", loop->number);
    kernel_set(queue, "rotational", "1", &ignored);
}

bool loop_close(struct loop *loop, struct failure *why)
{
    if (loop->number == 0)
        return true;
    if (loop->descriptor >= 0)
        close(loop->descriptor);
    bool removed = retry_for(PATIENCE_S, remove_device, &loop->number) ||
                   failed(why, "loop%u is still in use, and goes when it is free", loop->number);
    if (removed)
        drop_claim(loop->number);
    close(loop->claim);
    g_free(loop->path);
    *loop = (struct loop){0};
    return removed;
}

static bool remove_if_abandoned(unsigned number)
{
    int claim = lock_claim(number, 0);
    if (claim < 0)
        return true;
    /* The kernel is flushing the dead run's filesystem, and need not do that slowly. */
    dev_t device = device_of(number);
    if (device)
        throttle_lift(&(struct throttler){0}, device);
    bool removed = remove_device(&number);
    if (removed)
        drop_claim(number);
    close(claim);
    return removed;
}

bool loop_remove_abandoned(void)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list(STATE_DIRECTORY, &names, &ignored);
    bool all_removed = true;
    for (size_t i = 0; names[i]; i++) {
        uint64_t number;
        if (g_str_has_prefix(names[i], CLAIM_PREFIX) &&
            scan_numbers(names[i] + strlen(CLAIM_PREFIX), &number, 1) == 1 &&
            number >= FIRST_NUMBER && number <= LAST_NUMBER)
            all_removed &= remove_if_abandoned((unsigned)number);
    }
    return all_removed;
}
