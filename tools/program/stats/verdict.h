/*
 * Says whether one case is faster than another, equal to it, or not yet told from it, where the two
 * were measured side by side: in the same rounds, or in alternating turns. Both then met the same
 * drift of the machine, so it cancels in the ratio of each pair. docs/comparing.md has the methods.
 */
#ifndef TOOLS_STATS_VERDICT_H
#define TOOLS_STATS_VERDICT_H

#include "tools/program/stats/stats.h"

#define VERDICT_MARGIN 0.05 /* unless the user gives another */

/* What a verdict is held to. */
struct standard {
    size_t comparisons; /* how many verdicts share one 5% chance that any is false */
    double margin;      /* within which cases are equal: 0.05 is 5% */
    bool sequential;    /* the verdicts are looked at as they form, to stop or to drop a case */
    bool apart;         /* the samples are from different sweeps: see stats_allow_for_drift() */
};

enum verdict_kind {
    VERDICT_UNSETTLED,
    VERDICT_EQUAL,
    VERDICT_FASTER,
    VERDICT_SLOWER,
};

struct verdict {
    enum verdict_kind kind;
    struct estimate ratio;
    /* If unsettled: about how much more measuring would settle it, as a multiple of what was done.
     * NaN if nothing tells how noisy the cases are, and infinite if it is hopeless. Otherwise 0. */
    double more;
};

/* Scores of which higher is better. values[i] was measured beside baseline[i]; oldest first. */
struct pairs {
    const double *values, *baseline;
    size_t count;
    /* 0 if each pair is of two whole runs. Otherwise the pairs are turns of cases that stayed open,
     * and this is how many times they were opened afresh. */
    size_t openings;
};

struct verdict verdict_of_pairs(struct pairs pairs, struct standard standard);

/* For runs that cannot be paired. */
struct verdict verdict_of_samples(const double *values, size_t count, const double *baseline,
                                  size_t baseline_count, struct standard standard);

/* "unsettled", "equal", "faster" or "slower". */
const char *verdict_name(enum verdict_kind kind);

/* ---- For verdicts on several pairs of cases together. ---- */

/* The logarithm of a ratio, and how well it is known. */
struct contrast {
    double mean;     /* NaN if a score was zero, or there were none */
    double variance; /* of the mean; NaN after a single pair */
    double freedom;  /* of that variance */
    double slack;    /* for a bias that the data cannot show */
};

struct contrast contrast_of_pairs(struct pairs pairs);
struct contrast contrast_of_samples(const double *values, size_t count, const double *baseline,
                                    size_t baseline_count);

/* Of contrasts that have no case in common. */
struct contrast contrast_mean(const struct contrast *contrasts, size_t count);
struct contrast contrast_minus(struct contrast a, struct contrast b);

struct verdict verdict_of_contrast(struct contrast contrast, struct standard standard);

#endif
