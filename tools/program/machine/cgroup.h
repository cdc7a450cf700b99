/* Control groups of both versions: finding ours, and making one beneath it. Staying beneath our
 * own means that whatever limits the program was given still hold. */
#ifndef TOOLS_MACHINE_CGROUP_H
#define TOOLS_MACHINE_CGROUP_H

#include "tools/program/machine/guardian.h"

#include <limits.h>
#include <stdint.h>

struct cgroup_place {
    int version;              /* 1 or 2 */
    char top[PATH_MAX];       /* the highest group that we can see */
    char directory[PATH_MAX]; /* the group itself */
};

/* This process's group for a controller: "memory", "cpu" or "blkio" ("io" in version 2). */
bool cgroup_find_own(const char *controller, struct cgroup_place *place, struct failure *why);

/* Moves `place` to its parent. False at the top. */
bool cgroup_ascend(struct cgroup_place *place);

struct cgroup {
    struct cgroup_place place;
    bool in_systemd_scope;
    int lock; /* the directory, open and locked: an unlocked group was abandoned */
    struct guardian guardian;
};

/* Makes an empty group, and removes any that a killed run left in the same place. A refusal says
 * what would make it possible. */
bool cgroup_create(const char *controller, struct cgroup *group, struct failure *why);

/* Moves the calling process into the group at `directory`. */
bool cgroup_join(const char *directory, struct failure *why);

/* For when its processes have ended or left. It undoes whatever else its making changed. */
void cgroup_remove(struct cgroup *group);

#endif
