/* A step is a phase without workers: the coordinator has other programs do the work, and waits. */
#ifndef WORKLOADS_TRIAL_STEP_H
#define WORKLOADS_TRIAL_STEP_H

#include "workloads/workload.h"

struct step {
    const char *name;
    double timed_s; /* how long the trial's one timed step should last; 0 for any other */
    uint64_t start_ns;
};

bool step_begin(struct trial *trial, struct step *step, struct failure *why);

/* Call it often while waiting: it takes the machine's readings, and moves the progress bar to
 * `done`. False on Ctrl-C. */
bool step_tick(struct trial *trial, uint64_t done, struct failure *why);

/* Returns the seconds that it took. */
double step_end(struct trial *trial, const struct step *step);

/* False on Ctrl-C. Unlike the others, verify() may call it. */
bool trial_goes_on(const struct trial *trial, struct failure *why);

#endif
