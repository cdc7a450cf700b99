/* hailstone, through its public header like any other user. */
#include "workloads/stores/hailstone_store.h"
#include "workloads/stores/adapter.h"
#include "workloads/support/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define TEXT_OF(number) #number
#define FORMAT_NAME(version) "format " TEXT_OF(version)

#define LARGEST_HEADER_WRITE_BYTES (8 * KIB) /* see docs/formats.md */

struct hailstone {
    hail_db *db;
    bool in_transaction;
    bool transaction_wrote;
    uint64_t write_wait_ns, sync_wait_ns, lock_wait_ns; /* As last reported. */
};

static hail_db *db_of(const struct store *store)
{
    return ((const struct hailstone *)store->state)->db;
}

static hail_bytes to_engine(struct store_bytes bytes)
{
    return (hail_bytes){bytes.data, bytes.size};
}

static struct store_bytes from_engine(hail_bytes bytes)
{
    return (struct store_bytes){bytes.data, bytes.size};
}

static enum store_status check(struct store *store, int code)
{
    switch (code) {
    case HAIL_OK:
        return STORE_OK;
    case HAIL_ENOTFOUND:
        return STORE_MISSING;
    case HAIL_ECONFLICT:
        return STORE_RESTART;
    default:
        return store_fail(store, "%s", hail_message(db_of(store)));
    }
}

/* ---- Showing an observer who waits for the journal, which is how group commit is seen. ---- */

/* Returns 0 if there is no observer. */
static uint64_t commit_begins(const struct store *store)
{
    return store->observer.observe ? clock_now_ns() : 0;
}

static uint64_t update_begins(const struct store *store)
{
    struct hailstone *hailstone = store->state;
    hailstone->transaction_wrote = true;
    bool waits = store->config.settings.commit == STORE_COMMIT_SYNC && !hailstone->in_transaction;
    return waits ? commit_begins(store) : 0;
}

static enum store_status commit_ends(struct store *store, uint64_t start_ns, int code)
{
    if (start_ns != 0 && code == HAIL_OK) {
        const struct store_io io = {.kind = STORE_IO_COMMIT,
                                    .file = STORE_FILE_JOURNAL,
                                    .reason = "commit",
                                    .start_ns = start_ns,
                                    .duration_ns = clock_now_ns() - start_ns};
        store->observer.observe(store->observer.context, &io);
    }
    return check(store, code);
}

/* ---- Reading and writing. ---- */

static enum store_status hailstone_get(struct store *store, struct store_bytes key,
                                       struct store_bytes *value)
{
    hail_bytes found = {0};
    int code = hail_get(db_of(store), to_engine(key), &found);
    *value = from_engine(found);
    return check(store, code);
}

static enum store_status hailstone_put(struct store *store, struct store_bytes key,
                                       struct store_bytes value)
{
    uint64_t start_ns = update_begins(store);
    return commit_ends(store, start_ns, hail_put(db_of(store), to_engine(key), to_engine(value)));
}

static enum store_status hailstone_remove(struct store *store, struct store_bytes key)
{
    uint64_t start_ns = update_begins(store);
    int code = hail_delete(db_of(store), to_engine(key));
    return code == HAIL_ENOTFOUND ? STORE_OK : commit_ends(store, start_ns, code);
}

static enum store_status hailstone_scan(struct store *store, struct store_bytes from,
                                        store_visitor *visit, void *context)
{
    hail_cursor *cursor = NULL;
    if (check(store, hail_cursor_open(db_of(store), &cursor)) != STORE_OK)
        return STORE_FAILED;
    hail_bytes key;
    hail_bytes value;
    int code = hail_cursor_seek(cursor, to_engine(from), &key, &value);
    while (code == HAIL_OK && visit(context, from_engine(key), from_engine(value)))
        code = hail_cursor_next(cursor, &key, &value);
    enum store_status status = code == HAIL_ENOTFOUND ? STORE_OK : check(store, code);
    hail_cursor_close(cursor);
    return status;
}

static enum store_status hailstone_sync(struct store *store)
{
    uint64_t start_ns = commit_begins(store);
    return commit_ends(store, start_ns, hail_sync(db_of(store)));
}

struct transaction {
    struct store *store;
    store_body *body;
    void *context;
    bool has_run;
};

/* The engine's codes are negative, so a body's other statuses pass through it as they are. */
static int run_body(hail_db *db, void *context)
{
    (void)db;
    struct transaction *transaction = context;
    transaction->store->restarts += transaction->has_run;
    transaction->has_run = true;
    enum store_status status = transaction->body(transaction->store, transaction->context);
    return status == STORE_RESTART ? HAIL_ECONFLICT : (int)status;
}

static enum store_status hailstone_transact(struct store *store, enum store_durability durability,
                                            store_body *body, void *context)
{
    struct transaction transaction = {store, body, context, false};
    bool async = store->config.settings.commit == STORE_COMMIT_ASYNC;
    struct hailstone *hailstone = store->state;
    uint64_t start_ns = async ? 0 : commit_begins(store);
    hailstone->in_transaction = true;
    hailstone->transaction_wrote = false;
    int code = hail_transact(hailstone->db, async ? HAIL_NOSYNC : 0, run_body, &transaction);
    hailstone->in_transaction = false;
    if (code > 0)
        return (enum store_status)code;
    if (code == HAIL_OK && async && durability == STORE_DURABLE)
        return hailstone_sync(store);
    return commit_ends(store, hailstone->transaction_wrote ? start_ns : 0, code);
}

static enum store_status hailstone_checkpoint(struct store *store)
{
    return check(store, hail_epoch(db_of(store)));
}

static enum store_status hailstone_maintain(struct store *store)
{
    return check(store, hail_reorg(db_of(store), NULL));
}

static enum store_status hailstone_inspect(struct store *store)
{
    return check(store, hail_integ(db_of(store), NULL));
}

/* ---- Statistics. ---- */

/* Leaves what the workers themselves waited. The engine gives the helper threads' part only for
 * two times together, so it is taken from them in proportion. */
static void leave_out_helpers(uint64_t *one_ns, uint64_t *other_ns, uint64_t helpers_ns)
{
    uint64_t both_ns = *one_ns + *other_ns;
    double kept = both_ns > helpers_ns ? 1 - (double)helpers_ns / (double)both_ns : 0;
    *one_ns = (uint64_t)((double)*one_ns * kept);
    *other_ns = (uint64_t)((double)*other_ns * kept);
}

static void convert_statistics(const hail_statistics *engine, struct store_stats *stats)
{
    stats->database_bytes = engine->database_bytes;
    stats->journal_bytes = engine->journal_bytes_written;
    stats->written_bytes = engine->database_bytes_written + engine->journal_bytes_written;
    stats->epochs_completed = engine->epochs;
    stats->epochs_begun = engine->epochs + engine->epoch_in_progress;

    uint64_t journal_wait_ns = engine->journal_wait_ns;
    stats->has_waits = true;
    stats->read_wait_ns = engine->read_ns;
    stats->write_wait_ns = engine->database_write_ns + engine->journal_write_ns;
    stats->sync_wait_ns = engine->database_sync_ns + engine->journal_sync_ns;
    stats->lock_wait_ns = engine->lock_wait_ns;
    leave_out_helpers(&stats->write_wait_ns, &stats->sync_wait_ns, engine->helper_io_ns);
    leave_out_helpers(&stats->lock_wait_ns, &journal_wait_ns, engine->helper_wait_ns);
    stats->sync_wait_ns += journal_wait_ns;

#define ADD_COUNTER(field, meaning) store_add_counter(stats, #field, engine->field);
    HAIL_COUNTERS(ADD_COUNTER)
    store_add_counter(stats, "pool_blocks", engine->pool_blocks);
    store_add_counter(stats, "pool_dirty_blocks", engine->pool_dirty_blocks);
    store_add_counter(stats, "free_blocks", engine->free_blocks);
}

/* A share could shrink as the proportions shift, but callers subtract successive readings. */
static void keep_rising(uint64_t *now_ns, uint64_t *reported_ns)
{
    if (*now_ns < *reported_ns)
        *now_ns = *reported_ns;
    *reported_ns = *now_ns;
}

static enum store_status hailstone_read_stats(struct store *store, struct store_stats *stats)
{
    struct hailstone *hailstone = store->state;
    hail_statistics statistics;
    if (check(store, hail_get_statistics(hailstone->db, &statistics)) != STORE_OK)
        return STORE_FAILED;
    convert_statistics(&statistics, stats);
    keep_rising(&stats->write_wait_ns, &hailstone->write_wait_ns);
    keep_rising(&stats->sync_wait_ns, &hailstone->sync_wait_ns);
    keep_rising(&stats->lock_wait_ns, &hailstone->lock_wait_ns);
    return STORE_OK;
}

/* ---- Opening and closing. ---- */

static const char *hailstone_refusal(const struct store_config *config)
{
    static _Thread_local hail_error error;
    hail_options options = hailstone_options(&config->settings);
    if (options.full_block_writes &&
        config->database_block_bytes > MIN(options.block_bytes, LARGEST_HEADER_WRITE_BYTES)) {
        snprintf(error.message, sizeof error.message,
                 "--full-block-writes on cannot cover the filesystem's blocks of %s",
                 format_size(config->database_block_bytes).text);
        return error.message;
    }
    if (config->largest_value_bytes > STORE_VALUE_MAX &&
        4 * (config->largest_value_bytes + STORE_KEY_MAX) > options.journal_buffer_bytes)
        return "--journal-buffer must be over four times the largest value";
    return hail_check_options(&options, &error) == HAIL_OK ? NULL : error.message;
}

static void forward_io(void *context, const hail_io_event *event)
{
    static const enum store_io_kind kinds[] = {
        [HAIL_IO_READ] = STORE_IO_READ,
        [HAIL_IO_WRITE] = STORE_IO_WRITE,
        [HAIL_IO_SYNC] = STORE_IO_SYNC,
    };
    static const enum store_io_file files[] = {
        [HAIL_FILE_DATABASE] = STORE_FILE_DATABASE,
        [HAIL_FILE_JOURNAL] = STORE_FILE_JOURNAL,
        [HAIL_FILE_DIRECTORY] = STORE_FILE_DIRECTORY,
    };
    const struct store_observer *observer = context;
    const struct store_io io = {.kind = kinds[event->kind],
                                .file = files[event->file],
                                .path = event->path,
                                .reason = hail_reason_name(event->reason),
                                .offset = event->offset,
                                .length = event->length,
                                .start_ns = event->start_ns,
                                .duration_ns = event->duration_ns};
    observer->observe(observer->context, &io);
}

static enum store_status hailstone_open(struct store *store, enum store_role role)
{
    const struct store_config *config = &store->config;
    char path[PATH_MAX];
    if (store_join_path(store, path, config->directory, HAILSTONE_STORE_FILE) != STORE_OK)
        return STORE_FAILED;
    hail_options options = hailstone_options(&config->settings);
    options.create = options.exclusive = role == STORE_CREATOR;
    if (config->journal_directory[0] != '\0')
        options.journal_directory = config->journal_directory;
    if (store->observer.observe) {
        options.observer = forward_io;
        options.observer_context = &store->observer;
    }
    hail_db *db = NULL;
    hail_error error;
    if (hail_open(path, &options, &db, &error) != HAIL_OK)
        return store_fail(store, "%s", error.message);
    struct hailstone *hailstone = g_malloc0(sizeof *hailstone);
    hailstone->db = db;
    store->state = hailstone;
    return STORE_OK;
}

static enum store_status hailstone_close(struct store *store, struct store_stats *final)
{
    hail_statistics statistics;
    hail_error error;
    int code = hail_close(db_of(store), final ? &statistics : NULL, &error);
    free(store->state);
    if (code != HAIL_OK)
        return store_fail(store, "%s", error.message);
    if (final)
        convert_statistics(&statistics, final);
    return STORE_OK;
}

static const char *hailstone_version(void)
{
    return FORMAT_NAME(HAIL_FORMAT_VERSION);
}

static struct store_guarantee hailstone_guarantee(const struct store_settings *settings)
{
    if (settings->journal == STORE_JOURNAL_OFF)
        return (struct store_guarantee){false, STORE_LOSES_ALL,
                                        "No journal. A crash loses the database."};
    if (settings->journal == STORE_JOURNAL_NOBEFORE)
        return (struct store_guarantee){
            false, STORE_LOSES_ALL,
            "After a crash the database must be rebuilt from a backup and the journal."};
    if (settings->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){
            true, STORE_LOSES_NOTHING,
            "Each update is synced to the journal, in groups. A power cut loses nothing."};
    return (struct store_guarantee){true, STORE_LOSES_RECENT,
                                    "Before-image journal, whose sync starts within 200 ms. A "
                                    "power cut may lose the updates since its last sync."};
}

/* Files take their space ahead of need, in steps that grow with them. */
static uint64_t with_step(uint64_t bytes, uint64_t divisor, uint64_t largest_step_bytes)
{
    return bytes + MIN(bytes / divisor, largest_step_bytes);
}

/* Recovery needs the journal of the epoch under way and of the one before, and generations are
 * made and dropped whole. */
static struct store_needs hailstone_needs(const struct store_config *config)
{
    hail_options options = hailstone_options(&config->settings);
    uint64_t journal_bytes = store_estimate(config->expected_bytes + config->rewritten_bytes, 200) +
                             store_padding_bytes(config);
    journal_bytes = with_step(journal_bytes, 1, 16 * MIB);
    /* A value of just over a quarter of a block takes a whole one. */
    bool overflows = config->largest_value_bytes > HAIL_MAX_VALUE_BYTES(options.block_bytes);
    uint64_t database_bytes = store_estimate(config->expected_bytes, overflows ? 400 : 100);
    uint64_t epoch_bytes =
        options.epoch_journal_bytes + (options.epoch_ignores_images ? database_bytes : 0);
    if (options.journal == HAIL_JOURNAL_OFF)
        journal_bytes = 0;
    else if (options.journal == HAIL_JOURNAL_BEFORE && !options.journal_keep)
        journal_bytes = MIN(journal_bytes, 2 * (epoch_bytes + options.journal_switch_bytes) +
                                               options.journal_buffer_bytes);
    return (struct store_needs){with_step(database_bytes, 2, 64 * MIB), journal_bytes, 0};
}

const struct store_engine hailstone_engine = {
    .name = "hailstone",
    .capabilities = STORE_RESTS | STORE_OBSERVABLE | STORE_RECOVERS | STORE_HAS_JOURNAL_FS,
    .settings = hailstone_table,
    .own_settings_bytes = sizeof(struct hailstone_settings),
    .preset = hailstone_preset,
    .needs = hailstone_needs,
    .version = hailstone_version,
    .guarantee = hailstone_guarantee,
    .refusal = hailstone_refusal,
    .open = hailstone_open,
    .close = hailstone_close,
    .get = hailstone_get,
    .put = hailstone_put,
    .remove = hailstone_remove,
    .scan = hailstone_scan,
    .transact = hailstone_transact,
    .sync = hailstone_sync,
    .checkpoint = hailstone_checkpoint,
    .maintain = hailstone_maintain,
    .inspect = hailstone_inspect,
    .read_stats = hailstone_read_stats,
};
