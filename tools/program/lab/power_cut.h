/* One power cut: the disks as a recording left them at some moment, and what a boot makes of them.
 */
#ifndef TOOLS_LAB_POWER_CUT_H
#define TOOLS_LAB_POWER_CUT_H

#include "tools/program/lab/recording.h"
#include "tools/program/results/safety.h"

struct cut {
    uint64_t seed;
    struct moment moment;
    struct crash_damage damage; /* on all disks together */

    enum safety_verdict verdict; /* survived, loses commits, or corrupts */
    uint64_t commits_lost;       /* of those acknowledged; all, if there is no database to ask */
    double seconds_lost;
    struct failure what; /* one sentence, whatever the verdict */
};

/* False if the cut could not be made or examined, which says nothing of the subject. */
bool power_cut(struct recording *recording, uint64_t seed, struct cut *cut, struct failure *why);

/* The control of the experiment: with no cut at all, the same examination must find everything. */
bool power_cut_control(struct recording *recording, struct failure *why);

#endif
