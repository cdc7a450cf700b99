/* A workload that the program does not have: it stores a number of keys, and counts them. */
#include "workloads/support/score.h"
#include "workloads/workload.h"

struct tally_settings {
    uint64_t keys;
};

static const struct setting tally_table[] = {
    {COUNT_SETTING("keys", struct tally_settings, keys), .preset = "100", .min = 1,
     .help = "Keys that each worker stores"},
    {0},
};

static bool plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    (void)why;
    needs->commits = trial->workers * ((const struct tally_settings *)trial->settings)->keys;
    needs->data_bytes = needs->commits * 2 * sizeof(uint64_t);
    return true;
}

static bool store_keys(struct worker *worker, struct failure *why)
{
    const struct tally_settings *settings = worker->trial->settings;
    for (uint64_t i = 0; i < settings->keys && !worker_should_stop(worker); i++) {
        uint64_t key[] = {worker->index, i};
        enum store_status status = store_put(worker->store, (struct store_bytes){key, sizeof key},
                                             (struct store_bytes){"", 0});
        if (!store_succeeded(worker->store, status, why))
            return false;
        worker_count(worker, 0, 1);
    }
    return true;
}

static bool run(struct trial *trial, json_t *result, struct failure *why)
{
    struct phase_outcome outcome;
    if (!trial_run_phase(trial, &(struct phase){.name = "storing", .work = store_keys}, &outcome,
                         why))
        return false;
    json_set_count(result, "stored", outcome.counts[0]);
    score_add(result, "storing", "rate", "keys/s", (double)outcome.counts[0] / outcome.elapsed_s,
              SCORE_RANKS_HIGHER);
    return true;
}

static bool count_key(void *count, struct store_bytes key, struct store_bytes value)
{
    (void)key, (void)value;
    return ++*(uint64_t *)count;
}

static bool verify(struct trial *trial, json_t *result, struct failure *why)
{
    uint64_t count = 0;
    enum store_status status =
        store_scan(trial->store, (struct store_bytes){"", 0}, count_key, &count);
    return store_succeeded(trial->store, status, why) &&
           (count == json_get_count(result, "stored") || failed(why, "some keys are missing"));
}

const struct workload key_tally_workload = {
    .name = "key-tally",
    .summary = "Stores keys, and counts them",
    .settings = tally_table,
    .settings_bytes = sizeof(struct tally_settings),
    .preset_workers = "1",
    .uses_store = true,
    .counts = {"operations"},
    .plan = plan,
    .run = run,
    .verify = verify,
};
