/* The tpcb workload: clients make deposits at a bank, as in pgbench. Its subject is what
 * checkpoints do to throughput and to latency. */
#include "workloads/bank/pacer.h"
#include "workloads/bank/session.h"
#include "workloads/tpcb/ledger.h"

#include <inttypes.h>

struct tpcb_settings {
    uint64_t scale;
    double duration_s;
    double rate_per_s;
    bool maintenance;
};

static const struct setting tpcb_table[] = {
    {COUNT_SETTING("scale", struct tpcb_settings, scale), .preset = "10", .min = 1,
     .max = BANK_SCALE_MAX, .help = "Branches, each with 10 tellers and 100,000 accounts (12 MB)"},
    {SECONDS_SETTING("duration", struct tpcb_settings, duration_s), .preset = "30s", .min = 0.01,
     .max = 1e6, .help = "How long the clients work"},
    {REAL_SETTING("rate", struct tpcb_settings, rate_per_s), .preset = "0", .max = 1e7,
     .help = "Transactions a second, of all clients together; 0 is as many as they can"},
    {SWITCH_SETTING("maintenance", struct tpcb_settings, maintenance), .preset = "on",
     .help = "Afterwards, time the engine's own VACUUM or reorg; LMDB has none"},
    {0},
};

enum {
    COUNT_TRANSACTIONS,
    COUNT_UNSERVED,
};

static bool serve_deposits(struct worker *worker, struct failure *why)
{
    const struct trial *trial = worker->trial;
    const struct tpcb_settings *settings = trial->settings;
    struct random random = random_seeded(trial->seed, worker->index);
    struct pacer pacer = pacer_new(worker, settings->rate_per_s, worker->index, trial->workers,
                                   &worker->latencies[0]);
    for (uint64_t sequence = 0; pacer_await(&pacer); sequence++) {
        struct deposit deposit = ledger_draw(&random, settings->scale, worker->index, sequence);
        if (!ledger_deposit(worker->store, &deposit, why))
            return false;
        pacer_served(&pacer);
        worker_count(worker, COUNT_TRANSACTIONS, 1);
        worker_await_turn(worker);
    }
    worker_count(worker, COUNT_UNSERVED, pacer_finish(&pacer));
    return true;
}

static void add_scores(const struct tpcb_settings *settings, const struct phase_outcome *outcome,
                       json_t *result)
{
    uint64_t transactions = outcome->counts[COUNT_TRANSACTIONS];
    uint64_t unserved = outcome->counts[COUNT_UNSERVED];
    json_set_count(result, "transactions", transactions);
    json_set_count(result, "unserved", unserved);
    json_set_count(result, "payload_bytes",
                   bank_bytes(settings->scale) + transactions * LEDGER_DEPOSIT_BYTES);

    /* A rate that the user fixed says nothing about the case. */
    score_add(result, "transactions", "rate", "tx/s",
              pacer_achieved_rate(settings->rate_per_s, transactions, outcome->elapsed_s),
              settings->rate_per_s > 0 ? SCORE_HIGHER : SCORE_RANKS_HIGHER);
    session_score_latency(result, "latency", &outcome->latencies[0], 99);
    session_check_backlog(result, "rate", transactions, unserved);
}

/* The checkpoint is part of the pass, so that putting its writes off earns nothing. */
static bool maintain(struct worker *worker, struct failure *why)
{
    struct store *store = worker->store;
    return worker->index != 0 || (store_succeeded(store, store_maintain(store), why) &&
                                  store_succeeded(store, store_checkpoint(store), why));
}

static bool time_maintenance(struct trial *trial, json_t *result, struct failure *why)
{
    /* "Untimed" keeps it out of the clients' elapsed time and samples. */
    const struct phase phase = {.name = "maintenance", .work = maintain, .untimed = true};
    struct phase_outcome outcome;
    if (!trial_run_phase(trial, &phase, &outcome, why))
        return false;
    score_add(result, "maintenance", "time", "s", outcome.elapsed_s, SCORE_RANKS_LOWER);
    return true;
}

static bool tpcb_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct tpcb_settings *settings = trial->settings;
    const struct session session = {"transactions", settings->scale, settings->duration_s,
                                    serve_deposits};
    struct phase_outcome outcome;
    if (!session_run(trial, &session, &outcome, result, why))
        return false;
    add_scores(settings, &outcome, result);
    if (settings->maintenance && trial->store->engine->maintain &&
        !time_maintenance(trial, result, why))
        return false;
    session_score_writes(result);
    return true;
}

static bool tpcb_verify(struct trial *trial, json_t *result, struct failure *why)
{
    const struct tpcb_settings *settings = trial->settings;
    struct audit audit;
    if (!ledger_audit(trial->store, settings->scale, &audit, why))
        return false;
    uint64_t committed = json_get_count(result, "transactions");
    if (audit.deposits != committed)
        return failed(why, "%" PRIu64 " transactions committed, but the history has %" PRIu64,
                      committed, audit.deposits);
    json_object_set_new(result, "total_balance", json_integer(audit.total));
    return true;
}

static bool tpcb_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct tpcb_settings *settings = trial->settings;
    if (settings->rate_per_s > 0 && settings->rate_per_s * settings->duration_s < 1)
        return failed(why, "--rate allows less than one transaction in --duration");
    session_plan(settings->scale, needs);

    /* The history grows by a line a transaction; without a fixed rate, at a guess. */
    const double line_bytes = 74;
    double rate_per_s = settings->rate_per_s > 0 ? settings->rate_per_s : 50000;
    double transactions = rate_per_s * settings->duration_s;
    needs->data_bytes += (uint64_t)(transactions * line_bytes);
    needs->rewritten_bytes = (uint64_t)(transactions * (LEDGER_DEPOSIT_BYTES - line_bytes));
    needs->commits += (uint64_t)transactions;
    needs->timed_s = settings->duration_s;
    needs->can_take_turns = settings->rate_per_s == 0;
    needs->speed_guessed = settings->rate_per_s == 0;
    return true;
}

const struct workload tpcb_workload = {
    .name = "tpcb",
    .summary = "Bank transactions as in TPC-B and pgbench: throughput against latency",
    .settings = tpcb_table,
    .settings_bytes = sizeof(struct tpcb_settings),
    .preset_workers = "4",
    .uses_store = true,
    .counts = {[COUNT_TRANSACTIONS] = "operations", [COUNT_UNSERVED] = "unserved"},
    .latencies = {"transaction"},
    .latency_over_time = true,
    .plan = tpcb_plan,
    .run = tpcb_run,
    .verify = tpcb_verify,
};
