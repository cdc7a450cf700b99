/* Runs under mpirun: each rank has its own database, the ranks start each trial together, and the
 * first rank saves one result for all.
 *
 * MPI does not like fork(), and an ordinary run should not need its libraries. So the program is
 * not linked to it. Each rank starts a small relay (mpi/relay.c), which is, and which does one
 * thing: it takes a message from its rank, and hands back the messages of all ranks. */
#ifndef TOOLS_RUN_RANKS_H
#define TOOLS_RUN_RANKS_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <sys/types.h>

/* Without mpirun, this is rank 0 of 1, and every call below is trivial. */
struct ranks {
    unsigned rank, count;
    unsigned on_this_host;
    int socket;
    pid_t relay;
};

bool ranks_join(struct ranks *ranks, struct failure *why);
void ranks_leave(struct ranks *ranks);

/* Every rank must make the following calls in the same order. */

/* Returns once all ranks have come. */
bool ranks_meet(struct ranks *ranks, struct failure *why);

/* True if `fine` is true on every rank; otherwise `why` has the first such rank's reason. */
bool ranks_agree(struct ranks *ranks, bool fine, struct failure *why);

/* Replaces this rank's run by the totals of all, with each rank's own under "ranks". */
bool ranks_merge(struct ranks *ranks, json_t **run, struct failure *why);

/* The totals of an array of runs, one from each rank. */
json_t *ranks_total(json_t *runs);

#endif
