/* A latency histogram of fixed size and no upper limit: each power of two is cut into 32 buckets,
 * so a percentile is within 2% of the truth. All zeroes is an empty one. It holds no pointer, so
 * it can live in shared memory, where one process records and another may take a rough copy. */
#ifndef WORKLOADS_SUPPORT_HISTOGRAM_H
#define WORKLOADS_SUPPORT_HISTOGRAM_H

#include <jansson.h>
#include <stdint.h>

enum {
    HISTOGRAM_FINE_BITS = 5,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_FINE_BITS + 1) << HISTOGRAM_FINE_BITS,
};

struct histogram {
    uint64_t count, sum_ns, min_ns, max_ns;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_record(struct histogram *histogram, uint64_t ns);
void histogram_merge(struct histogram *into, const struct histogram *from);

/* What was recorded after the copy `before` was taken. */
void histogram_since(struct histogram *interval, const struct histogram *now,
                     const struct histogram *before);

/* `percent` is 0..100. The result lies between the minimum and the maximum; 0 when empty. */
uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent);

/* In microseconds: {"count", "min", "mean", "p50", "p90", "p95", "p99", "p999", "p9999", "max"};
 * only "count" when empty. */
json_t *histogram_to_json(const struct histogram *histogram);

#endif
