/* The read-under-write workload: what a steady writer costs the readers beside it.
 *
 * Readers make requests of 15 queries at a fixed rate. One more process updates random accounts,
 * as a replica that applies changes would. Its nth update stores n in an account that follows from
 * n, so anybody can tell whether a balance is one that the account was ever given. */
#include "workloads/bank/bank.h"
#include "workloads/bank/pacer.h"
#include "workloads/bank/session.h"
#include "workloads/support/random.h"

#include <inttypes.h>

enum {
    LOOKUPS_PER_REQUEST = 12,
    SCANS_PER_REQUEST = 3,
    ROWS_PER_SCAN = 20,
    UPDATES_CHECKED = 10000,
};

struct reading_settings {
    uint64_t scale;
    double duration_s;
    double rate_per_s;
    uint64_t write_rate_per_s;
};

static const struct setting reading_table[] = {
    {COUNT_SETTING("scale", struct reading_settings, scale), .preset = "40", .min = 1,
     .max = BANK_SCALE_MAX, .help = "Hundreds of thousands of accounts, at 12 MB each"},
    {SECONDS_SETTING("duration", struct reading_settings, duration_s), .preset = "30s", .min = 0.01,
     .max = 1e6, .help = "How long the readers and the writer work"},
    {REAL_SETTING("rate", struct reading_settings, rate_per_s), .preset = "200", .max = 1e7,
     .help = "Requests a second, of all readers together; 0 is as many as they can"},
    {COUNT_SETTING("write-rate", struct reading_settings, write_rate_per_s), .preset = "500",
     .max = 1e7, .help = "Updates a second by the writer; 0 leaves the readers alone"},
    {0},
};

/* Each indexes both the counts and the latencies, as far as they go. */
enum {
    REQUESTS,
    UPDATES,
    REQUESTS_UNSERVED,
    UPDATES_UNSERVED,
};

static uint32_t account_count(const struct trial *trial)
{
    return bank_rows(((const struct reading_settings *)trial->settings)->scale, BANK_ACCOUNTS);
}

/* Updates count from 1. */
static uint32_t account_of_update(const struct trial *trial, int64_t update)
{
    struct random random = random_seeded(~trial->seed, (uint64_t)update);
    return (uint32_t)random_below(&random, account_count(trial));
}

struct inspection {
    const struct trial *trial;
    uint64_t wrong_balances;
};

static void inspect(void *context, uint32_t account, int64_t balance)
{
    struct inspection *inspection = context;
    if (balance != 0 && account_of_update(inspection->trial, balance) != account)
        inspection->wrong_balances++;
}

static bool inspection_passed(const struct inspection *inspection, struct failure *why)
{
    return inspection->wrong_balances == 0 ||
           failed(why, "an account holds a balance that the writer never gave it");
}

static bool make_request(struct worker *worker, struct random *random, struct failure *why)
{
    struct store *store = worker->store;
    struct inspection inspection = {.trial = worker->trial};
    uint32_t accounts = account_count(worker->trial);
    for (int i = 0; i < LOOKUPS_PER_REQUEST; i++) {
        uint32_t account = (uint32_t)random_below(random, accounts);
        int64_t balance = 0;
        if (!store_succeeded(store, bank_get(store, BANK_ACCOUNTS, account, &balance), why))
            return false;
        inspect(&inspection, account, balance);
    }
    for (int i = 0; i < SCANS_PER_REQUEST; i++) {
        uint32_t first = (uint32_t)random_below(random, accounts - ROWS_PER_SCAN + 1);
        if (!bank_scan(store, BANK_ACCOUNTS, first, ROWS_PER_SCAN, inspect, &inspection, why))
            return false;
    }
    return store_succeeded(store, store_publish(store), why) && inspection_passed(&inspection, why);
}

static bool be_reader(struct worker *worker, struct failure *why)
{
    const struct trial *trial = worker->trial;
    const struct reading_settings *settings = trial->settings;
    struct random random = random_seeded(trial->seed, worker->index);
    struct pacer pacer = pacer_new(worker, settings->rate_per_s, worker->index, trial->workers,
                                   &worker->latencies[REQUESTS]);
    while (pacer_await(&pacer)) {
        if (!make_request(worker, &random, why))
            return false;
        pacer_served(&pacer);
        worker_count(worker, REQUESTS, 1);
    }
    worker_count(worker, REQUESTS_UNSERVED, pacer_finish(&pacer));
    return true;
}

/* Plain updates, not transactions, so that --commit decides whether each waits for the disk. */
static bool be_writer(struct worker *worker, struct failure *why)
{
    const struct reading_settings *settings = worker->trial->settings;
    struct store *store = worker->store;
    struct pacer pacer =
        pacer_new(worker, (double)settings->write_rate_per_s, 0, 1, &worker->latencies[UPDATES]);
    for (int64_t update = 1; pacer_await(&pacer); update++) {
        uint32_t account = account_of_update(worker->trial, update);
        if (!store_succeeded(store, bank_put(store, BANK_ACCOUNTS, account, update), why) ||
            !store_succeeded(store, store_publish(store), why))
            return false;
        pacer_served(&pacer);
        worker_count(worker, UPDATES, 1);
    }
    worker_count(worker, UPDATES_UNSERVED, pacer_finish(&pacer));
    return true;
}

static bool read_or_write(struct worker *worker, struct failure *why)
{
    return worker->index < worker->trial->workers ? be_reader(worker, why) : be_writer(worker, why);
}

static bool reading_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct reading_settings *settings = trial->settings;
    const struct session session = {"requests", settings->scale, settings->duration_s,
                                    read_or_write};
    struct phase_outcome outcome;
    if (!session_run(trial, &session, &outcome, result, why))
        return false;

    const uint64_t *counts = outcome.counts;
    uint64_t update_bytes = bank_row_key(BANK_ACCOUNTS, 0).size + BANK_ROW_BYTES;
    json_set_count(result, "requests", counts[REQUESTS]);
    json_set_count(result, "unserved", counts[REQUESTS_UNSERVED]);
    json_set_count(result, "updates", counts[UPDATES]);
    json_set_count(result, "payload_bytes",
                   bank_bytes(settings->scale) + counts[UPDATES] * update_bytes);

    const struct histogram *requests = &outcome.latencies[REQUESTS];
    session_score_latency(result, "request latency", requests, 99);
    score_add(result, "request latency", "mean", "us",
              (double)requests->sum_ns / (double)requests->count / 1e3, SCORE_LOWER);
    if (settings->write_rate_per_s > 0) {
        score_add(result, "the writer", "rate", "updates/s",
                  pacer_achieved_rate((double)settings->write_rate_per_s, counts[UPDATES],
                                      outcome.elapsed_s),
                  SCORE_HIGHER);
        session_score_latency(result, "the writer", &outcome.latencies[UPDATES], 0);
    }
    session_score_writes(result);
    session_check_backlog(result, "rate", counts[REQUESTS], counts[REQUESTS_UNSERVED]);
    session_check_backlog(result, "write-rate", counts[UPDATES], counts[UPDATES_UNSERVED]);
    return true;
}

/* Every account must be whole, and hold the latest of the last updates that went to it. */
static bool reading_verify(struct trial *trial, json_t *result, struct failure *why)
{
    struct store *store = trial->store;
    struct inspection inspection = {.trial = trial};
    if (!bank_scan(store, BANK_ACCOUNTS, 0, account_count(trial), inspect, &inspection, why) ||
        !inspection_passed(&inspection, why))
        return false;

    int64_t last = (int64_t)json_get_count(result, "updates");
    for (int64_t update = last; update > 0 && update > last - UPDATES_CHECKED; update--) {
        uint32_t account = account_of_update(trial, update);
        int64_t balance = 0;
        if (!store_succeeded(store, bank_get(store, BANK_ACCOUNTS, account, &balance), why))
            return false;
        if (balance < update)
            return failed(why, "update %" PRId64 ", to account %" PRIu32 ", was lost", update,
                          account);
    }
    return store_succeeded(store, store_publish(store), why);
}

static bool reading_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct reading_settings *settings = trial->settings;
    if (settings->rate_per_s > 0 && settings->rate_per_s * settings->duration_s < 1)
        return failed(why, "--rate allows less than one request in --duration");
    session_plan(settings->scale, needs);
    uint64_t updates = (uint64_t)((double)settings->write_rate_per_s * settings->duration_s);
    needs->timed_s = settings->duration_s;
    needs->commits += updates;
    needs->rewritten_bytes = updates * (BANK_KEY_MAX + BANK_ROW_BYTES);
    needs->extra_workers = settings->write_rate_per_s > 0;
    return true;
}

const struct workload read_under_write_workload = {
    .name = "read-under-write",
    .summary = "Readers at a fixed rate beside a steady writer",
    .settings = reading_table,
    .settings_bytes = sizeof(struct reading_settings),
    .preset_workers = "2",
    .uses_store = true,
    .counts = {[REQUESTS] = "operations",
               [UPDATES] = "writer_updates",
               [REQUESTS_UNSERVED] = "unserved",
               [UPDATES_UNSERVED] = "writer_unserved"},
    .latencies = {[REQUESTS] = "request", [UPDATES] = "update"},
    .latency_over_time = true,
    .plan = reading_plan,
    .run = reading_run,
    .verify = reading_verify,
};
