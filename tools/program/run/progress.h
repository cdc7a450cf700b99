/* Shows on stderr how a trial and its sweep are doing: a bar on a terminal, and otherwise a plain
 * line now and then. */
#ifndef TOOLS_RUN_PROGRESS_H
#define TOOLS_RUN_PROGRESS_H

#include "workloads/trial/trial.h"

/* What the time of the rest of the sweep is known from. */
enum progress_basis {
    PROGRESS_GUESSED,
    PROGRESS_MEASURED,
    PROGRESS_BUDGET,
};

struct progress {
    const char *position; /* "[3/8]"; NULL shows nothing */
    bool in_turns;        /* it stands for several trials */
    uint64_t start_ns;
    double expected_s, later_s; /* for these trials, and for the rest of the sweep */
    enum progress_basis basis;

    bool bar_shown;
    uint64_t shown_ns;
    uint64_t activity_ns, last_done, last_ns;
    double rate_per_s; /* smoothed over the last few seconds, so that it follows a cliff */
};

/* `unit` is the name of the count: "starts". */
void progress_update(struct progress *progress, const struct trial_status *status,
                     const char *unit);

/* Takes the bar off the screen. */
void progress_clear(struct progress *progress);

#endif
