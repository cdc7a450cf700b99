/* Log-linear buckets: a value's position is its exponent followed by its next five bits. */
#include "workloads/support/histogram.h"

#include <math.h>
#include <string.h>

enum {
    FINE = 1 << HISTOGRAM_FINE_BITS
};

static unsigned bucket_of(uint64_t ns)
{
    if (ns < FINE)
        return (unsigned)ns;
    unsigned shift = 63 - HISTOGRAM_FINE_BITS - (unsigned)__builtin_clzll(ns);
    return shift * FINE + (unsigned)(ns >> shift);
}

static uint64_t bucket_middle_ns(unsigned bucket)
{
    if (bucket < 2 * FINE)
        return bucket;
    unsigned shift = bucket / FINE - 1;
    return ((uint64_t)(FINE + bucket % FINE) << shift) + (UINT64_C(1) << (shift - 1));
}

static void widen(struct histogram *histogram, uint64_t min_ns, uint64_t max_ns)
{
    if (histogram->count == 0 || min_ns < histogram->min_ns)
        histogram->min_ns = min_ns;
    if (max_ns > histogram->max_ns)
        histogram->max_ns = max_ns;
}

static uint64_t within_extremes(const struct histogram *histogram, uint64_t ns)
{
    if (ns < histogram->min_ns)
        return histogram->min_ns;
    return ns > histogram->max_ns ? histogram->max_ns : ns;
}

void histogram_record(struct histogram *histogram, uint64_t ns)
{
    widen(histogram, ns, ns);
    histogram->buckets[bucket_of(ns)]++;
    histogram->sum_ns += ns;
    histogram->count++;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    if (from->count == 0)
        return;
    widen(into, from->min_ns, from->max_ns);
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        into->buckets[bucket] += from->buckets[bucket];
    into->sum_ns += from->sum_ns;
    into->count += from->count;
}

void histogram_since(struct histogram *interval, const struct histogram *now,
                     const struct histogram *before)
{
    memset(interval, 0, sizeof *interval);
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        if (now->buckets[bucket] <= before->buckets[bucket])
            continue;
        uint64_t ns = within_extremes(now, bucket_middle_ns(bucket));
        widen(interval, ns, ns);
        interval->buckets[bucket] = now->buckets[bucket] - before->buckets[bucket];
        interval->count += interval->buckets[bucket];
    }
    interval->sum_ns = now->sum_ns - before->sum_ns;
    if (interval->count && now->max_ns > before->max_ns)
        interval->max_ns = now->max_ns; /* a new record is known exactly */
}

uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent)
{
    /* The small subtraction keeps 99.9% of 1000 from rounding up to rank 1000. */
    double rank = ceil(percent / 100 * (double)histogram->count - 1e-9);
    if (rank >= (double)histogram->count)
        return histogram->max_ns;
    uint64_t seen = 0;
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += histogram->buckets[bucket];
        if ((double)seen >= rank)
            return within_extremes(histogram, bucket_middle_ns(bucket));
    }
    return histogram->max_ns;
}

json_t *histogram_to_json(const struct histogram *histogram)
{
    static const struct {
        const char *name;
        double percent;
    } points[] = {{"min", 0},  {"p50", 50},    {"p90", 90},      {"p95", 95},
                  {"p99", 99}, {"p999", 99.9}, {"p9999", 99.99}, {"max", 100}};

    json_t *summary = json_pack("{sI}", "count", (json_int_t)histogram->count);
    if (histogram->count == 0)
        return summary;
    double mean_ns = (double)histogram->sum_ns / (double)histogram->count;
    json_object_set_new(summary, "mean", json_real(mean_ns / 1e3));
    for (size_t i = 0; i < sizeof points / sizeof *points; i++) {
        uint64_t ns = histogram_percentile_ns(histogram, points[i].percent);
        json_object_set_new(summary, points[i].name, json_real((double)ns / 1e3));
    }
    return summary;
}
