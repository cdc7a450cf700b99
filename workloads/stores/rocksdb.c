/* RocksDB: a log-structured merge tree. Only one process may open it, so workers are threads.
 *
 * Half of --buffers is the block cache and half the memtables. A transaction collects its writes
 * in an indexed batch, under one lock that it drops before it syncs, so that commits share syncs.
 * (RocksDB's own transactions would take 50 MB of lock tables, or lock every plain update.) */
#include "workloads/stores/adapter.h"

#include <malloc.h>
#include <pthread.h>
#include <rocksdb/c.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMTABLES = 2,
    BLOOM_BITS_PER_KEY = 10,
    LOG_ONLY_THE_HEADER = 5, /* InfoLogLevel, which the C interface does not name */
};

struct database {
    rocksdb_t *db;
    pthread_mutex_t transaction_lock;
};

struct rocks {
    struct database *database;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *lazily, *durably;
    rocksdb_writeoptions_t *as_configured; /* One of those two. */
    rocksdb_writebatch_wi_t *transaction;
    bool in_transaction;
    char *value; /* What the latest get returned. */
};

/* Takes over `message`, RocksDB's way to report an error. */
static enum store_status check(struct store *store, char *message, const char *action)
{
    if (!message)
        return STORE_OK;
    store_fail(store, "cannot %s: %s", action, message);
    rocksdb_free(message);
    return STORE_FAILED;
}

/* ---- Reading and writing. ---- */

static enum store_status rocks_get(struct store *store, struct store_bytes key,
                                   struct store_bytes *value)
{
    struct rocks *rocks = store->state;
    char *message = NULL;
    const struct database *database = rocks->database;
    rocksdb_free(rocks->value);
    if (rocks->in_transaction)
        rocks->value = rocksdb_writebatch_wi_get_from_batch_and_db(
            rocks->transaction, database->db, rocks->reading, key.data, key.size, &value->size,
            &message);
    else
        rocks->value =
            rocksdb_get(database->db, rocks->reading, key.data, key.size, &value->size, &message);
    value->data = rocks->value;
    if (message)
        return check(store, message, "read");
    return rocks->value ? STORE_OK : STORE_MISSING;
}

static enum store_status rocks_put(struct store *store, struct store_bytes key,
                                   struct store_bytes value)
{
    struct rocks *rocks = store->state;
    char *message = NULL;
    if (rocks->in_transaction)
        rocksdb_writebatch_wi_put(rocks->transaction, key.data, key.size, value.data, value.size);
    else
        rocksdb_put(rocks->database->db, rocks->as_configured, key.data, key.size, value.data,
                    value.size, &message);
    return check(store, message, "write");
}

static enum store_status rocks_remove(struct store *store, struct store_bytes key)
{
    struct rocks *rocks = store->state;
    char *message = NULL;
    if (rocks->in_transaction)
        rocksdb_writebatch_wi_delete(rocks->transaction, key.data, key.size);
    else
        rocksdb_delete(rocks->database->db, rocks->as_configured, key.data, key.size, &message);
    return check(store, message, "delete");
}

static enum store_status rocks_scan(struct store *store, struct store_bytes from,
                                    store_visitor *visit, void *context)
{
    const struct rocks *rocks = store->state;
    rocksdb_iterator_t *iterator = rocksdb_create_iterator(rocks->database->db, rocks->reading);
    rocksdb_iter_seek(iterator, from.size > 0 ? from.data : "", from.size);
    for (; rocksdb_iter_valid(iterator); rocksdb_iter_next(iterator)) {
        struct store_bytes key;
        struct store_bytes value;
        key.data = rocksdb_iter_key(iterator, &key.size);
        value.data = rocksdb_iter_value(iterator, &value.size);
        if (!visit(context, key, value))
            break;
    }
    char *message = NULL;
    rocksdb_iter_get_error(iterator, &message);
    rocksdb_iter_destroy(iterator);
    return check(store, message, "scan");
}

/* An empty durable write joins the current group, where rocksdb_flush_wal() would sync alone. */
static enum store_status rocks_sync(struct store *store)
{
    const struct rocks *rocks = store->state;
    char *message = NULL;
    rocksdb_writebatch_wi_clear(rocks->transaction);
    rocksdb_write_writebatch_wi(rocks->database->db, rocks->durably, rocks->transaction, &message);
    return check(store, message, "sync");
}

static enum store_status rocks_transact(struct store *store, enum store_durability durability,
                                        store_body *body, void *context)
{
    struct rocks *rocks = store->state;
    struct database *database = rocks->database;
    char *message = NULL;
    rocksdb_writebatch_wi_clear(rocks->transaction);

    pthread_mutex_lock(&database->transaction_lock);
    rocks->in_transaction = true;
    enum store_status status = body(store, context);
    rocks->in_transaction = false;
    bool writes = status == STORE_OK && rocksdb_writebatch_wi_count(rocks->transaction) > 0;
    if (writes)
        rocksdb_write_writebatch_wi(database->db, rocks->lazily, rocks->transaction, &message);
    pthread_mutex_unlock(&database->transaction_lock);

    if (status == STORE_OK)
        status = check(store, message, "commit");
    if (status != STORE_OK)
        return status;
    bool syncs = durability == STORE_DURABLE || (writes && rocks->as_configured == rocks->durably);
    return syncs ? rocks_sync(store) : STORE_OK;
}

static enum store_status rocks_checkpoint(struct store *store)
{
    const struct rocks *rocks = store->state;
    rocksdb_flushoptions_t *waiting = rocksdb_flushoptions_create();
    char *message = NULL;
    rocksdb_flush(rocks->database->db, waiting, &message);
    rocksdb_flushoptions_destroy(waiting);
    return check(store, message, "flush");
}

static enum store_status rocks_maintain(struct store *store)
{
    const struct rocks *rocks = store->state;
    rocksdb_compact_range(rocks->database->db, NULL, 0, NULL, 0);
    return rocks_sync(store); /* The call above returns nothing, but its error is sticky. */
}

/* ---- Statistics. ---- */

/* Exact tickers would slow every call, and this report costs nothing but rounds to 0.01 GiB. */
static uint64_t reported_wal_bytes(rocksdb_t *database)
{
    char *report = rocksdb_property_value(database, "rocksdb.dbstats");
    const char *line = report ? strstr(report, "Cumulative WAL:") : NULL;
    const char *figure = line ? strstr(line, "written: ") : NULL;
    double gib = figure ? strtod(figure + strlen("written: "), NULL) : 0;
    rocksdb_free(report);
    return (uint64_t)(gib * (1 << 30));
}

static enum store_status rocks_read_stats(struct store *store, struct store_stats *stats)
{
    const struct rocks *rocks = store->state;
    rocksdb_t *database = rocks->database->db;
    if (rocksdb_property_int(database, "rocksdb.live-sst-files-size", &stats->database_bytes) != 0)
        return store_fail(store, "cannot read the database's size");
    store_add_counter(stats, "sequence_number", rocksdb_get_latest_sequence_number(database));
    if (store_sum_files(store, store_journal_directory(&store->config), "*.log",
                        &stats->journal_bytes) != STORE_OK)
        return STORE_FAILED;
    if (stats->database_bytes > 0) { /* The first logs are gone. */
        uint64_t reported = reported_wal_bytes(database);
        stats->journal_bytes = reported > stats->journal_bytes ? reported : stats->journal_bytes;
    }
    return STORE_OK;
}

/* ---- Opening and closing. ---- */

/* The tables' filters and indexes grow with the data, and are normally held outside the cache. */
static bool indexes_outgrow_cap(const struct store_config *config)
{
    const uint64_t process_bytes = 24 * MIB, data_per_index_byte = 32;
    return config->memory_bytes > 0 && config->settings.buffers_bytes + process_bytes +
                                               config->expected_bytes / data_per_index_byte >
                                           config->memory_bytes;
}

/* Cut into blocks, they take their turn in the cache; only their top level stays in memory. */
static void page_indexes(rocksdb_block_based_table_options_t *tables)
{
    rocksdb_block_based_options_set_index_type(
        tables, rocksdb_block_based_table_index_type_two_level_index_search);
    rocksdb_block_based_options_set_partition_filters(tables, true);
    rocksdb_block_based_options_set_cache_index_and_filter_blocks(tables, true);
    rocksdb_block_based_options_set_cache_index_and_filter_blocks_with_high_priority(tables, true);
    rocksdb_block_based_options_set_pin_top_level_index_and_filter(tables, true);
}

/* The manual's advice for point lookups: Bloom filters, and a hash index in each block. */
static void tune_tables(rocksdb_options_t *options, const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    rocksdb_block_based_table_options_t *tables = rocksdb_block_based_options_create();
    rocksdb_cache_t *cache = rocksdb_cache_create_lru(settings->buffers_bytes / 2);
    rocksdb_block_based_options_set_block_cache(tables, cache);
    rocksdb_block_based_options_set_block_size(tables, settings->block_size_bytes);
    rocksdb_block_based_options_set_filter_policy(
        tables, rocksdb_filterpolicy_create_bloom_full(BLOOM_BITS_PER_KEY));
    rocksdb_block_based_options_set_data_block_index_type(
        tables, rocksdb_block_based_table_data_block_index_type_binary_search_and_hash);
    if (indexes_outgrow_cap(config))
        page_indexes(tables);
    rocksdb_options_set_block_based_table_factory(options, tables);
    rocksdb_cache_destroy(cache);
    rocksdb_block_based_options_destroy(tables);
    rocksdb_options_set_compression(options, rocksdb_lz4_compression);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, true);
    rocksdb_options_set_use_direct_reads(options, settings->direct);
    rocksdb_options_set_use_direct_io_for_flush_and_compaction(options, settings->direct);
}

static void tune_writes(rocksdb_options_t *options, const struct store_settings *settings)
{
    const double memtable_bloom_share = 0.02;
    rocksdb_options_set_write_buffer_size(options, settings->buffers_bytes / 2 / MEMTABLES);
    rocksdb_options_set_max_write_buffer_number(options, MEMTABLES);
    rocksdb_options_set_memtable_prefix_bloom_size_ratio(options, memtable_bloom_share);
    rocksdb_options_set_memtable_whole_key_filtering(options, true);
    /* A journal buffer, as the others have, instead of a write(2) for each update. */
    rocksdb_options_set_manual_wal_flush(options, true);
    rocksdb_options_increase_parallelism(options, (int)g_get_num_processors());
}

/* Left alone, it takes twice its budget, and a cap kills it. */
static void limit_memory(rocksdb_options_t *options, const struct store_settings *settings)
{
    /* A table's whole filter and index are in memory while it is being built. */
    rocksdb_options_set_target_file_size_base(options, settings->buffers_bytes / 16);
    /* What one thread's heap frees, another's cannot use. A C library that refuses has one heap. */
    (void)mallopt(M_ARENA_MAX, 1);
}

static void *open_database(struct store *store, enum store_role role)
{
    const struct store_config *config = &store->config;
    if (role == STORE_WORKER) {
        store_fail(store, "workers must be threads of the process that holds the database");
        return NULL;
    }
    struct database *database = g_malloc0(sizeof *database);
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_create_if_missing(options, role == STORE_CREATOR);
    rocksdb_options_set_error_if_exists(options, role == STORE_CREATOR);
    rocksdb_options_set_wal_dir(options, store_journal_directory(config));
    /* On a full disk, 7.8 aborts as it logs that its log could not be written. */
    rocksdb_options_set_info_log_level(options, LOG_ONLY_THE_HEADER);
    tune_tables(options, config);
    tune_writes(options, &config->settings);
    if (config->memory_bytes > 0)
        limit_memory(options, &config->settings);
    char *message = NULL;
    database->db = rocksdb_open(options, config->directory, &message);
    rocksdb_options_destroy(options);
    if (check(store, message, "open the database") != STORE_OK) {
        free(database);
        return NULL;
    }
    database->transaction_lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    return database;
}

static void close_database(void *opened)
{
    struct database *database = opened;
    rocksdb_close(database->db);
    free(database);
}

static enum store_status rocks_open(struct store *store, enum store_role role)
{
    struct rocks *rocks = g_malloc0(sizeof *rocks);
    rocks->database = store_acquire_shared(store, role, open_database);
    if (!rocks->database) {
        free(rocks);
        return STORE_FAILED;
    }
    rocks->reading = rocksdb_readoptions_create();
    rocks->lazily = rocksdb_writeoptions_create();
    rocks->durably = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(rocks->durably, true);
    rocks->as_configured =
        store->config.settings.commit == STORE_COMMIT_SYNC ? rocks->durably : rocks->lazily;
    rocks->transaction = rocksdb_writebatch_wi_create(0, true);
    rocksdb_set_perf_level(rocksdb_disable); /* This thread's profiling counters. */
    store->state = rocks;
    return STORE_OK;
}

/* Writes the memtables out. Compactions that are still due are not waited for. */
static enum store_status settle(struct store *store, struct store_stats *final)
{
    struct store_stats before = {0}; /* The flush removes the last log. */
    if (rocks_sync(store) != STORE_OK || rocks_read_stats(store, &before) != STORE_OK)
        return STORE_FAILED;
    if (rocks_checkpoint(store) != STORE_OK || rocks_read_stats(store, final) != STORE_OK)
        return STORE_FAILED;
    final->journal_bytes = before.journal_bytes;
    return STORE_OK;
}

static enum store_status rocks_close(struct store *store, struct store_stats *final)
{
    struct rocks *rocks = store->state;
    enum store_status status = final ? settle(store, final) : STORE_OK;
    rocksdb_writebatch_wi_destroy(rocks->transaction);
    rocksdb_writeoptions_destroy(rocks->durably);
    rocksdb_writeoptions_destroy(rocks->lazily);
    rocksdb_readoptions_destroy(rocks->reading);
    rocksdb_free(rocks->value);
    store_release_shared(rocks->database, close_database);
    free(rocks);
    return status;
}

static const char *rocks_version(void)
{
    return HAVE_ROCKSDB; /* The build defines it as the version; the C interface does not tell. */
}

static struct store_guarantee rocks_guarantee(const struct store_settings *settings)
{
    if (settings->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){
            true, STORE_LOSES_NOTHING,
            "Each update is synced to the WAL, in groups. A power cut loses nothing."};
    return (struct store_guarantee){true, STORE_LOSES_RECENT,
                                    "The WAL is buffered, and synced only on demand. A power "
                                    "cut may lose every update since a memtable was flushed."};
}

/* It reserves room for a whole memtable in its log, and some for its manifest. */
static struct store_needs rocks_needs(const struct store_config *config)
{
    uint64_t buffers_bytes = config->settings.buffers_bytes;
    uint64_t reserved_bytes = 8 * MIB + buffers_bytes / 2 / MEMTABLES / 10 * 11;
    uint64_t log_bytes = store_estimate(config->expected_bytes + config->rewritten_bytes, 140);
    return (struct store_needs){store_estimate(config->expected_bytes, 100),
                                MIN(log_bytes, 2 * buffers_bytes) + reserved_bytes, 0};
}

static const struct setting rocks_table[] = {
    {SHARED_SETTING("commit")},
    {SHARED_SETTING("buffers")},
    {SHARED_SETTING("direct")},
    {SHARED_SETTING("block-size")},
    {0},
};

const struct store_engine rocksdb_engine = {
    .name = "rocksdb",
    .capabilities = STORE_NEEDS_THREADS | STORE_RECOVERS | STORE_HAS_JOURNAL_FS,
    .settings = rocks_table,
    .needs = rocks_needs,
    .version = rocks_version,
    .guarantee = rocks_guarantee,
    .open = rocks_open,
    .close = rocks_close,
    .get = rocks_get,
    .put = rocks_put,
    .remove = rocks_remove,
    .scan = rocks_scan,
    .transact = rocks_transact,
    .sync = rocks_sync,
    .checkpoint = rocks_checkpoint,
    .maintain = rocks_maintain,
    .read_stats = rocks_read_stats,
};
