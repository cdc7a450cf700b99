/* Makes the cluster's directories, and starts its cleaner. */
#include "workloads/pgbench/site.h"

#include "workloads/support/file.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SUBDIRECTORY "cluster"
/* Not "postgres", who owns the machine's real clusters. */
#define UNPRIVILEGED_USER "nobody"

enum {
    LOCK_LINE_PROCESS = 1,
    LOCK_LINE_SEGMENT = 7,
    /* For the trial's directory and the cluster's deepest file, which are removed by their paths.
     */
    PATH_ROOM = 200,
};

static const struct passwd *find_owner(struct failure *why)
{
    const struct passwd *owner = geteuid() == 0 ? getpwnam(UNPRIVILEGED_USER) : getpwuid(geteuid());
    if (!owner && geteuid() == 0)
        failure_set(why, 0,
                    "PostgreSQL will not run as root, and there is no user " UNPRIVILEGED_USER);
    else if (!owner)
        failure_set(why, 0, "PostgreSQL needs a user with a name, and %u has none", geteuid());
    return owner;
}

static bool leaves_room(const char *directory, struct failure *why)
{
    g_autofree char *real = directory ? realpath(directory, NULL) : NULL;
    return !directory || strlen(real ? real : directory) < PATH_MAX - PATH_ROOM ||
           failed(why, "PostgreSQL's files need a directory whose path is under %d bytes",
                  PATH_MAX - PATH_ROOM);
}

bool site_is_possible(const struct trial *trial, struct failure *why)
{
    return find_owner(why) && leaves_room(trial->targets->directory, why) &&
           leaves_room(trial->journal_directory, why);
}

char *site_lock_line(const char *home, unsigned number)
{
    struct failure ignored;
    g_autofree char *path = g_build_filename(home, SITE_DATA, "postmaster.pid", NULL);
    g_autofree char *text = file_read(path, NULL, &ignored);
    g_auto(GStrv) lines = text_split(text ? text : "", '\n');
    return g_strdup(g_strv_length(lines) >= number ? lines[number - 1] : "");
}

/* ---- In the cleaner, which has nobody to report a failure to. ---- */

/* Whoever reads a pipe or a socket of the trial's then waits for us too, as they should. A file
 * would keep a lock held, or a device busy. */
static void close_files(void)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list("/proc/self/fd", &names, &ignored);
    for (char **name = names; *name; name++) {
        int descriptor = (int)strtol(*name, NULL, 10);
        struct stat status;
        if (fstat(descriptor, &status) != 0 ||
            !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            close(descriptor);
    }
}

/* A server that was itself killed leaves its one System V segment. Ids are reused, so the segment
 * must be that server's work. */
static void remove_segment(const char *home)
{
    g_autofree char *process = site_lock_line(home, LOCK_LINE_PROCESS);
    g_autofree char *key_and_id = site_lock_line(home, LOCK_LINE_SEGMENT);
    const char *last_word = strrchr(key_and_id, ' ');
    int id = last_word ? (int)strtol(last_word, NULL, 10) : -1;
    struct shmid_ds segment;
    if (shmctl(id, IPC_STAT, &segment) == 0 && segment.shm_nattch == 0 &&
        segment.shm_cpid == labs(strtol(process, NULL, 10)))
        shmctl(id, IPC_RMID, NULL);
}

/* A cluster that is kept must find its WAL without our descriptor. */
static bool relink_wal(const char *home, const char *journal_directory)
{
    g_autofree char *link = g_build_filename(home, SITE_DATA, "pg_wal", NULL);
    g_autofree char *wal = g_build_filename(journal_directory, SUBDIRECTORY, SITE_WAL, NULL);
    return unlink(link) == 0 && symlink(wal, link) == 0;
}

/* A runner that is still there removes its own directory, and reports what we could not. */
static void remove_files(const char *trial_directory, bool runner_is_there)
{
    struct failure ignored;
    g_autofree char *ours = g_build_filename(trial_directory, SUBDIRECTORY, NULL);
    directory_remove(runner_is_there ? ours : trial_directory, &ignored);
}

static _Noreturn void be_cleaner(const struct trial *trial, int lifeline)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "cb-cleaner");
    close_files();
    bool closed_in_order = false;
    for (char byte; read(lifeline, &byte, 1) == 1;)
        closed_in_order = true;

    g_autofree char *home = g_build_filename(trial->targets->directory, SUBDIRECTORY, NULL);
    remove_segment(home);
    if (!trial->keep)
        remove_files(trial->targets->directory, closed_in_order);
    if (!trial->keep && trial->journal_directory)
        remove_files(trial->journal_directory, closed_in_order);
    if (trial->keep && trial->journal_directory)
        relink_wal(home, trial->journal_directory);
    _exit(EXIT_SUCCESS);
}

/* ---- In the coordinator. ---- */

/* In a process group of its own, a signal to the program's misses it. */
static bool start_cleaner(struct site *site, const struct trial *trial, struct failure *why)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return failed_errno(why, "cannot make a pipe");
    site->lifeline = ends[1];
    site->cleaner = fork();
    if (site->cleaner == 0) {
        close(ends[1]);
        be_cleaner(trial, ends[0]);
    }
    bool started = (site->cleaner > 0 && setpgid(site->cleaner, site->cleaner) == 0) ||
                   failed_errno(why, "cannot start a process to tidy up");
    close(ends[0]);
    return started;
}

static bool make_directory(const struct site *site, const char *parent, struct site_directory *made,
                           struct failure *why)
{
    g_autofree char *path = g_build_filename(parent, SUBDIRECTORY, NULL);
    if (mkdir(path, S_IRWXU) != 0 ||
        (made->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return failed_errno(why, "cannot create %s", path);
    snprintf(made->name, sizeof made->name, "/proc/self/fd/%d", made->descriptor);
    return geteuid() != 0 || fchown(made->descriptor, site->user, site->group) == 0 ||
           failed_errno(
               why, "PostgreSQL will not run as root, and %s cannot be given to " UNPRIVILEGED_USER,
               path);
}

bool site_open(struct site *site, const struct trial *trial, struct failure *why)
{
    *site = (struct site){.home.descriptor = -1, .journal.descriptor = -1, .lifeline = -1};
    const struct passwd *owner = find_owner(why);
    if (!owner)
        return false;
    site->user = owner->pw_uid;
    site->group = geteuid() == 0 ? owner->pw_gid : getegid();
    return start_cleaner(site, trial, why) &&
           make_directory(site, trial->targets->directory, &site->home, why) &&
           (!trial->journal_directory ||
            make_directory(site, trial->journal_directory, &site->journal, why));
}

void site_close(struct site *site)
{
    /* A write to a cleaner that has died would end this process too. */
    bool listens = site->cleaner > 0 && waitpid(site->cleaner, NULL, WNOHANG) == 0;
    if (listens)
        descriptor_write(site->lifeline, "", 1);
    const int descriptors[] = {site->lifeline, site->home.descriptor, site->journal.descriptor};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    if (listens)
        (void)TEMP_FAILURE_RETRY(waitpid(site->cleaner, NULL, 0));
}
