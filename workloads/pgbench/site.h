/* Where a private cluster lives, whose it is, and who clears it away.
 *
 * PostgreSQL will not run as root, and a trial's directory is closed to everybody else. So the
 * cluster gets a subdirectory, and its programs inherit a descriptor of that and call it
 * /proc/self/fd/N. That name passes through no closed parent, needs no quoting, and is short enough
 * for a Unix socket, whatever the target is called.
 *
 * They also inherit the lifeline, a pipe that a cleaner process reads. The read ends when the
 * trial and every process of the cluster have gone, however they went. */
#ifndef WORKLOADS_PGBENCH_SITE_H
#define WORKLOADS_PGBENCH_SITE_H

#include "workloads/workload.h"

/* Below the site's home, and below its journal. */
#define SITE_DATA "data"
#define SITE_WAL "wal"

struct site_directory {
    int descriptor; /* -1 if there is none */
    char name[32];  /* valid in this process, and in the cluster's */
};

struct site {
    struct site_directory home, journal;
    uid_t user;
    gid_t group;
    int lifeline;
    pid_t cleaner;
};

/* For planning: whether site_open() could work for this trial. */
bool site_is_possible(const struct trial *trial, struct failure *why);

/* Close it after a failure too. */
bool site_open(struct site *site, const struct trial *trial, struct failure *why);

/* Waits until the cluster's last process has ended and, unless the trial keeps them, its files are
 * gone. */
void site_close(struct site *site);

/* Line `number`, from 1, of the server's postmaster.pid; "" if there is none. Allocated. */
char *site_lock_line(const char *home, unsigned number);

#endif
