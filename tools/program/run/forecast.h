/* How long a sweep will take: at first a guess from the settings, and then from its own runs. */
#ifndef TOOLS_RUN_FORECAST_H
#define TOOLS_RUN_FORECAST_H

#include "tools/program/run/plan.h"

/* Sets each case's `guessed_s`. For a case that waits for its syncs, it times a few. */
void forecast_guess(struct plan *plan);

/* Of all the trials of one case, or of all cases. */
struct spent {
    uint64_t trials;
    double took_s, guessed_s;
};

struct forecast {
    const struct plan *plan;
    struct spent *cases, all;
};

struct forecast forecast_new(const struct plan *plan);
void forecast_free(struct forecast *forecast);
void forecast_record(struct forecast *forecast, size_t case_index, double took_s);

/* For the case's next trial. */
double forecast_trial_s(const struct forecast *forecast, size_t case_index);

/* "about 3m 20s", rounded as a guess should be. */
struct formatted forecast_format(double seconds);

#endif
