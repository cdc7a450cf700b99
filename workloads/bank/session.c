/* The course of a run on the bank. */
#include "workloads/bank/session.h"

#include "workloads/bank/bank.h"

struct session_shared {
    uint64_t scale;
};

void session_plan(uint64_t scale, struct trial_needs *needs)
{
    needs->shared_bytes = sizeof(struct session_shared);
    needs->data_bytes = bank_bytes(scale);
    needs->commits = bank_rows(scale, BANK_ACCOUNTS) / BANK_LOAD_BATCH_ROWS + BANK_TABLES;
}

/* One worker loads in key order, which leaves every engine with its fullest blocks. */
static bool load(struct worker *worker, struct failure *why)
{
    const struct session_shared *shared = worker->trial->shared;
    return worker->index != 0 || bank_load(worker->store, shared->scale, worker->abandon, why);
}

static void add_counters(json_t *counters, const struct store_stats *before,
                         const struct store_stats *after)
{
    for (size_t i = 0; i < after->counter_count; i++) {
        const struct store_counter *counter = &after->counters[i];
        uint64_t start = store_counter(before, counter->name);
        json_set_count(counters, counter->name,
                       counter->value > start ? counter->value - start : 0);
    }
}

bool session_run(struct trial *trial, const struct session *session, struct phase_outcome *outcome,
                 json_t *result, struct failure *why)
{
    const struct phase loading = {.name = "loading", .work = load, .untimed = true};
    const struct phase working = {
        .name = session->name, .work = session->work, .duration_s = session->duration_s};
    ((struct session_shared *)trial->shared)->scale = session->scale;

    struct store *store = trial->store;
    struct store_stats before;
    struct store_stats after;
    if (!trial_run_phase(trial, &loading, NULL, why) ||
        !store_succeeded(store, store_read_stats(store, &before), why) ||
        !trial_run_phase(trial, &working, outcome, why) ||
        !store_succeeded(store, store_read_stats(store, &after), why))
        return false;
    add_counters(json_child_object(result, "session_counters"), &before, &after);
    if (store->engine->end_unit && store->config.settings.batch > 1)
        score_warn(result, "batch-unused",
                   "--batch changed nothing: in this workload every request commits by itself.");
    return true;
}

void session_score_writes(json_t *result)
{
    static const struct {
        const char *counter, *phase, *name;
    } shown[] = {
        {"blocks_written_by_epoch", "dirty blocks written", "by epochs"},
        {"blocks_written_by_background", "dirty blocks written", "in the background"},
        {"blocks_written_by_client", "dirty blocks written", "by clients"},
        {"blocks_written", "dirty blocks written", "in all"},
        {"buffers_allocated", "buffers and epochs", "buffers allocated"},
        {"epochs_timed", "buffers and epochs", "epochs timed"},
        {"epochs_requested", "buffers and epochs", "epochs requested"},
        {"background_rounds_stopped", "buffers and epochs", "rounds stopped"},
    };
    const json_t *counters = json_object_get(result, "session_counters");
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        if (json_object_get(counters, shown[i].counter))
            score_add(result, shown[i].phase, shown[i].name, "",
                      json_get_real(counters, shown[i].counter), SCORE_EXPLAINS);
}

void session_score_latency(json_t *result, const char *phase, const struct histogram *latency,
                           double ranked_percent)
{
    static const struct {
        const char *name;
        double percent;
    } shown[] = {{"median", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"worst", 100}};
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        score_latency(result, phase, shown[i].name, latency, shown[i].percent,
                      shown[i].percent == ranked_percent ? SCORE_RANKS_LOWER : SCORE_LOWER);
}

void session_check_backlog(json_t *result, const char *option, uint64_t served, uint64_t unserved)
{
    if (unserved > served / 50)
        score_warn(
            result, option,
            "The run ended behind --%s, with %s of %s requests not served. Latency then includes "
            "time in the queue, which grows with --duration if the rate cannot be kept up.",
            option, format_count(unserved).text, format_count(served + unserved).text);
}
