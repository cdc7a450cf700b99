/* The list of engines, the checks before a run, and opening and closing for all of them. */
#include "workloads/stores/adapter.h"
#include "workloads/support/number.h"

#include <stdio.h>
#include <string.h>

#ifndef HAVE_SQLITE
const struct store_engine sqlite_engine = {.name = "sqlite"};
#endif
#ifndef HAVE_ROCKSDB
const struct store_engine rocksdb_engine = {.name = "rocksdb"};
#endif

/* The two percentages compare with the keys and values stored. They come from 3n+1, rounded up. */
static const struct {
    const struct store_engine *engine;
    const char *remedy; /* If it is missing. */
    unsigned database_percent;
    unsigned journal_percent;
} engines[STORE_KINDS] = {
    [STORE_HAILSTONE] = {&hailstone_engine, NULL, 100, 200},
    [STORE_LMDB] = {&lmdb_engine, NULL, 200, 0},
    [STORE_SQLITE] = {&sqlite_engine, "install libsqlite3-dev (or sqlite-devel) and rebuild", 140,
                      140},
    [STORE_ROCKSDB] = {&rocksdb_engine, "install librocksdb-dev (or rocksdb-devel) and rebuild",
                       100, 140},
    [STORE_GTM] = {&gtm_engine, "install fis-gtm, or set gtm_dist to GT.M's directory", 100, 220},
};

const struct store_engine *store_engine(enum store_kind kind)
{
    return engines[kind].engine;
}

const char *store_version(enum store_kind kind)
{
    const struct store_engine *engine = store_engine(kind);
    return engine->version ? engine->version() : NULL;
}

static const char *refusal(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    const struct store_engine *engine = store_engine(settings->engine);
    bool unjournaled =
        (engine->capabilities & STORE_HAS_JOURNAL_MODES) && settings->journal == STORE_JOURNAL_OFF;
    if (config->journal_directory[0] != '\0' && !(engine->capabilities & STORE_HAS_JOURNAL_FS))
        return "it has no journal that --journal-fs could move";
    if (unjournaled && settings->commit == STORE_COMMIT_SYNC)
        return "--commit sync needs a journal";
    if ((settings->block_size_bytes & (settings->block_size_bytes - 1)) != 0)
        return "--block-size must be a power of two";
    return engine->refusal ? engine->refusal(config) : NULL;
}

bool store_check(const struct store_config *config, char why[STORE_ERROR_MAX])
{
    enum store_kind kind = config->settings.engine;
    const char *name = store_engine(kind)->name;
    if (!store_version(kind)) {
        (void)snprintf(why, STORE_ERROR_MAX, "%s is not available: %s", name, engines[kind].remedy);
        return false;
    }
    const char *reason = refusal(config);
    if (reason)
        (void)snprintf(why, STORE_ERROR_MAX, "%s: %s", name, reason);
    return !reason;
}

struct store_guarantee store_guarantee(const struct store_settings *settings)
{
    const struct store_engine *engine = store_engine(settings->engine);
    return engine->guarantee ? engine->guarantee(settings) : (struct store_guarantee){false, ""};
}

/* The most journal that the engine keeps at one time. */
static uint64_t journal_limit_bytes(const struct store_settings *settings)
{
    const struct store_engine *engine = store_engine(settings->engine);
    if ((engine->capabilities & STORE_HAS_JOURNAL_MODES) && settings->journal == STORE_JOURNAL_OFF)
        return 0;
    if (settings->engine == STORE_GTM)
        return UINT64_MAX;
    if (settings->engine != STORE_HAILSTONE)
        return 2 * settings->buffers_bytes;
    if (settings->journal_keep || settings->journal == STORE_JOURNAL_NOBEFORE)
        return UINT64_MAX;
    return 2 * settings->epoch_journal_bytes + settings->journal_switch_bytes;
}

struct store_needs store_needs(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    unsigned capabilities = store_engine(settings->engine)->capabilities;
    uint64_t percent_bytes = config->expected_bytes / 100;
    uint64_t journal_bytes = MIB + percent_bytes * engines[settings->engine].journal_percent;
    uint64_t limit_bytes = journal_limit_bytes(settings);
    return (struct store_needs){
        .database_bytes = MIB + percent_bytes * engines[settings->engine].database_percent,
        .journal_bytes = journal_bytes < limit_bytes ? journal_bytes : limit_bytes,
        .memory_bytes =
            (capabilities & STORE_HAS_BUFFERS ? settings->buffers_bytes : 0) +
            (capabilities & STORE_HAS_JOURNAL_TUNING ? settings->journal_buffer_bytes : 0),
    };
}

static enum store_status open_as(enum store_role role, struct store *store,
                                 const struct store_config *config,
                                 const struct store_observer *observer)
{
    *store = (struct store){.engine = store_engine(config->settings.engine), .config = *config};
    if (observer)
        store->observer = *observer;
    if (store->config.workers == 0)
        store->config.workers = 1;
    if (!store_check(config, store->error))
        return STORE_FAILED;
    return store->engine->open(store, role);
}

enum store_status store_create(struct store *store, const struct store_config *config,
                               const struct store_observer *observer)
{
    return open_as(STORE_CREATOR, store, config, observer);
}

enum store_status store_reopen(struct store *store, const struct store_config *config,
                               const struct store_observer *observer)
{
    return open_as(STORE_REOPENER, store, config, observer);
}

enum store_status store_attach(struct store *store, const struct store_config *config,
                               const struct store_observer *observer)
{
    return open_as(STORE_WORKER, store, config, observer);
}

/* A handle that has failed never closes with success: its open batch is lost. */
static enum store_status close_handle(struct store *store, struct store_stats *final)
{
    enum store_status status = store->engine->close(store, final);
    store->state = NULL;
    return store->error[0] == '\0' ? status : STORE_FAILED;
}

enum store_status store_finish(struct store *store, struct store_stats *final)
{
    struct store_stats stats = {0};
    enum store_status status = close_handle(store, &stats);
    if (final)
        *final = stats;
    return status;
}

enum store_status store_detach(struct store *store)
{
    return close_handle(store, NULL);
}

enum store_status store_read_stats(struct store *store, struct store_stats *stats)
{
    *stats = (struct store_stats){0};
    return store->engine->read_stats(store, stats);
}

uint64_t store_counter(const struct store_stats *stats, const char *name)
{
    for (size_t i = 0; i < stats->counter_count; i++)
        if (strcmp(stats->counters[i].name, name) == 0)
            return stats->counters[i].value;
    return 0;
}

enum store_status store_checkpoint(struct store *store)
{
    enum store_status status = store_publish(store);
    return status == STORE_OK ? store->engine->checkpoint(store) : status;
}

enum store_status store_maintain(struct store *store)
{
    enum store_status status = store_publish(store);
    return status == STORE_OK && store->engine->maintain ? store->engine->maintain(store) : status;
}
