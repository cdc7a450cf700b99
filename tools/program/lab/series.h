/* A series: many cuts of one subject, and what they add up to. */
#ifndef TOOLS_LAB_SERIES_H
#define TOOLS_LAB_SERIES_H

#include "tools/program/lab/power_cut.h"
#include "tools/program/lab/subject.h"

/* All zeroes is an empty one. Free it after a failure too. */
struct series {
    struct recording recording;
    struct cut_outcome outcome;
    json_t *failures; /* the outcome's */

    uint64_t deadline_ns; /* optional: no cut but the first begins after it */
    const char *title;    /* optional: a terminal shows the progress after it */
};

/* Makes a recording, and cuts it with one seed after another. */
bool series_run(struct series *series, json_t *subject, const struct cut_conditions *conditions,
                struct failure *why);

/* How long that takes with hailstone on two idle cores. */
double series_guess_s(const struct cut_conditions *conditions);

void series_free(struct series *series);

#endif
