/* The checks before a run, and opening and closing, for all engines. */
#include "workloads/stores/adapter.h"

#include <stdio.h>
#include <string.h>

const char *store_version(const struct store_engine *engine)
{
    return engine->version ? engine->version() : NULL;
}

static const char *refusal(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    const struct store_engine *engine = store_engine(settings);
    bool unjournaled =
        store_setting_applies(settings, "journal") && settings->journal == STORE_JOURNAL_OFF;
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
    const struct store_engine *engine = store_engine(&config->settings);
    const char *name = engine->name;
    if (!store_version(engine)) {
        (void)snprintf(why, STORE_ERROR_MAX, "%s is not available: %s", name, engine->remedy);
        return false;
    }
    const char *reason = refusal(config);
    if (reason)
        (void)snprintf(why, STORE_ERROR_MAX, "%s: %s", name, reason);
    return !reason;
}

struct store_guarantee store_guarantee(const struct store_settings *settings)
{
    return store_engine(settings)->guarantee(settings);
}

struct store_needs store_needs(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    struct store_needs needs = store_engine(settings)->needs(config);
    if (store_setting_applies(settings, "buffers"))
        needs.memory_bytes += settings->buffers_bytes;
    if (store_setting_applies(settings, "journal-buffer"))
        needs.memory_bytes += settings->journal_buffer_bytes;
    return needs;
}

static enum store_status open_as(enum store_role role, struct store *store,
                                 const struct store_config *config,
                                 const struct store_observer *observer)
{
    *store = (struct store){.engine = store_engine(&config->settings), .config = *config};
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

enum store_status store_inspect(struct store *store)
{
    enum store_status status = store_publish(store);
    return status == STORE_OK && store->engine->inspect ? store->engine->inspect(store) : status;
}
