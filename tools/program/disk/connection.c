/* Linux's newer mount calls make a filesystem first and give it a place afterwards. Here the second
 * step is left out. */
#include "tools/program/disk/connection.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool set_option(int filesystem, const char *name, const char *value)
{
    return syscall(SYS_fsconfig, filesystem, value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, name,
                   value, 0) == 0;
}

int connection_create(int device, struct failure *why)
{
    g_autofree char *number = g_strdup_printf("%d", device);
    g_autofree char *mode = g_strdup_printf("%o", S_IFREG);
    int filesystem = (int)syscall(SYS_fsopen, "fuse", FSOPEN_CLOEXEC);
    if (filesystem >= 0 && set_option(filesystem, "fd", number) &&
        set_option(filesystem, "rootmode", mode) && set_option(filesystem, "user_id", "0") &&
        set_option(filesystem, "group_id", "0") && set_option(filesystem, "allow_other", NULL) &&
        syscall(SYS_fsconfig, filesystem, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
        return filesystem;
    failure_set(why, errno, "cannot make a FUSE filesystem");
    if (filesystem >= 0)
        close(filesystem);
    return -1;
}

int connection_open_file(int filesystem, struct failure *why)
{
    int mount = (int)syscall(SYS_fsmount, filesystem, FSMOUNT_CLOEXEC, 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", mount);
    /* The kernel takes the file to be empty until somebody asks for its size. */
    struct stat status;
    int file = mount >= 0 && stat(path, &status) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        failure_set(why, errno, "cannot open the FUSE file");
    if (mount >= 0)
        close(mount);
    return file;
}
