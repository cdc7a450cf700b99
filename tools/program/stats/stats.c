/*
 * Medians and ratios with 95% intervals.
 *
 * Where there are enough values, the intervals come from ranks and so assume nothing about the
 * distribution: one stalled run does not move them. Fewer values cannot reach 95% that way. Then
 * Student's t on the logarithms stands in, whose intervals are as wide as so little evidence
 * deserves. A single value gives no interval at all.
 */
#include "tools/program/stats/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TAIL 0.025              /* the chance of missing the truth, on each side */
#define NORMAL_QUANTILE 1.95996 /* leaves TAIL above it */
#define NEGLIGIBLE 1.01         /* a ratio nearer to 1 than this is never called a difference */
#define DRIFT_FACTOR 2          /* a rule of thumb: see docs/comparing.md */
#define EXACT_PAIRS_MAX 625     /* beyond this, rank sums are as good as normal */

static const struct estimate nothing = {NAN, NAN, NAN};

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool all_positive(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] > 0))
            return false;
    return true;
}

/* The 97.5% point of Student's t. Rounding the degrees of freedom down only widens an interval. */
static double student_quantile(double freedom)
{
    static const double quantiles[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646};
    const size_t known = sizeof quantiles / sizeof *quantiles;
    size_t whole = (size_t)(freedom + 1e-9);
    return quantiles[whole < 1 ? 0 : (whole < known ? whole : known) - 1];
}

struct log_mean {
    double mean;
    double variance; /* of the mean, not of the values */
};

static struct log_mean log_mean(const double *values, size_t count)
{
    struct log_mean result = {0, 0};
    for (size_t i = 0; i < count; i++)
        result.mean += log(values[i]) / (double)count;
    for (size_t i = 0; i < count; i++)
        result.variance += pow(log(values[i]) - result.mean, 2) / (double)(count * (count - 1));
    return result;
}

/*
 * The largest k for which the median lies below the k-th smallest value with a chance of at most
 * TAIL, or 0. Each value falls below the median like the toss of a coin.
 */
static size_t median_rank(size_t count)
{
    double log_chance = -(double)count * M_LN2;
    double below = 0;
    size_t rank = 0;
    while ((below += exp(log_chance)) <= TAIL) {
        log_chance += log((double)(count - rank) / (double)(rank + 1));
        rank++;
    }
    return rank;
}

struct estimate stats_median(const double *values, size_t count)
{
    double *sorted = count ? malloc(count * sizeof *sorted) : NULL;
    if (!sorted)
        return nothing;
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);

    struct estimate median = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, NAN, NAN};
    size_t rank = median_rank(count);
    if (rank > 0) {
        median.low = sorted[rank - 1];
        median.high = sorted[count - rank];
    } else if (count > 1 && all_positive(sorted, count)) {
        struct log_mean logs = log_mean(sorted, count);
        double margin = student_quantile((double)count - 1) * sqrt(logs.variance);
        median.low = fmin(exp(logs.mean - margin), median.value);
        median.high = fmax(exp(logs.mean + margin), median.value);
    }
    free(sorted);
    return median;
}

/*
 * As median_rank, for the m * n ratios between two samples: the critical value of the
 * Mann-Whitney test, plus one.
 */
static size_t pair_rank(size_t m, size_t n)
{
    size_t pairs = m * n;
    if (pairs > EXACT_PAIRS_MAX) {
        double deviation = sqrt((double)pairs * (double)(m + n + 1) / 12);
        return (size_t)((double)pairs / 2 - NORMAL_QUANTILE * deviation + 0.5);
    }

    /*
     * orders[u] counts the orderings of both samples in which u pairs are inverted: the
     * coefficients of the product of (1 - q^(n+i)) / (1 - q^i) for i from 1 to m.
     */
    double orders[EXACT_PAIRS_MAX + 1] = {1};
    double all_orders = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t u = pairs; u >= n + i; u--)
            orders[u] -= orders[u - n - i];
        for (size_t u = i; u <= pairs; u++)
            orders[u] += orders[u - i];
        all_orders *= (double)(n + i) / (double)i;
    }
    size_t rank = 0;
    double below = 0;
    while (rank < pairs && (below += orders[rank]) <= TAIL * all_orders * (1 + 1e-12))
        rank++;
    return rank;
}

/* The Hodges-Lehmann interval: the ratios of all pairs, less `rank` - 1 at each end. */
static struct estimate pairwise_interval(const double *values, size_t count, const double *baseline,
                                         size_t baseline_count, size_t rank)
{
    size_t pairs = count * baseline_count;
    double *ratios = malloc(pairs * sizeof *ratios);
    if (!ratios)
        return nothing;
    for (size_t i = 0; i < pairs; i++)
        ratios[i] = values[i % count] / baseline[i / count];
    qsort(ratios, pairs, sizeof *ratios, ascending);
    struct estimate interval = {NAN, ratios[rank - 1], ratios[pairs - rank]};
    free(ratios);
    return interval;
}

/* Welch's interval for the difference of the mean logarithms. */
static struct estimate welch_interval(const double *values, size_t count, const double *baseline,
                                      size_t baseline_count)
{
    struct log_mean a = log_mean(values, count);
    struct log_mean b = log_mean(baseline, baseline_count);
    double variance = a.variance + b.variance;
    double margin = 0;
    if (variance > 0) {
        double freedom = pow(variance, 2) / (pow(a.variance, 2) / (double)(count - 1) +
                                             pow(b.variance, 2) / (double)(baseline_count - 1));
        margin = student_quantile(freedom) * sqrt(variance);
    }
    return (struct estimate){NAN, exp(a.mean - b.mean - margin), exp(a.mean - b.mean + margin)};
}

struct estimate stats_ratio(const double *values, size_t count, const double *baseline,
                            size_t baseline_count)
{
    double ratio = stats_median(values, count).value / stats_median(baseline, baseline_count).value;
    if (!isfinite(ratio))
        return nothing;
    if (count < 2 || baseline_count < 2 || !all_positive(values, count) ||
        !all_positive(baseline, baseline_count))
        return (struct estimate){ratio, NAN, NAN};

    size_t rank = pair_rank(count, baseline_count);
    struct estimate interval =
        rank > 0 ? pairwise_interval(values, count, baseline, baseline_count, rank)
                 : welch_interval(values, count, baseline, baseline_count);
    if (isnan(interval.low))
        return (struct estimate){ratio, NAN, NAN};
    return (struct estimate){ratio, fmin(interval.low, ratio), fmax(interval.high, ratio)};
}

struct estimate stats_allow_for_drift(struct estimate ratio)
{
    return (struct estimate){ratio.value, ratio.value * pow(ratio.low / ratio.value, DRIFT_FACTOR),
                             ratio.value * pow(ratio.high / ratio.value, DRIFT_FACTOR)};
}

enum difference stats_difference(struct estimate ratio)
{
    if (isnan(ratio.low))
        return DIFFERENCE_UNKNOWN;
    if (ratio.low > NEGLIGIBLE)
        return DIFFERENCE_HIGHER;
    return ratio.high < 1 / NEGLIGIBLE ? DIFFERENCE_LOWER : DIFFERENCE_UNCLEAR;
}

bool stats_is_tight(struct estimate estimate, double tolerance)
{
    double margin = fabs(estimate.value) * tolerance;
    return estimate.low >= estimate.value - margin && estimate.high <= estimate.value + margin;
}
