/* Shows on stderr how a trial is doing: a bar on a terminal, and otherwise a plain line now and
 * then. */
#ifndef TOOLS_RUN_PROGRESS_H
#define TOOLS_RUN_PROGRESS_H

#include "workloads/trial/trial.h"

struct progress {
    bool quiet;
    const char *position; /* "[3/8]" */
    const char *unit;     /* the name of the count: "starts" */

    bool bar_shown;
    uint64_t shown_ns;
    uint64_t activity_ns, last_done, last_ns;
    double rate_per_s; /* smoothed over the last few seconds, so that it follows a cliff */
};

void progress_update(struct progress *progress, const struct trial_status *status);

/* Takes the bar off the screen. */
void progress_clear(struct progress *progress);

#endif
