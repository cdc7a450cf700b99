/* The life of a trial, in the order that workloads/workload.h gives. */
#include "workloads/trial/coordinator.h"

#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Exists in the store's directory exactly while a killed trial could be taken up again. */
#define RESUMABLE_MARK "resumable"

enum {
    RUSAGE_BLOCK_BYTES = 512,
};

bool trial_can_resume(const char *directory)
{
    g_autofree char *mark = g_build_filename(directory, RESUMABLE_MARK, NULL);
    return path_exists(mark);
}

static bool mark_resumable(const struct trial *trial, bool resumable, struct failure *why)
{
    if (!trial->workload->resumable)
        return true;
    g_autofree char *mark = g_build_filename(trial->store_config->directory, RESUMABLE_MARK, NULL);
    return resumable ? file_replace(mark, "", 0, why)
                     : unlink(mark) == 0 || errno == ENOENT ||
                           failed_errno(why, "cannot remove %s", mark);
}

static bool attach(struct worker *worker, struct failure *why)
{
    struct store *store = g_malloc0(sizeof *store);
    const struct trial *trial = worker->trial;
    if (!store_succeeded(
            store, store_attach(store, trial->store_config, trial->coordinator->host->observer),
            why)) {
        free(store);
        return false;
    }
    worker->store = store;
    return true;
}

static bool detach(struct worker *worker, struct failure *why)
{
    bool detached =
        !worker->store || store_succeeded(worker->store, store_detach(worker->store), why);
    free(worker->store);
    worker->store = NULL;
    return detached;
}

static bool have_all_do(struct crew *crew, crew_task *task, struct failure *why)
{
    crew_begin(crew, task);
    while (!crew_wait(crew, clock_now_ns() + 50 * NS_PER_MS))
        continue;
    return crew_is_sound(crew, why);
}

static bool open_for_all(struct trial *trial, struct failure *why)
{
    struct coordinator *coordinator = trial->coordinator;
    const struct store_settings *settings = &trial->store_config->settings;
    coordinator_announce(coordinator, trial->resumed ? "recovering" : "creating", 0, 0);
    enum store_status status = (trial->resumed ? store_reopen : store_create)(
        &coordinator->store, trial->store_config, coordinator->host->observer);
    if (!store_succeeded(&coordinator->store, status, why))
        return false;
    trial->store = &coordinator->store;
    bool recovers = (store_engine(settings)->capabilities & STORE_RECOVERS) &&
                    store_guarantee(settings).crash_safe;
    return mark_resumable(trial, recovers, why) && have_all_do(coordinator->crew, attach, why);
}

/* Ends the workers and flushes the store, after a failure too: engines tidy up as they close. */
static bool close_for_all(struct trial *trial, struct failure *why)
{
    struct coordinator *coordinator = trial->coordinator;
    struct failure later;
    coordinator_announce(coordinator, "flushing", 0, 0);
    bool closed = !trial->store || store_succeeded(trial->store, store_publish(trial->store), why);
    closed = have_all_do(coordinator->crew, detach, closed ? why : &later) && closed;
    crew_dismiss(coordinator->crew);
    if (!trial->store)
        return closed;
    enum store_status status = store_finish(trial->store, &coordinator->stats);
    trial->store = NULL;
    if (!store_succeeded(&coordinator->store, status, closed ? why : &later))
        return false;
    return mark_resumable(trial, coordinator->host->status->interrupted, closed ? why : &later) &&
           closed;
}

/* By the kernel's count, which is the same for every engine, and sees mapped files too. */
static uint64_t bytes_written_so_far(void)
{
    struct rusage ours, workers;
    if (getrusage(RUSAGE_SELF, &ours) != 0 || getrusage(RUSAGE_CHILDREN, &workers) != 0)
        return 0;
    return (uint64_t)(ours.ru_oublock + workers.ru_oublock) * RUSAGE_BLOCK_BYTES;
}

static void add_common_fields(const struct trial *trial, double close_s, json_t *result)
{
    const struct store_stats *stats = &trial->coordinator->stats;
    json_t *common = json_object();
    timed_totals_to_json(trial, common);
    json_set_real(common, "close_s", trial->store_config ? close_s : 0);
    uint64_t written_bytes = bytes_written_so_far();
    if (written_bytes)
        json_set_count(common, "written_bytes", written_bytes);
    json_t *counters = json_child_object(common, "counters");
    if (trial->store_config) {
        json_set_count(common, "database_bytes", stats->database_bytes);
        json_set_count(common, "journal_bytes", stats->journal_bytes);
        for (size_t i = 0; i < stats->counter_count; i++)
            json_set_count(counters, stats->counters[i].name, stats->counters[i].value);
    }
    json_object_update_missing(result, common);
    json_decref(common);
}

static bool measure(struct trial *trial, json_t *result, struct failure *why)
{
    const struct trial_host *host = trial->coordinator->host;
    struct failure later;
    bool ran = (!trial->store_config || open_for_all(trial, why)) &&
               trial->workload->run(trial, result, why);
    uint64_t closing_ns = clock_now_ns();
    ran = close_for_all(trial, ran ? why : &later) && ran;
    if (ran)
        add_common_fields(trial, clock_seconds_since(closing_ns), result);
    if (ran && trial->store_config && host->tick)
        host->tick(host->context, &trial->coordinator->stats);
    if (host->finished)
        host->finished(host->context, result);
    return ran;
}

static bool check(struct trial *trial, json_t *result, struct failure *why)
{
    struct store *store = &trial->coordinator->store;
    if (!trial->workload->verify)
        return true;
    coordinator_announce(trial->coordinator, "checking", 0, 0);
    if (trial->store_config) {
        if (!store_succeeded(store, store_reopen(store, trial->store_config, NULL), why))
            return failed_while(why, "cannot reopen the database to check it");
        trial->store = store;
    }
    struct failure later;
    bool right =
        trial->workload->verify(trial, result, why) || failed_while(why, "the self-check failed");
    if (trial->store && !store_succeeded(store, store_finish(store, NULL), right ? why : &later))
        right = false;
    trial->store = NULL;
    return right;
}

bool trial_execute(struct trial *trial, const struct trial_needs *needs,
                   const struct trial_host *host, json_t *result, struct failure *why)
{
    struct coordinator *coordinator = g_malloc0(sizeof *coordinator);
    coordinator->host = host;
    coordinator->timed.epochs = json_array();
    coordinator->work = shared_memory_create(sizeof *coordinator->work, why);
    trial->coordinator = coordinator;
    trial->shared = shared_memory_create(needs->shared_bytes, why);

    const struct store_config *config = trial->store_config;
    bool threads = config && (store_engine(&config->settings)->capabilities & STORE_NEEDS_THREADS);
    if (coordinator->work && trial->shared)
        coordinator->crew = crew_start(trial, trial->workers + needs->extra_workers, threads, why);
    bool done = coordinator->crew && measure(trial, result, why) && check(trial, result, why);

    shared_memory_release(trial->shared, needs->shared_bytes);
    shared_memory_release((void *)coordinator->work, sizeof *coordinator->work);
    json_decref(coordinator->timed.epochs);
    free(coordinator);
    trial->coordinator = NULL;
    trial->shared = NULL;
    return done;
}
