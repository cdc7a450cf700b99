/* SQLite: one table, in WAL mode, through prepared statements.
 *
 * Each connection has a private page cache, so the workers divide --buffers among them. SQLite
 * keeps no totals across connections, so the handles add theirs up in a small mapped file. */
#include "workloads/stores/adapter.h"
#include "workloads/stores/batch.h"
#include "workloads/support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DATABASE_NAME "store.sqlite"

enum {
    FRAME_HEADER_BYTES = 24,
    /* The default of 1000 spends most of a write-heavy run on checkpoints' syncs. */
    CHECKPOINT_FRAMES = 65536,
    BUSY_SLEEP_STEP_US = 100,
    BUSY_SLEEP_STEPS = 20,
    BUSY_PATIENCE_S = 600,
};

enum statement {
    SQL_GET,
    SQL_PUT,
    SQL_DELETE,
    SQL_SCAN,
    SQL_BEGIN_READ,
    SQL_BEGIN_WRITE,
    SQL_COMMIT,
    SQL_ROLLBACK,
    SQL_STATEMENTS,
};

static const char *const statement_texts[SQL_STATEMENTS] = {
    [SQL_GET] = "SELECT value FROM pairs WHERE key = ?",
    [SQL_PUT] =
        "INSERT INTO pairs VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
    [SQL_DELETE] = "DELETE FROM pairs WHERE key = ?",
    [SQL_SCAN] = "SELECT key, value FROM pairs WHERE key >= ? ORDER BY key",
    [SQL_BEGIN_READ] = "BEGIN",
    [SQL_BEGIN_WRITE] = "BEGIN IMMEDIATE",
    [SQL_COMMIT] = "COMMIT",
    [SQL_ROLLBACK] = "ROLLBACK",
};

struct totals {
    _Atomic uint64_t commits;
    _Atomic uint64_t frames;
    _Atomic uint64_t checkpoints_begun;
    _Atomic uint64_t checkpoints_completed;
};

struct sqlite {
    struct batch batch;
    sqlite3 *db;
    sqlite3_stmt *statements[SQL_STATEMENTS];
    struct totals *totals;
    uint64_t commits_seen, seen_ns; /* While it waits for a lock. */
    int log_frames;                 /* The WAL's length after this handle's latest commit. */
    unsigned char value[];          /* store_value_room() of them */
};

static enum store_status check(struct store *store, int code, const char *action)
{
    const struct sqlite *sqlite = store->state;
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return STORE_OK;
    /* After any other error, errno is left over from an earlier call. */
    bool from_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
    int cause = code == SQLITE_FULL ? ENOSPC : from_system ? sqlite3_system_errno(sqlite->db) : 0;
    return store_fail(store, "cannot %s: %s%s%s", action, sqlite3_errstr(code), cause ? ": " : "",
                      cause ? strerror(cause) : "");
}

static enum store_status run(struct store *store, enum statement statement, const char *action)
{
    const struct sqlite *sqlite = store->state;
    enum store_status status = check(store, sqlite3_step(sqlite->statements[statement]), action);
    (void)sqlite3_reset(sqlite->statements[statement]); /* It only repeats the step's error. */
    return status;
}

static enum store_status execute(struct store *store, const char *sql, const char *action)
{
    const struct sqlite *sqlite = store->state;
    return check(store, sqlite3_exec(sqlite->db, sql, NULL, NULL, NULL), action);
}

static enum store_status bind(struct store *store, enum statement statement, int parameter,
                              struct store_bytes bytes)
{
    const struct sqlite *sqlite = store->state;
    const void *data = bytes.size > 0 ? bytes.data : ""; /* A null pointer would bind NULL. */
    return check(store,
                 sqlite3_bind_blob(sqlite->statements[statement], parameter, data, (int)bytes.size,
                                   SQLITE_STATIC),
                 "bind a parameter");
}

static struct store_bytes column(sqlite3_stmt *statement, int index)
{
    const void *data = sqlite3_column_blob(statement, index);
    return (struct store_bytes){data ? data : "", (size_t)sqlite3_column_bytes(statement, index)};
}

/* ---- Transactions and checkpoints. ---- */

/* Waits for as long as others commit. After minutes without a commit, the lock is not coming. */
static int on_busy(void *context, int attempts)
{
    struct sqlite *sqlite = context;
    if (attempts == 0 || sqlite->totals->commits != sqlite->commits_seen) {
        sqlite->commits_seen = sqlite->totals->commits;
        sqlite->seen_ns = clock_now_ns();
    }
    if (clock_seconds_since(sqlite->seen_ns) > BUSY_PATIENCE_S)
        return 0;
    unsigned steps = attempts < BUSY_SLEEP_STEPS ? (unsigned)attempts + 1 : BUSY_SLEEP_STEPS;
    (void)usleep(steps * BUSY_SLEEP_STEP_US);
    return 1;
}

static int on_commit(void *context, sqlite3 *db, const char *schema, int log_frames)
{
    (void)schema;
    struct sqlite *sqlite = context;
    int frames = 0;
    int unused = 0;
    int code = sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_WRITE, &frames, &unused, 1);
    sqlite->totals->frames += (uint64_t)frames;
    sqlite->totals->commits++;
    sqlite->log_frames = log_frames;
    return code;
}

static enum store_status checkpoint(struct store *store, int mode)
{
    struct sqlite *sqlite = store->state;
    sqlite->log_frames = 0;
    sqlite->totals->checkpoints_begun++;
    int code = sqlite3_wal_checkpoint_v2(sqlite->db, NULL, mode, NULL, NULL);
    if (code == SQLITE_BUSY) { /* Another handle is at it. */
        sqlite->totals->checkpoints_begun--;
        return STORE_OK;
    }
    sqlite->totals->checkpoints_completed++;
    return check(store, code, "checkpoint");
}

static enum store_status sqlite_begin(struct store *store, enum batch_state state)
{
    return run(store, state == BATCH_WRITING ? SQL_BEGIN_WRITE : SQL_BEGIN_READ, "begin");
}

/* A passive checkpoint never catches up with busy writers, and the WAL would grow without end. */
static enum store_status sqlite_end(struct store *store, enum batch_state state, bool commit)
{
    (void)state;
    const struct sqlite *sqlite = store->state;
    enum store_status status = commit ? run(store, SQL_COMMIT, "commit") : STORE_OK;
    if (!sqlite3_get_autocommit(sqlite->db) && run(store, SQL_ROLLBACK, "roll back") != STORE_OK)
        return STORE_FAILED;
    if (status == STORE_OK && sqlite->log_frames >= CHECKPOINT_FRAMES)
        return checkpoint(store, SQLITE_CHECKPOINT_RESTART);
    return status;
}

static enum store_status sqlite_force(struct store *store)
{
    const struct sqlite *sqlite = store->state;
    sqlite3_file *log = NULL;
    int code = sqlite3_file_control(sqlite->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (code == SQLITE_OK)
        code = log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
    return check(store, code, "sync");
}

static const struct batch_engine sqlite_batches = {sqlite_begin, sqlite_end, sqlite_force};

/* ---- Reading and writing. ---- */

static enum store_status sqlite_get(struct store *store, struct store_bytes key,
                                    struct store_bytes *value)
{
    struct sqlite *sqlite = store->state;
    if (batch_prepare_read(store) != STORE_OK || bind(store, SQL_GET, 1, key) != STORE_OK)
        return STORE_FAILED;
    sqlite3_stmt *query = sqlite->statements[SQL_GET];
    int code = sqlite3_step(query);
    enum store_status status = STORE_MISSING;
    if (code == SQLITE_ROW) {
        struct store_bytes found = column(query, 0);
        status = found.size <= store_value_room(&store->config)
                     ? STORE_OK
                     : check(store, SQLITE_TOOBIG, "read");
        if (status == STORE_OK)
            *value =
                (struct store_bytes){memcpy(sqlite->value, found.data, found.size), found.size};
    } else if (code != SQLITE_DONE) {
        status = check(store, code, "read");
    }
    (void)sqlite3_reset(query);
    return status;
}

static enum store_status sqlite_put(struct store *store, struct store_bytes key,
                                    struct store_bytes value)
{
    enum store_status status = batch_prepare_write(store);
    if (status != STORE_OK)
        return status;
    if (bind(store, SQL_PUT, 1, key) != STORE_OK || bind(store, SQL_PUT, 2, value) != STORE_OK)
        return STORE_FAILED;
    return run(store, SQL_PUT, "write");
}

static enum store_status sqlite_remove(struct store *store, struct store_bytes key)
{
    enum store_status status = batch_prepare_write(store);
    if (status == STORE_OK)
        status = bind(store, SQL_DELETE, 1, key);
    return status == STORE_OK ? run(store, SQL_DELETE, "delete") : status;
}

static enum store_status sqlite_scan(struct store *store, struct store_bytes from,
                                     store_visitor *visit, void *context)
{
    const struct sqlite *sqlite = store->state;
    if (batch_prepare_read(store) != STORE_OK || bind(store, SQL_SCAN, 1, from) != STORE_OK)
        return STORE_FAILED;
    sqlite3_stmt *query = sqlite->statements[SQL_SCAN];
    int code = sqlite3_step(query);
    while (code == SQLITE_ROW && visit(context, column(query, 0), column(query, 1)))
        code = sqlite3_step(query);
    (void)sqlite3_reset(query);
    return code == SQLITE_ROW ? STORE_OK : check(store, code, "scan");
}

static enum store_status sqlite_checkpoint(struct store *store)
{
    return checkpoint(store, SQLITE_CHECKPOINT_TRUNCATE);
}

static enum store_status sqlite_maintain(struct store *store)
{
    return execute(store, "VACUUM", "vacuum") == STORE_OK ? sqlite_checkpoint(store) : STORE_FAILED;
}

static int note_damage(void *store, int columns, char **texts, char **names)
{
    (void)names;
    if (columns == 1 && texts[0] && strcmp(texts[0], "ok") != 0)
        store_fail(store, "integrity_check: %s", texts[0]);
    return SQLITE_OK;
}

static enum store_status sqlite_inspect(struct store *store)
{
    const struct sqlite *sqlite = store->state;
    int code = sqlite3_exec(sqlite->db, "PRAGMA integrity_check(1)", note_damage, store, NULL);
    return store->error[0] == '\0' ? check(store, code, "check the database") : STORE_FAILED;
}

static enum store_status sqlite_read_stats(struct store *store, struct store_stats *stats)
{
    const struct sqlite *sqlite = store->state;
    struct totals *totals = sqlite->totals;
    uint64_t frame_bytes = store->config.settings.block_size_bytes + FRAME_HEADER_BYTES;
    stats->journal_bytes = totals->frames * frame_bytes;
    stats->epochs_completed = totals->checkpoints_completed;
    stats->epochs_begun = totals->checkpoints_begun;
    store_add_counter(stats, "commits", totals->commits);
    store_add_counter(stats, "wal_frames", totals->frames);
    store_add_counter(stats, "epochs", stats->epochs_completed);
    return store_sum_files(store, store->config.directory, DATABASE_NAME, &stats->database_bytes);
}

/* ---- Opening and closing. ---- */

static enum store_status map_totals(struct store *store, enum store_role role)
{
    struct sqlite *sqlite = store->state;
    char path[PATH_MAX];
    if (store_join_path(store, path, store->config.directory, "totals") != STORE_OK)
        return STORE_FAILED;
    int file =
        open(path, O_RDWR | O_CLOEXEC | (role == STORE_WORKER ? 0 : O_CREAT | O_TRUNC), 0666);
    if (file < 0)
        return store_fail(store, "cannot open %s: %s", path, strerror(errno));
    /* SQLite takes a filesystem that has no locks for a busy database, and would wait. */
    struct flock probe = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    if (fcntl(file, F_SETLK, &probe) != 0) {
        store_fail(store, "cannot lock files in %s: %s", store->config.directory, strerror(errno));
        (void)close(file);
        return STORE_FAILED;
    }
    int code = posix_fallocate(file, 0, sizeof *sqlite->totals);
    void *totals = mmap(NULL, sizeof *sqlite->totals, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (totals == MAP_FAILED)
        code = errno;
    else
        sqlite->totals = totals;
    (void)close(file); /* Nothing was written through it. */
    return code == 0 ? STORE_OK : store_fail(store, "cannot map %s: %s", path, strerror(code));
}

static enum store_status configure(struct store *store, enum store_role role)
{
    const struct store_config *config = &store->config;
    uint64_t cache_kib = config->settings.buffers_bytes / 1024 / config->workers;
    /* Once the data outgrow memory, each fault's readahead evicts pages that are wanted. */
    uint64_t map_bytes = store_outgrows_memory(config) ? 0 : UINT64_C(1) << 40;
    char sql[512];
    (void)snprintf(sql, sizeof sql,
                   "PRAGMA page_size = %" PRIu64 "; PRAGMA journal_mode = WAL;"
                   "PRAGMA synchronous = %s; PRAGMA cache_size = -%" PRIu64 ";"
                   "PRAGMA mmap_size = %" PRIu64 "; PRAGMA secure_delete = OFF;",
                   config->settings.block_size_bytes,
                   config->settings.commit == STORE_COMMIT_SYNC ? "FULL" : "NORMAL", cache_kib,
                   map_bytes);
    enum store_status status = execute(store, sql, "configure the database");
    if (status != STORE_OK || role != STORE_CREATOR)
        return status;
    /* Its manual advises against WITHOUT ROWID for large rows, each of which would overflow. */
    return execute(store,
                   store->config.largest_value_bytes > STORE_VALUE_MAX
                       ? "CREATE TABLE pairs (key BLOB PRIMARY KEY, value BLOB)"
                       : "CREATE TABLE pairs (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID",
                   "create the table");
}

static enum store_status connect_and_prepare(struct store *store, enum store_role role)
{
    struct sqlite *sqlite = store->state;
    char path[PATH_MAX];
    if (store_join_path(store, path, store->config.directory, DATABASE_NAME) != STORE_OK ||
        store_expect_file(store, path, role) != STORE_OK || map_totals(store, role) != STORE_OK)
        return STORE_FAILED;
    /* Spares a mutex in each allocation. It is refused, harmlessly, after the first open. */
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int code = sqlite3_open_v2(path, &sqlite->db, flags, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_busy_handler(sqlite->db, on_busy, sqlite);
    if (check(store, code, "open the database") != STORE_OK || configure(store, role) != STORE_OK)
        return STORE_FAILED;
    sqlite3_wal_hook(sqlite->db, on_commit, sqlite);
    for (int i = 0; i < SQL_STATEMENTS && code == SQLITE_OK; i++)
        code = sqlite3_prepare_v3(sqlite->db, statement_texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                                  &sqlite->statements[i], NULL);
    return check(store, code, "prepare a statement");
}

static enum store_status release(struct store *store)
{
    struct sqlite *sqlite = store->state;
    for (int i = 0; i < SQL_STATEMENTS; i++)
        (void)sqlite3_finalize(sqlite->statements[i]); /* It only repeats the last step's error. */
    enum store_status status = check(store, sqlite3_close(sqlite->db), "close");
    if (sqlite->totals)
        (void)munmap(sqlite->totals, sizeof *sqlite->totals);
    free(sqlite);
    return status;
}

static enum store_status sqlite_open(struct store *store, enum store_role role)
{
    struct sqlite *sqlite = g_malloc0(sizeof *sqlite + store_value_room(&store->config));
    store->state = sqlite;
    sqlite->batch.engine = &sqlite_batches;
    if (connect_and_prepare(store, role) == STORE_OK)
        return STORE_OK;
    release(store);
    return STORE_FAILED;
}

static enum store_status sqlite_close(struct store *store, struct store_stats *final)
{
    enum store_status status = batch_close(store);
    if (status == STORE_OK && final)
        status = sqlite_checkpoint(store);
    if (status == STORE_OK && final)
        status = sqlite_read_stats(store, final);
    return release(store) == STORE_OK ? status : STORE_FAILED;
}

static struct store_guarantee sqlite_guarantee(const struct store_settings *settings)
{
    if (settings->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){
            true, settings->batch > 1 ? STORE_LOSES_BATCH : STORE_LOSES_NOTHING,
            "Each batch is synced when it commits (WAL, "
            "synchronous=FULL). A power cut loses the open batch."};
    return (struct store_guarantee){true, STORE_LOSES_RECENT,
                                    "The WAL is synced at checkpoints (synchronous=NORMAL). A "
                                    "power cut may lose every batch since the last one."};
}

/* Every commit adds whole pages to the WAL, which a checkpoint then starts anew. */
static struct store_needs sqlite_needs(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    const double pages_per_commit = 3;
    double frames = pages_per_commit * (double)config->expected_commits +
                    3 * (double)config->expected_bytes /
                        (double)settings->block_size_bytes; /* a load, a VACUUM */
    double log_bytes = MIN(frames, 1.1 * CHECKPOINT_FRAMES) *
                       (double)(settings->block_size_bytes + FRAME_HEADER_BYTES);
    return (struct store_needs){store_estimate(config->expected_bytes, 140),
                                MIB + (uint64_t)log_bytes, 0};
}

static const struct setting sqlite_table[] = {
    {SHARED_SETTING("commit")},
    {SHARED_SETTING("buffers")},
    {SHARED_SETTING("block-size")},
    {SHARED_SETTING("batch")},
    {0},
};

const struct store_engine sqlite_engine = {
    .name = "sqlite",
    .capabilities = STORE_RESTS | STORE_RECOVERS,
    .settings = sqlite_table,
    .needs = sqlite_needs,
    .version = sqlite3_libversion,
    .guarantee = sqlite_guarantee,
    .open = sqlite_open,
    .close = sqlite_close,
    .get = sqlite_get,
    .put = sqlite_put,
    .remove = sqlite_remove,
    .scan = sqlite_scan,
    .transact = batch_transact,
    .end_unit = batch_end_unit,
    .sync = batch_sync,
    .checkpoint = sqlite_checkpoint,
    .maintain = sqlite_maintain,
    .inspect = sqlite_inspect,
    .read_stats = sqlite_read_stats,
};
