/* The guess is crude, since it only has to tell seconds from hours. Each finished trial corrects
 * it: for its own case outright, and for those yet to run by the same factor. */
#include "tools/program/run/forecast.h"

#include "tools/program/run/sync_cost.h"

#include <math.h>

#define START_S 0.05
#define SERVER_START_S 2.0
/* Of keys and values, or of raw data. The peers are some five times slower than hailstone. */
#define RAW_BYTES_PER_S 3e8
#define HAILSTONE_BYTES_PER_S 1.5e8
#define PEER_BYTES_PER_S 3e7
#define SLOWDOWN_BEYOND_BUFFERS 3
/* Compression makes a database about half of its keys and values. */
#define STORED_SHARE 0.5

static double bytes_per_s(const struct run_case *one)
{
    if (!one->workload->uses_store)
        return RAW_BYTES_PER_S;
    bool fits = STORED_SHARE * (double)one->needs.data_bytes <= (double)one->store.buffers_bytes;
    return (one->store.engine == 0 ? HAILSTONE_BYTES_PER_S : PEER_BYTES_PER_S) /
           (fits ? 1 : SLOWDOWN_BEYOND_BUFFERS);
}

/* `known` has the time of a sync for each target so far. Workers share syncs, though not fully. */
static double commits_s(const struct run_case *one, GHashTable *known)
{
    bool synced = one->workload->uses_store && one->store.commit == STORE_COMMIT_SYNC;
    uint64_t syncs = synced ? one->needs.commits : one->needs.syncs;
    if (!syncs)
        return 0;
    const struct target *target = case_journal_target(one);
    double *sync_s = g_hash_table_lookup(known, target);
    if (!sync_s) {
        sync_s = g_new(double, 1);
        *sync_s = sync_cost_glance_s(target->filesystem.path);
        g_hash_table_insert(known, (void *)target, sync_s);
    }
    return (double)syncs * *sync_s / sqrt((double)one->common.workers);
}

static double guess_s(const struct run_case *one, GHashTable *known)
{
    double work_s = (double)MAX(one->needs.data_bytes, one->needs.moved_bytes) / bytes_per_s(one);
    if (one->needs.timed_s > 0) /* the rest is loading and checking */
        return (one->workload->server ? SERVER_START_S : START_S) + case_timed_s(one) + work_s;
    work_s += commits_s(one, known);
    return START_S + (case_timed_s(one) > 0 ? fmin(work_s, case_timed_s(one)) : work_s);
}

void forecast_guess(struct plan *plan)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < plan->case_count; i++)
        plan->cases[i].guessed_s = guess_s(&plan->cases[i], known);
}

struct forecast forecast_new(const struct plan *plan)
{
    return (struct forecast){.plan = plan, .cases = g_new0(struct spent, plan->case_count)};
}

void forecast_free(struct forecast *forecast)
{
    g_free(forecast->cases);
}

static void spend(struct spent *spent, double took_s, double guessed_s)
{
    spent->trials++;
    spent->took_s += took_s;
    spent->guessed_s += guessed_s;
}

void forecast_record(struct forecast *forecast, size_t case_index, double took_s)
{
    double guessed_s = forecast->plan->cases[case_index].guessed_s;
    spend(&forecast->cases[case_index], took_s, guessed_s);
    spend(&forecast->all, took_s, guessed_s);
}

double forecast_trial_s(const struct forecast *forecast, size_t case_index)
{
    const struct spent *own = &forecast->cases[case_index];
    const struct spent *known = own->trials ? own : &forecast->all;
    return forecast->plan->cases[case_index].guessed_s *
           (known->guessed_s > 0 ? known->took_s / known->guessed_s : 1);
}

struct formatted forecast_format(double seconds)
{
    double step_s = seconds < 20 ? 1 : seconds < 120 ? 5 : seconds < 600 ? 10 : 60;
    struct formatted told;
    if (seconds > 1e7)
        return (struct formatted){"months or more"};
    g_snprintf(told.text, sizeof told.text, "about %s",
               format_seconds(step_s * fmax(1, round(seconds / step_s))).text);
    return told;
}
