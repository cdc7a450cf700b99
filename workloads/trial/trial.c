/* The life of a trial, in the order that workloads/workload.h gives. */
#include "workloads/trial/coordinator.h"

#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/score.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exists in the store's directory exactly while a killed trial could be taken up again. */
#define RESUMABLE_MARK "resumable"

#define POLL_NS (50 * NS_PER_MS)
#define SERVER_PATIENCE_NS (60 * NS_PER_S)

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
    crew_begin(crew, task, 0);
    while (!crew_wait(crew, clock_now_ns() + POLL_NS))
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

/* Waiting for a server that has left its parent makes its time and I/O part of ours. */
static bool finish_store(struct store *store, struct store_stats *final, struct failure *why)
{
    if (!store_succeeded(store, store_finish(store, final), why))
        return false;
    uint64_t give_up_ns = clock_now_ns() + SERVER_PATIENCE_NS;
    while (store->server && waitpid(store->server, NULL, WNOHANG) == 0) {
        if (clock_now_ns() > give_up_ns)
            return failed(why, "the server, process %d, did not end when the store was closed",
                          store->server);
        clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
    }
    return true;
}

struct flush_watch {
    const struct trial_host *host;
    pthread_mutex_t flushing; /* held until the flush has ended */
};

static void *watch_flush(void *argument)
{
    struct flush_watch *watch = argument;
    for (;;) {
        struct timespec until = timespec_from_ns((uint64_t)g_get_real_time() * NS_PER_US + POLL_NS);
        if (pthread_mutex_timedlock(&watch->flushing, &until) == 0)
            break;
        watch->host->tick(watch->host->context, NULL);
    }
    pthread_mutex_unlock(&watch->flushing);
    return NULL;
}

/* The flush may be most of a run's writing, so the host's readings go on during it. */
static bool flush_watched(struct coordinator *coordinator, struct failure *why)
{
    struct flush_watch watch = {coordinator->host, PTHREAD_MUTEX_INITIALIZER};
    pthread_t watcher;
    pthread_mutex_lock(&watch.flushing);
    bool watched = watch.host->tick && pthread_create(&watcher, NULL, watch_flush, &watch) == 0;
    bool flushed = finish_store(&coordinator->store, &coordinator->stats, why);
    pthread_mutex_unlock(&watch.flushing);
    if (watched)
        pthread_join(watcher, NULL);
    return flushed;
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
    trial->store = NULL;
    if (!flush_watched(coordinator, closed ? why : &later))
        return false;
    return mark_resumable(trial, coordinator->host->status->interrupted, closed ? why : &later) &&
           closed;
}

/* From creating the files to the end of the close, once every process has been waited for. */
static uint64_t bytes_written_since(struct process_use before, const struct store_stats *stats)
{
    if (stats->written_bytes)
        return stats->written_bytes;
    struct process_use now = process_use_of(getpid());
    return stats->writes_through_map ? now.dirtied_bytes - before.dirtied_bytes
                                     : now.written_bytes - before.written_bytes;
}

static void add_common_fields(const struct trial *trial, double close_s, uint64_t written_bytes,
                              json_t *result)
{
    const struct store_stats *stats = &trial->coordinator->stats;
    json_t *common = json_object();
    timed_totals_to_json(trial, common);
    json_set_real(common, "close_s", trial->store_config ? close_s : 0);
    json_object_set(common, "spans", trial->coordinator->spans);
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
    if (trial->coordinator->timed.wrote_at_rest)
        score_warn(result, "wrote-out-of-turn",
                   "The engine wrote during the turns of other cases, which flatters this one and "
                   "may have slowed them. Run again with --turns off.");
}

static bool measure(struct trial *trial, json_t *result, struct failure *why)
{
    struct coordinator *coordinator = trial->coordinator;
    const struct trial_host *host = coordinator->host;
    struct failure later;
    struct process_use before = process_use_of(getpid());
    uint64_t opening_ns = clock_now_ns();
    bool ran = !trial->store_config || open_for_all(trial, why);
    if (trial->store_config)
        coordinator_add_span(coordinator, "create", false, opening_ns, clock_now_ns());
    ran = ran && trial->workload->run(trial, result, why);
    uint64_t closing_ns = clock_now_ns();
    ran = close_for_all(trial, ran ? why : &later) && ran;
    uint64_t closed_ns = clock_now_ns();
    if (trial->store_config)
        coordinator_add_span(coordinator, "close", false, closing_ns, closed_ns);
    if (ran)
        add_common_fields(trial, seconds_from_ns(closed_ns - closing_ns),
                          bytes_written_since(before, &coordinator->stats), result);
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
    if (trial->store && !finish_store(store, NULL, right ? why : &later))
        right = false;
    trial->store = NULL;
    return right;
}

bool trial_execute(struct trial *trial, const struct trial_needs *needs,
                   const struct trial_host *host, json_t *result, struct failure *why)
{
    /* A server that detaches itself then stays our descendant. */
    if (prctl(PR_SET_CHILD_SUBREAPER, 1UL) != 0)
        return failed_errno(why, "cannot adopt the processes that an engine starts");
    struct coordinator *coordinator = g_malloc0(sizeof *coordinator);
    coordinator->host = host;
    coordinator->timed.epochs = json_array();
    coordinator->spans = json_array();
    coordinator->work = shared_memory_create(sizeof *coordinator->work, why);
    trial->coordinator = coordinator;
    trial->shared_bytes = needs->shared_bytes;
    trial->shared = shared_memory_create(needs->shared_bytes, why);

    const struct store_config *config = trial->store_config;
    bool threads = config && (store_engine(&config->settings)->capabilities & STORE_NEEDS_THREADS);
    uint32_t crew_size = trial->workload->server ? 0 : trial->workers + needs->extra_workers;
    if (coordinator->work && trial->shared)
        coordinator->crew = crew_start(trial, crew_size, threads, why);
    bool done = coordinator->crew && measure(trial, result, why) && check(trial, result, why);

    shared_memory_release(trial->shared, needs->shared_bytes);
    shared_memory_release((void *)coordinator->work, sizeof *coordinator->work);
    json_decref(coordinator->timed.epochs);
    json_decref(coordinator->spans);
    free(coordinator);
    trial->coordinator = NULL;
    trial->shared = NULL;
    return done;
}
