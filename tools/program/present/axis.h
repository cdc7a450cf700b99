/* Chooses the ends and the tics of an axis, so that every tic is a round number with its unit. */
#ifndef TOOLS_PRESENT_AXIS_H
#define TOOLS_PRESENT_AXIS_H

#include "workloads/support/number.h"

#include <stddef.h>

#define AXIS_TICS_MAX 16

/* The unit of an axis on which 10 is the 90th percentile, 100 the 99th, and so on. */
#define AXIS_PERCENTILES "percentile"
#define AXIS_MAXIMUM 1e5 /* where the slowest operation stands on it */

struct axis {
    const char *label;
    const char *unit; /* as format_quantity takes it */
    bool logarithmic;
};

struct scale {
    double low, high;
    size_t count;
    double tics[AXIS_TICS_MAX];
    struct formatted texts[AXIS_TICS_MAX];
};

/* Holds `least` to `most`. A linear scale holds 0 too; a logarithmic one needs `least` above 0. */
struct scale axis_scale(const struct axis *axis, double least, double most);

#endif
