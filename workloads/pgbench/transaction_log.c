/* From pgbench's lines to latencies over time, in memory that does not grow with the run. */
#include "workloads/pgbench/transaction_log.h"

#include "workloads/support/clock.h"
#include "workloads/trial/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_INTERVAL_S 0.1

enum {
    FIELD_LATENCY_US = 2,
    FIELD_END_S = 4,
    FIELD_END_US,
    FIELD_LAG_US,
    FIELDS,
};

struct transaction_log *transaction_log_new(double duration_s)
{
    struct transaction_log *log = g_new0(struct transaction_log, 1);
    log->interval_us =
        llround(G_USEC_PER_SEC * fmax(SHORTEST_INTERVAL_S, duration_s / LOG_INTERVALS_MAX));
    return log;
}

static bool take_line(struct transaction_log *log, char *line, struct failure *why)
{
    int64_t fields[FIELDS] = {0};
    char *next = line;
    for (int i = 0; i < FIELDS && (*next || i < FIELD_LAG_US); i++) {
        const char *start = next;
        fields[i] = strtoll(start, &next, 10);
        if (next == start)
            return failed(why, "pgbench logged '%.100s', which is no finished transaction", line);
    }
    /* Before version 14 it times by the clock of the day, which may be set back. */
    int64_t latency_us = MAX(fields[FIELD_LATENCY_US], 0);
    int64_t end_us = fields[FIELD_END_S] * G_USEC_PER_SEC + fields[FIELD_END_US];
    if (log->all.count == 0)
        log->origin_us = end_us - latency_us;
    if (end_us >= log->last_end_us) {
        log->last_end_us = end_us;
        log->last_lag_us = fields[FIELD_LAG_US];
    }
    int64_t interval =
        CLAMP((end_us - log->origin_us) / log->interval_us, 0, LOG_INTERVALS_MAX - 1);
    histogram_record(&log->intervals[interval], (uint64_t)latency_us * NS_PER_US);
    histogram_record(&log->all, (uint64_t)latency_us * NS_PER_US);
    return true;
}

bool transaction_log_take(struct transaction_log *log, GString *text, struct failure *why)
{
    char *line = text->str;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!take_line(log, line, why))
            return false;
    }
    g_string_erase(text, 0, line - text->str);
    return true;
}

json_t *transaction_log_samples(const struct transaction_log *log, const struct workload *workload,
                                const char *phase, double elapsed_s)
{
    double interval_s = (double)log->interval_us / G_USEC_PER_SEC;
    long count = CLAMP(lround(elapsed_s / interval_s), 1, LOG_INTERVALS_MAX);
    g_autofree struct samples *samples = g_new0(struct samples, 1);
    struct sample sample = {0};
    g_strlcpy(sample.phase, phase, sizeof sample.phase);
    for (long i = 0; i < count; i++) {
        bool is_last = i == count - 1;
        struct histogram latency = log->intervals[i];
        for (long later = count; is_last && later < LOG_INTERVALS_MAX; later++)
            histogram_merge(&latency, &log->intervals[later]);
        sample.t_s = is_last ? elapsed_s : (double)(i + 1) * interval_s;
        sample.counts[0] += latency.count;
        sample.has_latency = latency.count > 0;
        sample.p50_ns = histogram_percentile_ns(&latency, 50);
        sample.p99_ns = histogram_percentile_ns(&latency, 99);
        sample.max_ns = latency.max_ns;
        samples_add(samples, &sample);
    }
    return samples_to_json(samples, workload);
}
