/* A bout is the trials that are open at one time: a lone one, or those of a round that take turns.
 * Each gets fresh directories, and leaves a run, whatever became of it. */
#ifndef TOOLS_RUN_BOUT_H
#define TOOLS_RUN_BOUT_H

#include "tools/program/run/progress.h"
#include "tools/program/run/sweep.h"

struct bout {
    const struct sweep *sweep;
    const size_t *cases; /* their places in the plan */
    size_t count;
    uint64_t round;
    uint64_t first_sequence;
    struct bookmark *leftover; /* of the sweep that is being resumed; taken up or removed */
    struct progress progress;
};

/* Appends a run for each case to `runs`. False if the MPI ranks have lost each other. */
bool bout_run(struct bout *bout, json_t *runs);

#endif
