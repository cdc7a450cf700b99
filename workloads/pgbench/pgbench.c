/* The pgbench workload: PostgreSQL's own benchmark, on a cluster that exists for one trial. This
 * file leads the trial through its steps. */
#include "workloads/bank/session.h"
#include "workloads/pgbench/audit.h"
#include "workloads/pgbench/installation.h"
#include "workloads/pgbench/settings.h"
#include "workloads/pgbench/statistics.h"
#include "workloads/pgbench/traffic.h"
#include "workloads/support/process_use.h"
#include "workloads/trial/step.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static bool take_readings(void *trial, struct failure *why)
{
    return step_tick(trial, 0, why);
}

static bool heed_interrupt(void *trial, struct failure *why)
{
    return trial_goes_on(trial, why);
}

static bool create(struct trial *trial, json_t *result, struct failure *why)
{
    struct cluster *cluster = trial->shared;
    g_autofree char *configuration = pgbench_configuration(trial->settings, trial->workers);
    if (!cluster_create(cluster, configuration, why) || !cluster_start(cluster, why))
        return false;
    json_t *settings = statistics_settings(cluster, why);
    return settings && json_object_set_new(result, "postgresql", settings) == 0;
}

static bool load(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    const struct pgbench_settings *settings = trial->settings;
    g_autofree char *scale = g_strdup_printf("--scale=%" PRIu64, settings->scale);
    return cluster_run(trial->shared, ARGUMENTS("pgbench", "--initialize", "--quiet", scale),
                       why) &&
           cluster_settle(trial->shared, why);
}

/* The checkpoint is part of the pass, so that putting its writes off earns nothing. */
static bool vacuum(struct trial *trial, json_t *result, struct failure *why)
{
    json_auto_t *timed = cluster_query(
        trial->shared,
        "SELECT clock_timestamp() AS start \\gset\n"
        "VACUUM pgbench_accounts, pgbench_branches, pgbench_tellers, pgbench_history;\n"
        "CHECKPOINT;\n"
        "SELECT json_build_object('s', extract(epoch FROM clock_timestamp() - :'start'))",
        why);
    if (timed)
        score_add(result, "maintenance", "VACUUM", "s", json_get_real(timed, "s"),
                  SCORE_RANKS_LOWER);
    return timed != NULL;
}

static bool add_totals(struct cluster *cluster, json_t *result, struct failure *why)
{
    json_auto_t *counters = statistics_counters(cluster, why);
    json_auto_t *sizes = counters ? cluster_query(cluster,
                                                  "SELECT json_build_object('database_bytes', "
                                                  "pg_database_size(current_database()))",
                                                  why)
                                  : NULL;
    if (!sizes)
        return false;
    json_object_set(result, "counters", counters);
    json_set_count(result, "journal_bytes", json_get_count(counters, "journal_bytes"));
    json_object_update(result, sizes);
    return true;
}

static bool close_cluster(struct trial *trial, json_t *result, struct failure *why)
{
    struct step step = {.name = "close"};
    if (!step_begin(trial, &step, why) || !cluster_stop(trial->shared, why))
        return false;
    json_set_real(result, "close_s", step_end(trial, &step));
    return true;
}

static bool untimed(const char *name, bool (*work)(struct trial *, json_t *, struct failure *),
                    struct trial *trial, json_t *result, struct failure *why)
{
    struct step step = {.name = name};
    if (!step_begin(trial, &step, why) || !work(trial, result, why))
        return false;
    step_end(trial, &step);
    return true;
}

/* The cluster outlasts a run() that succeeds, for verify() to start again. */
static bool pgbench_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct pgbench_settings *settings = trial->settings;
    struct cluster *cluster = trial->shared;
    *cluster = (struct cluster){.meanwhile = take_readings, .context = trial};
    uint64_t written_before = process_use_of(getpid()).written_bytes, log_bytes = 0;
    bool done = site_open(&cluster->site, trial, why) &&
                untimed("create", create, trial, result, why) &&
                untimed("loading", load, trial, result, why) &&
                traffic_measure(trial, cluster, result, &log_bytes, why) &&
                (!settings->maintenance || untimed("maintenance", vacuum, trial, result, why)) &&
                add_totals(cluster, result, why) && close_cluster(trial, result, why);
    if (!done) {
        cluster_add_cause(cluster, why);
        cluster_free(cluster);
        return false;
    }
    session_score_writes(result);
    /* Our count includes every program that we have waited for, if the kernel keeps one. */
    uint64_t written_bytes = process_use_of(getpid()).written_bytes - written_before;
    if (written_bytes > log_bytes)
        json_set_count(result, "written_bytes", written_bytes - log_bytes);
    return true;
}

static bool pgbench_verify(struct trial *trial, json_t *result, struct failure *why)
{
    const struct pgbench_settings *settings = trial->settings;
    struct cluster *cluster = trial->shared;
    cluster->meanwhile = heed_interrupt;
    bool right = cluster_start(cluster, why) &&
                 audit_balances(cluster, settings->scale, json_get_count(result, "transactions"),
                                result, why) &&
                 cluster_stop(cluster, why);
    if (!right)
        cluster_add_cause(cluster, why);
    cluster_free(cluster);
    return right;
}

/* The WAL gets the load, the transactions, and a block's image at its first change after each
 * checkpoint. The server lets it pass max_wal_size when checkpoints fall behind. */
static void estimate_space(const struct trial *trial, double rate_per_s, struct trial_needs *needs)
{
    const struct pgbench_settings *settings = trial->settings;
    const double empty_bytes = 48 * MIB, branch_bytes = 19 * MIB; /* with room to sort its index */
    const double history_line_bytes = 60, wal_record_bytes = 600, block_bytes = 8 * KIB;
    double duration_s = traffic_duration_s(trial), transactions = rate_per_s * duration_s;
    double bank_bytes = (double)settings->scale * branch_bytes;
    double images_bytes =
        fmin(2 * transactions * block_bytes, bank_bytes * (2 + duration_s / settings->epoch_s));
    double wal_bytes = bank_bytes + transactions * wal_record_bytes + images_bytes;
    needs->data_bytes = (uint64_t)(empty_bytes + bank_bytes + transactions * history_line_bytes);
    needs->journal_bytes =
        (uint64_t)(empty_bytes + fmin(wal_bytes, 1.5 * (double)settings->epoch_journal_bytes));
}

static bool pgbench_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct pgbench_settings *settings = trial->settings;
    const double guessed_per_s = 20000;
    if (!installation_find(why) || !site_is_possible(trial, why))
        return false;
    if (settings->rate_per_s > 0 && settings->rate_per_s * traffic_duration_s(trial) < 1)
        return failed(why, "--rate allows less than one transaction in --duration");
    bool reading = settings->script == SCRIPT_READ_UNDER_WRITE;
    double rate_per_s = reading ? (double)settings->write_rate_per_s : settings->rate_per_s;
    needs->speed_guessed = !reading && rate_per_s == 0;
    estimate_space(trial, needs->speed_guessed ? guessed_per_s : rate_per_s, needs);
    needs->timed_s = traffic_duration_s(trial);
    needs->shared_bytes = sizeof(struct cluster);
    /* The pool's tables and the WAL's buffers, the server's own processes, and one for each client.
     */
    needs->memory_bytes = settings->buffers_bytes + settings->buffers_bytes / 16 + 12 * MIB +
                          trial->workers * (3 * MIB / 2);
    return true;
}

static const char *postgresql_version(void)
{
    struct failure ignored;
    const struct installation *installation = installation_find(&ignored);
    return installation ? installation->version : NULL;
}

const struct workload pgbench_workload = {
    .name = "pgbench",
    .summary = "PostgreSQL's own pgbench, on a private cluster",
    .settings = pgbench_table,
    .settings_bytes = sizeof(struct pgbench_settings),
    .preset_workers = "4",
    .server = &(const struct workload_server){"postgresql", postgresql_version, pgbench_guarantee},
    .counts = {"operations"},
    .plan = pgbench_plan,
    .run = pgbench_run,
    .verify = pgbench_verify,
};
