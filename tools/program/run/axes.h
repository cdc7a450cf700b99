/* The lists that a user gave for one workload's settings, and a counter that goes through every
 * combination of them. */
#ifndef TOOLS_RUN_AXES_H
#define TOOLS_RUN_AXES_H

#include "tools/program/run/plan.h"

struct axis {
    enum case_part part;
    const struct setting *setting; /* NULL for the two axes of targets */
    GStrv values;
    size_t count, at;
};

/* Earlier axes turn faster. */
struct axes {
    struct axis *items;
    size_t count, journal_axis, target_axis;
};

/* `blank` is a case of the workload. Every value is checked here, so that it parses later. Free
 * the axes after a failure too. */
bool axes_collect(const struct run_options *options, struct run_case *blank, struct axes *axes,
                  struct failure *why);
void axes_free(struct axes *axes);

double axes_combinations(const struct axes *axes);

/* Moves to the next combination; false after the last. */
bool axes_advance(struct axes *axes);

#endif
