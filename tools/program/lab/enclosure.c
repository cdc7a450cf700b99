/* One for the process, as its mount namespace is. */
#include "tools/program/lab/enclosure.h"

#include "tools/program/lab/loop.h"
#include "workloads/support/file.h"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

static unsigned depth;
static struct guardian guardian;

static bool remove_abandoned(const void *unused)
{
    (void)unused;
    return loop_remove_abandoned();
}

static bool check_root(struct failure *why)
{
    return geteuid() == 0 ||
           failed(why, "the lab needs root, to attach and mount its images. Run it with sudo, or "
                       "measure directories that exist with --fs DIR");
}

bool enclosure_is_possible(struct failure *why)
{
    return check_root(why) &&
           (unshare(CLONE_NEWNS) == 0 ||
            failed_errno(why, "the lab needs the right to mount (in a container, --privileged)"));
}

/* As slaves, our copies of the machine's mounts still follow it when it unmounts something. */
static bool enter_private_namespace(struct failure *why)
{
    return enclosure_is_possible(why) && directory_create(ENCLOSURE_DIRECTORY, why) &&
           ((mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
             mount("collatzbench", ENCLOSURE_DIRECTORY, "tmpfs", 0, "mode=755,size=1m") == 0) ||
            failed_errno(why, "cannot mount a private directory on " ENCLOSURE_DIRECTORY));
}

/* The guardian starts outside the namespace, or it would keep the mounts alive. */
bool enclosure_enter(struct failure *why)
{
    if (depth++ > 0)
        return true;
    if (!check_root(why))
        return false;
    loop_remove_abandoned();
    return (guardian.process || guardian_start(&guardian, remove_abandoned, NULL, why)) &&
           enter_private_namespace(why);
}

void enclosure_leave(void)
{
    if (--depth == 0 && guardian.process && loop_remove_abandoned())
        guardian_dismiss(&guardian);
}
