/*
 * Medians and ratios with 95% intervals, for the few and skewed samples that benchmarks give.
 * docs/comparing.md explains the methods.
 */
#ifndef TOOLS_STATS_STATS_H
#define TOOLS_STATS_STATS_H

#include <stdbool.h>
#include <stddef.h>

#define STATS_NEGLIGIBLE 1.01 /* a ratio nearer to 1 than this is never called a difference */
#define STATS_DRIFT_FACTOR 2  /* a rule of thumb: see docs/comparing.md */

/* `low` and `high` are NaN when the sample gives no interval, and `value` too when it is empty. */
struct estimate {
    double value;
    double low;
    double high;
};

enum difference {
    DIFFERENCE_UNKNOWN,      /* too few repeats to tell */
    DIFFERENCE_UNCLEAR,      /* none is shown, and a large one is ruled out */
    DIFFERENCE_INCONCLUSIVE, /* none is shown, but it may be large */
    DIFFERENCE_LOWER,
    DIFFERENCE_HIGHER,
};

struct estimate stats_median(const double *values, size_t count);

/*
 * The median of `values` over the median of `baseline`. The intervals of as many as `comparisons`
 * such ratios all hold at once, 19 times in 20.
 */
struct estimate stats_ratio(const double *values, size_t count, const double *baseline,
                            size_t baseline_count, size_t comparisons);

/*
 * Widens a ratio's interval for samples that were not interleaved. The machine drifts between two
 * sweeps, and the repeats within each cannot show by how much.
 */
struct estimate stats_allow_for_drift(struct estimate ratio);

/* What a ratio's interval says about its numerator. */
enum difference stats_difference(struct estimate ratio);

/* Whether the interval is too wide for its ends to be worth showing. */
bool stats_is_vague(struct estimate estimate);

/* Whether the interval lies within `tolerance` (0.05 is 5%) of the value on both sides. */
bool stats_is_tight(struct estimate estimate, double tolerance);

/* How many standard errors a 95% interval reaches to each side, as one of `comparisons`. */
double stats_student(double freedom, size_t comparisons);

/* The variance of a mean of `count` logarithms. Values that are all equal still hide some noise. */
double stats_noise_at_least(double variance, size_t count);

/* A copy of at least one value, in ascending order. Release it with g_free(). */
double *stats_sorted(const double *values, size_t count);

#endif
