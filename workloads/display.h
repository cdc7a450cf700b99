/* How results score and draw a workload, where its metrics (support/score.h) are not enough.
 * Every member is optional. A list ends with an empty row. A `field` is one of a run's own, as
 * docs/results.md names them, and a `unit` is one that a metric may have. */
#ifndef WORKLOADS_DISPLAY_H
#define WORKLOADS_DISPLAY_H

#include <stdbool.h>

struct display_column {
    const char *heading;
    const char *field;
    const char *unit;
    bool is_rate; /* also quoted in the verdict on a lone case, and given for each MPI rank */
};

/* A plot of one field against the end of the range. */
struct display_curve {
    const char *name; /* of its files */
    const char *heading;
    const char *axis;
    const char *field;
    const char *unit;
    const char *count; /* whose rate stands for the field within a run; NULL for the time itself */
};

struct workload_display {
    const char *title;     /* in the headings of plots, in place of the workload's name */
    bool plain_plot_names; /* scores.svg, not NAME-scores.svg; only one workload can have them */

    /* For a workload that goes through the integers from `first` to `last`: the one of its counts
     * that says how many it has done, and the name of its score. The score is that count per
     * second of elapsed_s + close_s, so that putting writes off earns nothing. */
    const char *range_count;
    const char *range_score;
    const char *time_limit_note; /* what to know of a run that --time-limit ended early */

    const struct display_column *columns; /* the table of results; the first gets an interval */
    const struct display_column *answer;  /* whole numbers that every right run agrees on */
    const struct display_curve *curves;   /* need range_count */
};

#endif
