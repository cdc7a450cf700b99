/* Runs the clients, with a writer and checkpoints beside them if asked, and scores them as the tpcb
 * and read-under-write workloads do. */
#include "workloads/pgbench/traffic.h"

#include "workloads/bank/session.h"
#include "workloads/pgbench/clients.h"
#include "workloads/pgbench/settings.h"
#include "workloads/pgbench/statistics.h"
#include "workloads/support/process_use.h"
#include "workloads/support/random.h"
#include "workloads/trial/step.h"

#include <inttypes.h>
#include <math.h>

enum {
    LOOKUPS_PER_REQUEST = 12,
    SCANS_PER_REQUEST = 3,
    ROWS_PER_SCAN = 20,
};

/* Of the duration. Arrivals are random, so a little lag is usual. */
#define TOLERATED_LAG_SHARE 0.05

struct traffic {
    struct trial *trial;
    struct clients clients, writer;
    struct program checkpoints;
};

double traffic_duration_s(const struct trial *trial)
{
    double asked_s = ((const struct pgbench_settings *)trial->settings)->duration_s;
    return ceil(trial->time_limit_s > 0 ? fmin(trial->time_limit_s, asked_s) : asked_s);
}

static char *request_script(uint64_t scale)
{
    GString *script = g_string_new("");
    for (int query = 0; query < LOOKUPS_PER_REQUEST + SCANS_PER_REQUEST; query++) {
        int further_rows = query < LOOKUPS_PER_REQUEST ? 0 : ROWS_PER_SCAN - 1;
        g_string_append_printf(script,
                               "\\set aid random(1, 100000 * %" PRIu64 " - %d)\n"
                               "SELECT abalance FROM pgbench_accounts WHERE ",
                               scale, further_rows);
        if (further_rows)
            g_string_append_printf(script, "aid >= :aid ORDER BY aid LIMIT %d;\n", ROWS_PER_SCAN);
        else
            g_string_append(script, "aid = :aid;\n");
    }
    return g_string_free(script, false);
}

static bool start_checkpoints(struct traffic *traffic, const struct site *site, struct failure *why)
{
    const struct pgbench_settings *settings = traffic->trial->settings;
    if (pgbench_epochs_are_timed(settings))
        return true;
    g_autofree char *script = g_strdup_printf("SELECT pg_sleep(%f);\nCHECKPOINT \\watch %f\n",
                                              settings->epoch_s, settings->epoch_s);
    traffic->checkpoints = (struct program){.arguments = PSQL_ARGUMENTS, .input = script};
    return program_start(&traffic->checkpoints, site, why);
}

static bool keep_up(struct traffic *traffic, struct failure *why)
{
    if (traffic->checkpoints.output && !program_is_running(&traffic->checkpoints))
        return program_succeeded(&traffic->checkpoints, why) &&
               failed(why, "psql stopped asking for checkpoints");
    return clients_read_log(&traffic->clients, why) && clients_read_log(&traffic->writer, why) &&
           step_tick(traffic->trial, traffic->clients.log->all.count, why);
}

static bool let_clients_work(struct traffic *traffic, const struct site *site, const char *phase,
                             struct failure *why)
{
    struct clients *clients = &traffic->clients, *writer = &traffic->writer;
    struct step step = {.name = phase, .timed_s = clients->duration_s};
    if (!step_begin(traffic->trial, &step, why) || !clients_start(clients, site, why) ||
        (writer->count && !clients_start(writer, site, why)) ||
        !start_checkpoints(traffic, site, why))
        return false;
    while (program_is_running(&clients->pgbench) || program_is_running(&writer->pgbench)) {
        program_pause();
        if (!keep_up(traffic, why))
            return false;
    }
    program_free(&traffic->checkpoints);
    step_end(traffic->trial, &step);
    return clients_finish(clients, why) && (!writer->count || clients_finish(writer, why));
}

static void check_lag(const struct clients *clients, const char *option, json_t *result)
{
    double lag_s = (double)clients->log->last_lag_us / G_USEC_PER_SEC;
    if (lag_s > TOLERATED_LAG_SHARE * clients->duration_s)
        score_warn(result, option,
                   "The run ended %s behind --%s. Latency then includes time in the queue, which "
                   "grows with --duration if the rate cannot be kept up.",
                   format_seconds(lag_s).text, option);
}

static void add_latency(json_t *result, const char *name, const struct clients *clients)
{
    json_object_set_new(json_child_object(result, "latency_us"), name,
                        histogram_to_json(&clients->log->all));
}

/* A rate that the user fixed says nothing about the case. */
static void score_transactions(const struct clients *clients, json_t *result)
{
    json_set_count(result, "transactions", clients->log->all.count);
    add_latency(result, "transaction", clients);
    score_add(result, "transactions", "rate", "tx/s", clients->achieved_per_s,
              clients->rate_per_s > 0 ? SCORE_HIGHER : SCORE_RANKS_HIGHER);
    session_score_latency(result, "latency", &clients->log->all, 99);
}

static void score_requests(const struct clients *readers, const struct clients *writer,
                           json_t *result)
{
    const struct histogram *requests = &readers->log->all;
    json_set_count(result, "requests", requests->count);
    json_set_count(result, "transactions", writer->count ? writer->log->all.count : 0);
    add_latency(result, "request", readers);
    session_score_latency(result, "request latency", requests, 99);
    score_add(result, "request latency", "mean", "us",
              (double)requests->sum_ns / (double)requests->count / 1e3, SCORE_LOWER);
    score_add(result, "request latency", "rate", "requests/s", readers->achieved_per_s,
              SCORE_HIGHER);
    if (!writer->count)
        return;
    add_latency(result, "transaction", writer);
    score_add(result, "the writer", "rate", "tx/s", writer->achieved_per_s, SCORE_HIGHER);
    session_score_latency(result, "the writer", &writer->log->all, 0);
    check_lag(writer, "write-rate", result);
}

static bool add_timeline(const struct traffic *traffic, const struct cluster *cluster,
                         const char *phase, json_t *result, struct failure *why)
{
    const struct transaction_log *log = traffic->clients.log;
    double elapsed_s = (double)log->all.count / traffic->clients.achieved_per_s;
    json_set_real(result, "elapsed_s", elapsed_s);
    json_object_set_new(result, "samples",
                        transaction_log_samples(log, traffic->trial->workload, phase, elapsed_s));
    g_autofree char *server_log = program_output(&cluster->server, why);
    if (!server_log)
        return false;
    json_auto_t *epochs =
        statistics_epochs(server_log, (double)log->origin_us / G_USEC_PER_SEC, elapsed_s);
    if (json_array_size(epochs))
        json_object_set(result, "epochs", epochs);
    return true;
}

static bool run_and_score(struct trial *trial, struct cluster *cluster, json_t *result,
                          uint64_t *log_bytes, struct failure *why)
{
    const struct pgbench_settings *settings = trial->settings;
    bool reading = settings->script == SCRIPT_READ_UNDER_WRITE;
    const char *phase = reading ? "requests" : "transactions";
    g_autofree char *script = reading ? request_script(settings->scale) : NULL;
    struct traffic traffic = {.trial = trial,
                              .clients = {.count = trial->workers,
                                          .script = script,
                                          .rate_per_s = settings->rate_per_s,
                                          .duration_s = traffic_duration_s(trial),
                                          .seed = trial->seed},
                              .writer = {.count = reading && settings->write_rate_per_s > 0,
                                         .rate_per_s = (double)settings->write_rate_per_s,
                                         .duration_s = traffic_duration_s(trial),
                                         .seed = random_mix(trial->seed) >> 1}};
    bool done = let_clients_work(&traffic, &cluster->site, phase, why) &&
                add_timeline(&traffic, cluster, phase, result, why);
    if (done && reading)
        score_requests(&traffic.clients, &traffic.writer, result);
    else if (done)
        score_transactions(&traffic.clients, result);
    if (done)
        check_lag(&traffic.clients, "rate", result);
    *log_bytes = traffic.clients.log_bytes + traffic.writer.log_bytes;
    program_free(&traffic.checkpoints);
    clients_free(&traffic.writer);
    clients_free(&traffic.clients);
    return done;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

bool traffic_measure(struct trial *trial, struct cluster *cluster, json_t *result,
                     uint64_t *log_bytes, struct failure *why)
{
    json_auto_t *before = statistics_counters(cluster, why);
    struct process_use use_before = process_family_use(cluster->server.process);
    if (!before || !run_and_score(trial, cluster, result, log_bytes, why))
        return false;
    /* By the end of this query, the server has waited for the processes that served the clients. */
    json_auto_t *after = statistics_counters(cluster, why);
    struct process_use use = process_family_use(cluster->server.process);
    if (!after)
        return false;

    const char *name;
    const json_t *total;
    json_object_foreach (after, name, total)
        json_set_count(json_child_object(result, "session_counters"), name,
                       growth(json_get_count(before, name), (uint64_t)json_integer_value(total)));
    json_t *server = json_child_object(result, "server");
    json_set_real(server, "cpu_s", fmax(0, use.cpu_s - use_before.cpu_s));
    json_set_count(server, "read_bytes", growth(use_before.read_bytes, use.read_bytes));
    json_set_count(server, "written_bytes", growth(use_before.written_bytes, use.written_bytes));
    if (!pgbench_epochs_are_timed(trial->settings))
        score_warn(
            result, "epochs-at-once",
            "PostgreSQL times no checkpoint under 30 s, so each was asked for, and wrote its "
            "blocks at once. An --epoch of 30 s or more spreads them, as is usual.");
    return true;
}
