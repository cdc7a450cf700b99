/*
 * Medians and ratios with 95% intervals.
 *
 * Where there are enough values, the intervals come from ranks and so assume nothing about the
 * distribution: one stalled run does not move them. Fewer values cannot reach 95% that way. Then
 * Student's t on the logarithms stands in, whose intervals are as wide as so little evidence
 * deserves. A single value gives no interval at all.
 *
 * A ranking picks its winner after seeing the data, so it implies a comparison of every pair of
 * cases. The 5% chance of a false verdict is shared out among them all (Bonferroni's method).
 */
#include "tools/program/stats/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TAIL 0.025      /* the chance of missing the truth, on each side */
#define SUBSTANTIAL 1.5 /* an interval that allows this ratio does not show two cases alike */
#define VAGUE 10        /* an interval whose ends are this many times apart tells nothing */
#define ROUNDING 0.01   /* the noise that equal values may hide: latencies come in steps of 3% */
#define EXACT_PAIRS_MAX 625 /* beyond this, rank sums are as good as normal */
#define NEARLY_NORMAL 30    /* degrees of freedom */
#define HALVINGS 36         /* of a search, which leave no error worth the name */

static const struct estimate nothing = {NAN, NAN, NAN};

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *stats_sorted(const double *values, size_t count)
{
    double *sorted = g_malloc_n(count, sizeof *sorted);
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    return sorted;
}

static bool all_positive(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] > 0))
            return false;
    return true;
}

/* The chance that Student's t exceeds sqrt(freedom) * tan(angle): a finite series. */
static double student_tail(double angle, size_t freedom)
{
    bool odd = freedom % 2;
    double term = odd ? cos(angle) : 1;
    double sum = 0;
    double square = pow(cos(angle), 2);
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= square * (double)(power + 1) / (double)(power + 2);
    }
    double within = odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return (1 - within) / 2;
}

/* The t that leaves `tail` above it. */
static double student_quantile(size_t freedom, double tail)
{
    double angle = 0;
    for (int i = 1; i <= HALVINGS; i++)
        if (student_tail(angle + ldexp(M_PI_2, -i), freedom) > tail)
            angle += ldexp(M_PI_2, -i);
    return sqrt((double)freedom) * tan(angle);
}

/*
 * Welch's degrees of freedom are an estimate, and not whole. A lone comparison rounds them down, to
 * be safe. Bonferroni's method errs on that side already, so for several they are interpolated.
 */
static double welch_quantile(double freedom, double tail)
{
    double whole = floor(fmax(1, freedom + 1e-9));
    double below = student_quantile((size_t)whole, tail);
    if (tail == TAIL)
        return below;
    double share = (1 - whole / freedom) * (whole + 1); /* of the way from 1/whole to the next */
    return below * pow(student_quantile((size_t)whole + 1, tail) / below, share);
}

double stats_noise_at_least(double variance, size_t count)
{
    bool zero = variance < 1e-24; /* but for the error of the sums */
    return zero ? ROUNDING * ROUNDING / (double)count : variance;
}

static double normal_quantile(double tail)
{
    double z = 0;
    for (int i = 1; i <= HALVINGS; i++)
        if (erfc((z + ldexp(16, -i)) / M_SQRT2) / 2 > tail)
            z += ldexp(16, -i);
    return z;
}

double stats_student(double freedom, size_t comparisons)
{
    double tail = TAIL / (double)comparisons;
    if (freedom < NEARLY_NORMAL)
        return welch_quantile(freedom, tail);
    /* Fisher's series in 1 / freedom, since the exact sum grows with it. */
    double z = normal_quantile(tail), s = z * z;
    return z * (1 + (s + 1) / (4 * freedom) + ((5 * s + 16) * s + 3) / (96 * pow(freedom, 2)) +
                (((3 * s + 19) * s + 17) * s - 15) / (384 * pow(freedom, 3)));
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
    result.variance = stats_noise_at_least(result.variance, count);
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
    if (count == 0)
        return nothing;
    g_autofree double *sorted = stats_sorted(values, count);

    struct estimate median = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, NAN, NAN};
    size_t rank = median_rank(count);
    if (rank > 0) {
        median.low = sorted[rank - 1];
        median.high = sorted[count - rank];
    } else if (count > 1 && all_positive(sorted, count)) {
        struct log_mean logs = log_mean(sorted, count);
        double margin = student_quantile(count - 1, TAIL) * sqrt(logs.variance);
        median.low = fmin(exp(logs.mean - margin), median.value);
        median.high = fmax(exp(logs.mean + margin), median.value);
    }
    return median;
}

/*
 * As median_rank, for the m * n ratios between two samples: the critical value of the
 * Mann-Whitney test, plus one.
 */
static size_t pair_rank(size_t m, size_t n, double tail)
{
    size_t pairs = m * n;
    if (pairs > EXACT_PAIRS_MAX) {
        double deviation = sqrt((double)pairs * (double)(m + n + 1) / 12);
        return (size_t)fmax(0, (double)pairs / 2 - normal_quantile(tail) * deviation + 0.5);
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
    while (rank < pairs && (below += orders[rank]) <= tail * all_orders * (1 + 1e-12))
        rank++;
    return rank;
}

/* The Hodges-Lehmann interval: the ratios of all pairs, less `rank` - 1 at each end. */
static struct estimate pairwise_interval(const double *values, size_t count, const double *baseline,
                                         size_t baseline_count, size_t rank)
{
    size_t pairs = count * baseline_count;
    g_autofree double *ratios = g_malloc_n(pairs, sizeof *ratios);
    for (size_t i = 0; i < pairs; i++)
        ratios[i] = values[i % count] / baseline[i / count];
    qsort(ratios, pairs, sizeof *ratios, ascending);
    return (struct estimate){NAN, ratios[rank - 1], ratios[pairs - rank]};
}

/* Welch's interval for the difference of the mean logarithms. */
static struct estimate welch_interval(const double *values, size_t count, const double *baseline,
                                      size_t baseline_count, double tail)
{
    struct log_mean a = log_mean(values, count);
    struct log_mean b = log_mean(baseline, baseline_count);
    double variance = a.variance + b.variance;
    double freedom = pow(variance, 2) / (pow(a.variance, 2) / (double)(count - 1) +
                                         pow(b.variance, 2) / (double)(baseline_count - 1));
    double margin = welch_quantile(freedom, tail) * sqrt(variance);
    return (struct estimate){NAN, exp(a.mean - b.mean - margin), exp(a.mean - b.mean + margin)};
}

struct estimate stats_ratio(const double *values, size_t count, const double *baseline,
                            size_t baseline_count, size_t comparisons)
{
    double ratio = stats_median(values, count).value / stats_median(baseline, baseline_count).value;
    if (!isfinite(ratio))
        return nothing;
    if (count < 2 || baseline_count < 2 || !all_positive(values, count) ||
        !all_positive(baseline, baseline_count))
        return (struct estimate){ratio, NAN, NAN};

    double tail = TAIL / (double)comparisons;
    size_t rank = pair_rank(count, baseline_count, tail);
    struct estimate interval =
        rank > 0 ? pairwise_interval(values, count, baseline, baseline_count, rank)
                 : welch_interval(values, count, baseline, baseline_count, tail);
    return (struct estimate){ratio, fmin(interval.low, ratio), fmax(interval.high, ratio)};
}

struct estimate stats_allow_for_drift(struct estimate ratio)
{
    return (struct estimate){ratio.value,
                             ratio.value * pow(ratio.low / ratio.value, STATS_DRIFT_FACTOR),
                             ratio.value * pow(ratio.high / ratio.value, STATS_DRIFT_FACTOR)};
}

enum difference stats_difference(struct estimate ratio)
{
    if (isnan(ratio.low))
        return DIFFERENCE_UNKNOWN;
    if (ratio.low > STATS_NEGLIGIBLE)
        return DIFFERENCE_HIGHER;
    if (ratio.high < 1 / STATS_NEGLIGIBLE)
        return DIFFERENCE_LOWER;
    bool alike = ratio.low > 1 / SUBSTANTIAL && ratio.high < SUBSTANTIAL;
    return alike ? DIFFERENCE_UNCLEAR : DIFFERENCE_INCONCLUSIVE;
}

bool stats_is_vague(struct estimate estimate)
{
    return estimate.high > VAGUE * estimate.low;
}

bool stats_is_tight(struct estimate estimate, double tolerance)
{
    double margin = fabs(estimate.value) * tolerance;
    return estimate.low >= estimate.value - margin && estimate.high <= estimate.value + margin;
}
