/* A time series of bounded length. */
#include "workloads/trial/samples.h"

#include <math.h>

/* Just under two ticks of the coordinator, so that every second tick takes a sample. */
#define FIRST_INTERVAL_S 0.095

bool samples_are_due(const struct samples *samples, double t_s)
{
    double last_s = samples->count ? samples->points[samples->count - 1].t_s : 0;
    return t_s - last_s >= ldexp(FIRST_INTERVAL_S, (int)samples->doublings);
}

/* Totals need only the later point, but a stall in the earlier one must survive. */
static struct sample merged(const struct sample *earlier, struct sample later)
{
    if (!later.has_latency)
        later.p50_ns = earlier->p50_ns;
    if (earlier->p99_ns > later.p99_ns)
        later.p99_ns = earlier->p99_ns;
    if (earlier->max_ns > later.max_ns)
        later.max_ns = earlier->max_ns;
    later.has_latency |= earlier->has_latency;
    return later;
}

void samples_add(struct samples *samples, const struct sample *sample)
{
    if (samples->count == SAMPLES_MAX) {
        samples->count /= 2;
        samples->doublings++;
        for (size_t i = 0; i < samples->count; i++)
            samples->points[i] = merged(&samples->points[2 * i], samples->points[2 * i + 1]);
    }
    samples->points[samples->count++] = *sample;
}

json_t *samples_to_json(const struct samples *samples, const struct workload *workload)
{
    json_t *series = json_array();
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->points[i];
        json_t *point = json_object();
        json_set_real(point, "t_s", sample->t_s);
        json_set_text(point, "phase", sample->phase);
        for (size_t which = 0; which < WORKLOAD_COUNTS_MAX && workload->counts[which]; which++)
            json_set_count(point, workload->counts[which], sample->counts[which]);
        if (workload->uses_store)
            json_set_count(point, "epochs", sample->epochs);
        if (sample->database_bytes)
            json_set_count(point, "database_bytes", sample->database_bytes);
        if (sample->has_latency) {
            json_set_real(point, "p50_us", (double)sample->p50_ns / 1e3);
            json_set_real(point, "p99_us", (double)sample->p99_ns / 1e3);
            json_set_real(point, "max_us", (double)sample->max_ns / 1e3);
        }
        json_array_append_new(series, point);
    }
    return series;
}
