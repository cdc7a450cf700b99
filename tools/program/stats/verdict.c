/*
 * A verdict is read off the interval of a ratio, and that is Student's t on a contrast. What is
 * particular to a benchmark lies in the contrast's variance, which allows for stalls and for noise
 * that lasts, and in how the 5% chance of a false verdict is shared out.
 */
#include "tools/program/stats/verdict.h"

#include <glib.h>
#include <math.h>

/*
 * Whoever looks after every round and stops at the first clear result has many chances to be wrong.
 * Successive looks share most of their data, though, so that all of them together err no more often
 * than this many separate tests (Pocock's method). The figure is from simulation.
 */
#define LOOKS 16
/* Where its files happen to lie favours a case in all turns of one opening alike. */
#define LUCK_OF_AN_OPENING 0.02
/* Neighbouring turns are always somewhat alike, even where other noise hides that. */
#define LEAST_CORRELATION_TIME_OF_TURNS 1.5
#define FEWEST_FOR_CORRELATION 8
#define FEW_ROUNDS 10
#define MOST_LAGS 200
#define STEP 1.2
#define HOPELESS 1000 /* times as much measuring */

static const struct contrast unknown = {NAN, NAN, NAN, 0};

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double lagged_product(const double *deviations, size_t count, size_t lag)
{
    double sum = 0;
    for (size_t i = lag; i < count; i++)
        sum += deviations[i] * deviations[i - lag];
    return sum;
}

/* How many successive values tell as much as one independent value would. Correlations are added
 * two lags at a time, for as long as they are positive (Geyer's method). */
static double correlation_time(const double *deviations, size_t count)
{
    double squares = lagged_product(deviations, count, 0);
    if (count < FEWEST_FOR_CORRELATION || !(squares > 0))
        return 1;
    double time = -1;
    for (size_t lag = 0; lag < MIN(count / 2, (size_t)MOST_LAGS); lag += 2) {
        double both =
            lagged_product(deviations, count, lag) + lagged_product(deviations, count, lag + 1);
        if (both <= 0)
            break;
        time += 2 * both / squares;
    }
    return time;
}

/* `deviations` add up to zero. Only `kept` of them went into the mean. */
static struct contrast contrast_from(double mean, const double *deviations, size_t count,
                                     size_t kept, double least_time)
{
    if (kept < 2)
        return (struct contrast){mean, NAN, NAN, 0};
    double time = fmax(correlation_time(deviations, count), least_time);
    double variance = time * lagged_product(deviations, count, 0) / (double)(kept * (kept - 1));
    return (struct contrast){mean, stats_noise_at_least(variance, kept),
                             fmax(1, (double)kept / time - 1), 0};
}

/* A trimmed mean, so that a stalled run hides nothing. The values that it leaves out still count
 * in its variance, as the nearest that stayed (Tukey and McLaughlin's method). */
static struct contrast contrast_of_logs(const double *logs, size_t count)
{
    if (!isfinite(mean_of(logs, count)))
        return unknown;
    g_autofree double *sorted = stats_sorted(logs, count);
    size_t trimmed = (count + 2) / 10, kept = count - 2 * trimmed;
    double *deviations = g_malloc_n(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        deviations[i] = CLAMP(logs[i], sorted[trimmed], sorted[count - 1 - trimmed]);
    double centre = mean_of(deviations, count);
    for (size_t i = 0; i < count; i++)
        deviations[i] -= centre;
    struct contrast contrast =
        contrast_from(mean_of(sorted + trimmed, kept), deviations, count, kept, 1);
    g_free(deviations);
    return contrast;
}

/* The ratio of the totals. Nothing is trimmed: a turn that stalls may be the case's own doing. */
static struct contrast contrast_of_turns(struct pairs pairs)
{
    double ours = mean_of(pairs.values, pairs.count), theirs = mean_of(pairs.baseline, pairs.count);
    if (!(ours > 0 && theirs > 0))
        return unknown;
    double *deviations = g_malloc_n(pairs.count, sizeof(double));
    for (size_t i = 0; i < pairs.count; i++)
        deviations[i] = pairs.values[i] / ours - pairs.baseline[i] / theirs;
    struct contrast contrast = contrast_from(log(ours / theirs), deviations, pairs.count,
                                             pairs.count, LEAST_CORRELATION_TIME_OF_TURNS);
    g_free(deviations);
    contrast.slack = LUCK_OF_AN_OPENING / sqrt((double)pairs.openings);
    return contrast;
}

/* `baseline` may be NULL. */
static double *log_ratios(const double *values, const double *baseline, size_t count)
{
    double *logs = g_malloc_n(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        logs[i] = log(values[i] / (baseline ? baseline[i] : 1));
    return logs;
}

struct contrast contrast_of_pairs(struct pairs pairs)
{
    if (pairs.openings)
        return contrast_of_turns(pairs);
    double *logs = log_ratios(pairs.values, pairs.baseline, pairs.count);
    struct contrast contrast = contrast_of_logs(logs, pairs.count);
    g_free(logs);
    return contrast;
}

struct contrast contrast_of_samples(const double *values, size_t count, const double *baseline,
                                    size_t baseline_count)
{
    double *ours = log_ratios(values, NULL, count);
    double *theirs = log_ratios(baseline, NULL, baseline_count);
    struct contrast contrast =
        contrast_minus(contrast_of_logs(ours, count), contrast_of_logs(theirs, baseline_count));
    g_free(ours);
    g_free(theirs);
    return contrast;
}

/* Variances add up, and the degrees of freedom of their sum are Satterthwaite's. */
static struct contrast weighted_sum(const struct contrast *terms, size_t count, double weight)
{
    struct contrast sum = {0};
    double doubt = 0;
    for (const struct contrast *term = terms; term < terms + count; term++) {
        double variance = weight * weight * term->variance;
        sum.mean += weight * term->mean;
        sum.variance += variance;
        sum.slack = hypot(sum.slack, weight * term->slack);
        doubt += variance * variance / term->freedom;
    }
    sum.freedom = sum.variance * sum.variance / doubt;
    return sum;
}

struct contrast contrast_mean(const struct contrast *contrasts, size_t count)
{
    return count ? weighted_sum(contrasts, count, 1 / (double)count) : unknown;
}

struct contrast contrast_minus(struct contrast a, struct contrast b)
{
    b.mean = -b.mean;
    return weighted_sum((struct contrast[]){a, b}, 2, 1);
}

static size_t tests_in(struct standard standard)
{
    return standard.comparisons * (standard.sequential ? LOOKS : 1);
}

/* Half the width of the interval, in logarithms, after `times` as much measuring. */
static double radius(struct contrast contrast, struct standard standard, double times)
{
    double t = stats_student(contrast.freedom * times, tests_in(standard));
    return (t * sqrt(contrast.variance) + contrast.slack) / sqrt(times) *
           (standard.apart ? STATS_DRIFT_FACTOR : 1);
}

static struct estimate interval_of(struct contrast contrast, struct standard standard)
{
    double half = isnan(contrast.variance) ? NAN : radius(contrast, standard, 1);
    return (struct estimate){exp(contrast.mean), exp(contrast.mean - half),
                             exp(contrast.mean + half)};
}

/* If the ratio and the noise stay as they are, the interval must shrink until it either leaves out
 * a negligible difference or fits within the margin. */
static double more_to_settle(struct contrast contrast, struct standard standard)
{
    if (isnan(contrast.variance))
        return NAN;
    double size = fabs(contrast.mean);
    double goal = fmax(size - log(STATS_NEGLIGIBLE), log1p(standard.margin) - size);
    /* It takes at least as long as it would if the noise were known exactly. */
    struct contrast known = {contrast.mean, contrast.variance, INFINITY, contrast.slack};
    double times = fmax(STEP, pow(radius(known, standard, 1) / goal, 2));
    while (goal > 0 && times < HOPELESS) {
        if (radius(contrast, standard, times) <= goal)
            return times - 1;
        times *= STEP;
    }
    return INFINITY;
}

/* `contrast` serves only to foresee what more measuring would do. */
static struct verdict judged(struct estimate ratio, struct contrast contrast,
                             struct standard standard)
{
    if (stats_difference(ratio) == DIFFERENCE_HIGHER)
        return (struct verdict){VERDICT_FASTER, ratio, 0};
    if (stats_difference(ratio) == DIFFERENCE_LOWER)
        return (struct verdict){VERDICT_SLOWER, ratio, 0};
    if (ratio.low >= 1 / (1 + standard.margin) && ratio.high <= 1 + standard.margin)
        return (struct verdict){VERDICT_EQUAL, ratio, 0};
    return (struct verdict){VERDICT_UNSETTLED, ratio, more_to_settle(contrast, standard)};
}

struct verdict verdict_of_contrast(struct contrast contrast, struct standard standard)
{
    return judged(interval_of(contrast, standard), contrast, standard);
}

struct verdict verdict_of_samples(const double *values, size_t count, const double *baseline,
                                  size_t baseline_count, struct standard standard)
{
    struct estimate ratio =
        stats_ratio(values, count, baseline, baseline_count, tests_in(standard));
    return judged(standard.apart ? stats_allow_for_drift(ratio) : ratio,
                  contrast_of_samples(values, count, baseline, baseline_count), standard);
}

/*
 * Pairing removes drift but halves the degrees of freedom, which after a few rounds can cost more
 * than it gains. So a few runs are compared both ways, each with half of the chance of an error,
 * and the truth lies in both intervals.
 */
static struct verdict verdict_of_rounds(struct pairs pairs, struct standard standard)
{
    struct contrast contrast = contrast_of_pairs(pairs);
    if (isnan(contrast.mean))
        return verdict_of_samples(pairs.values, pairs.count, pairs.baseline, pairs.count, standard);
    bool both_ways = pairs.count <= FEW_ROUNDS;
    standard.comparisons *= both_ways ? 2 : 1;
    struct estimate ratio = interval_of(contrast, standard);
    if (both_ways) {
        struct estimate unpaired =
            stats_ratio(pairs.values, pairs.count, pairs.baseline, pairs.count, tests_in(standard));
        ratio.low = fmax(ratio.low, unpaired.low);
        ratio.high = fmin(ratio.high, unpaired.high);
        /* So few pairs are hardly trimmed, and one stall would move their mean. */
        double *logs = log_ratios(pairs.values, pairs.baseline, pairs.count);
        ratio.value = exp(stats_median(logs, pairs.count).value);
        g_free(logs);
        ratio.low = ratio.low > ratio.value ? ratio.value : ratio.low;
        ratio.high = ratio.high < ratio.value ? ratio.value : ratio.high;
    }
    return judged(ratio, contrast, standard);
}

struct verdict verdict_of_pairs(struct pairs pairs, struct standard standard)
{
    return pairs.openings ? verdict_of_contrast(contrast_of_turns(pairs), standard)
                          : verdict_of_rounds(pairs, standard);
}

const char *verdict_name(enum verdict_kind kind)
{
    static const char *const names[] = {[VERDICT_UNSETTLED] = "unsettled",
                                        [VERDICT_EQUAL] = "equal",
                                        [VERDICT_FASTER] = "faster",
                                        [VERDICT_SLOWER] = "slower"};
    return names[kind];
}
