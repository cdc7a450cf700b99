/* --workload kv: the usual key-value benchmarks, which show how an engine does on keys and access
 * patterns other than those of 3n+1. Four phases follow db_bench, and the mix follows YCSB. */
#include "workloads/kv/phases.h"
#include "workloads/support/score.h"

#include <inttypes.h>

static bool operations_given(const struct setting *setting, const void *values)
{
    (void)setting;
    return ((const struct kv_settings *)values)->operations > 0;
}

static const struct setting kv_table[] = {
    {COUNT_SETTING("records", struct kv_settings, records), .preset = "1M", .min = 1, .max = 1e12,
     .help = "Records that each of the two fills stores"},
    {COUNT_SETTING("operations", struct kv_settings, operations), .preset_help = "as --records",
     .min = 1, .max = 1e12, .applies = operations_given,
     .help = "Operations in the random read, and in the mix"},
    {SIZE_SETTING("value-size", struct kv_settings, value_bytes), .preset = "100",
     .min = KV_HEADER_BYTES, .max = STORE_VALUE_MAX, .help = "Size of each value"},
    {REAL_SETTING("update-percent", struct kv_settings, update_percent), .preset = "50", .max = 100,
     .help = "Share of updates in the mix"},
    {REAL_SETTING("zipf", struct kv_settings, zipf), .preset = "0.99", .max = 0.999,
     .help = "Skew of the mix; 0 is uniform"},
    {REAL_SETTING("compressibility", struct kv_settings, compressibility_percent), .preset = "0",
     .max = 100, .help = "Percentage of the data that compression can take away"},
    {0},
};

static bool kv_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    (void)why;
    const struct kv_settings *settings = trial->settings;
    needs->shared_bytes = sizeof(struct kv_shared);
    needs->data_bytes = 2 * settings->records * (KV_KEY_BYTES + settings->value_bytes);
    uint64_t updates = (uint64_t)((double)kv_operations(settings) * settings->update_percent / 100);
    needs->commits = 2 * settings->records + updates;
    needs->rewritten_bytes = updates * (KV_KEY_BYTES + settings->value_bytes);
    needs->memory_bytes = settings->records * sizeof(uint64_t);
    return true;
}

static bool run_and_score(struct trial *trial, struct phase phase, json_t *result,
                          struct phase_outcome *outcome, struct failure *why)
{
    if (!trial_run_phase(trial, &phase, outcome, why))
        return false;
    const struct kv_settings *settings = trial->settings;
    uint64_t written_bytes = outcome->counts[KV_UPDATES] * (KV_KEY_BYTES + settings->value_bytes);
    json_set_count(result, "payload_bytes",
                   json_get_count(result, "payload_bytes") + written_bytes);
    score_add(result, phase.name, "throughput", "op/s",
              (double)outcome->counts[KV_OPERATIONS] / outcome->elapsed_s, SCORE_RANKS_HIGHER);
    score_latency(result, phase.name, "p99 read", &outcome->latencies[KV_READ_LATENCY], 99,
                  SCORE_LOWER);
    score_latency(result, phase.name, "p99 update", &outcome->latencies[KV_UPDATE_LATENCY], 99,
                  SCORE_LOWER);
    if (outcome->time_limited)
        score_warn(result, "phase_cut_short",
                   "The time limit ended the %s early. A phase that is cut short does less work, "
                   "and a fill leaves "
                   "fewer records for the later phases.",
                   phase.name);
    return true;
}

static bool kv_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct kv_settings *settings = trial->settings;
    struct kv_shared *shared = trial->shared;
    const uint64_t records = settings->records;
    const uint64_t operations = kv_operations(settings);
    const struct phase before_scan[] = {
        {.name = "sequential fill", .work = kv_fill_in_order, .goal = records},
        {.name = "random fill", .work = kv_fill_at_random, .goal = records},
        {.name = "random read", .work = kv_read_at_random, .goal = operations},
    };
    const struct phase scan = {.name = "scan", .work = kv_scan, .goal = records};
    const struct phase mix = {.name = "Zipfian mix", .work = kv_mix, .goal = operations};

    struct phase_outcome outcome;
    kv_values_init(&shared->values, settings->value_bytes, settings->compressibility_percent,
                   trial->seed);
    for (size_t i = 0; i < G_N_ELEMENTS(before_scan); i++)
        if (!run_and_score(trial, before_scan[i], result, &outcome, why))
            return false;
    if (!run_and_score(trial, scan, result, &outcome, why))
        return false;
    uint64_t stored = shared->scattered.stored;
    if (!outcome.time_limited && outcome.counts[KV_OPERATIONS] != stored)
        return failed(why, "the scan found %" PRIu64 " of %" PRIu64 " records",
                      outcome.counts[KV_OPERATIONS], stored);
    shared->popularity = zipf_prepare(stored, settings->zipf);
    return run_and_score(trial, mix, result, &outcome, why);
}

const struct workload kv_workload = {
    .name = "kv",
    .summary = "Sequential and random fill, random read, scan, and a Zipfian read-update mix",
    .settings = kv_table,
    .settings_bytes = sizeof(struct kv_settings),
    .preset_workers = "1",
    .uses_store = true,
    .counts = {[KV_OPERATIONS] = "operations", [KV_UPDATES] = "updates"},
    .latencies = {[KV_READ_LATENCY] = "read", [KV_UPDATE_LATENCY] = "update"},
    .plan = kv_plan,
    .run = kv_run,
    .verify = kv_verify,
};
