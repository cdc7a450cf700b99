/* The commit workload: clients append one small row after another, each in a transaction. There is
 * nothing to load and next to nothing to compute, so with --commit sync it measures the commit. */
#include "workloads/bank/bank.h"
#include "workloads/support/clock.h"
#include "workloads/support/random.h"
#include "workloads/support/score.h"

#include <inttypes.h>

#define ROWS_PER_CLIENT UINT64_C(1000000000000)

enum {
    KEY_DIGITS = 16,
    ROW_BYTES = 200,
    GUESSED_RATE_PER_S = 50000,
};

struct commit_settings {
    double duration_s;
};

static const struct setting commit_table[] = {
    {SECONDS_SETTING("duration", struct commit_settings, duration_s), .preset = "10s", .min = 0.01,
     .max = 1e6, .help = "How long the clients work"},
    {0},
};

/* The value is noise that follows from the row's number, so that it can be checked. */
struct row {
    struct bank_key key;
    unsigned char value[ROW_BYTES];
};

static struct row make_row(uint32_t client, uint64_t sequence)
{
    struct row row = {.key = bank_key("row", client * ROWS_PER_CLIENT + sequence, KEY_DIGITS)};
    struct random random = random_seeded(client, sequence);
    random_fill(&random, row.value, sizeof row.value);
    return row;
}

static enum store_status put_row(struct store *store, void *context)
{
    const struct row *row = context;
    return store_put(store, bank_key_bytes(&row->key), (struct store_bytes){row->value, ROW_BYTES});
}

static bool append_rows(struct worker *worker, struct failure *why)
{
    struct store *store = worker->store;
    uint64_t *appended = (uint64_t *)worker->trial->shared + worker->index, sequence = 0;
    do {
        struct row row = make_row(worker->index, sequence++);
        uint64_t start_ns = clock_now_ns();
        if (!store_succeeded(store, store_transact(store, STORE_AS_CONFIGURED, put_row, &row),
                             why) ||
            !store_succeeded(store, store_publish(store), why))
            return false;
        histogram_record(&worker->latencies[0], clock_now_ns() - start_ns);
        worker_count(worker, 0, 1);
        worker_await_turn(worker);
    } while (!worker_should_stop(worker));
    *appended = sequence;
    return true;
}

static bool commit_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct commit_settings *settings = trial->settings;
    const struct phase phase = {
        .name = "commits", .work = append_rows, .duration_s = settings->duration_s};
    struct phase_outcome outcome;
    if (!trial_run_phase(trial, &phase, &outcome, why))
        return false;
    uint64_t commits = outcome.counts[0];
    json_set_count(result, "transactions", commits);
    json_set_count(result, "payload_bytes", commits * (make_row(0, 0).key.size + ROW_BYTES));
    score_add(result, "commits", "rate", "tx/s", (double)commits / outcome.elapsed_s,
              SCORE_RANKS_HIGHER);
    score_latency(result, "commits", "median", &outcome.latencies[0], 50, SCORE_LOWER);
    score_latency(result, "commits", "p99", &outcome.latencies[0], 99, SCORE_LOWER);
    return true;
}

/* The row that a scan should meet next. */
struct expected {
    const struct trial *trial;
    uint32_t client;
    uint64_t sequence;
    bool wrong;
};

static bool check_row(void *context, struct store_bytes key, struct store_bytes value)
{
    struct expected *next = context;
    struct row row = make_row(next->client, next->sequence);
    next->wrong = next->client == next->trial->workers || key.size != row.key.size ||
                  value.size != ROW_BYTES || memcmp(key.data, row.key.text, key.size) != 0 ||
                  memcmp(value.data, row.value, ROW_BYTES) != 0;
    if (!next->wrong && ++next->sequence == ((uint64_t *)next->trial->shared)[next->client]) {
        next->client++;
        next->sequence = 0;
    }
    return !next->wrong;
}

static bool commit_verify(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    struct store *store = trial->store;
    struct expected next = {.trial = trial};
    if (!store_succeeded(store, store_scan(store, (struct store_bytes){"", 0}, check_row, &next),
                         why))
        return false;
    if (next.wrong || next.client < trial->workers)
        return failed(why, "the rows differ from those committed, at row %" PRIu64 " of client %u",
                      next.sequence + 1, next.client + 1);
    return store_succeeded(store, store_publish(store), why);
}

static bool commit_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    (void)why;
    const struct commit_settings *settings = trial->settings;
    needs->shared_bytes = trial->workers * sizeof(uint64_t);
    needs->commits = (uint64_t)(GUESSED_RATE_PER_S * settings->duration_s);
    needs->data_bytes = needs->commits * (make_row(0, 0).key.size + ROW_BYTES);
    needs->speed_guessed = true;
    needs->timed_s = settings->duration_s;
    needs->can_take_turns = true;
    return true;
}

const struct workload commit_workload = {
    .name = "commit",
    .summary = "One small row a transaction: what a commit costs, and nothing else",
    .settings = commit_table,
    .settings_bytes = sizeof(struct commit_settings),
    .preset_workers = "1",
    .uses_store = true,
    .counts = {"operations"},
    .latencies = {"transaction"},
    .latency_over_time = true,
    .plan = commit_plan,
    .run = commit_run,
    .verify = commit_verify,
};
