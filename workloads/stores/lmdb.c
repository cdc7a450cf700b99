/* LMDB: a copy-on-write B+tree in a mapped file, with one writer at a time and no journal.
 *
 * With --commit async it gets its fastest mode, MDB_NOSYNC | MDB_WRITEMAP. The file is then sparse
 * and as long as the map, and the kernel reports a full disk as a SIGBUS at the store instruction
 * that needed the block. Every call that writes is guarded, to turn that into an error. */
#include "workloads/stores/adapter.h"
#include "workloads/stores/batch.h"
#include "workloads/support/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAP_BYTES_MAX (UINT64_C(1) << 40)

enum {
    SPARE_READERS = 8,
};

struct lmdb {
    struct batch batch;
    MDB_env *env;
    MDB_dbi dbi;
    MDB_txn *txn;       /* The open transaction: a write transaction, or `reader`. */
    MDB_txn *reader;    /* Reset and renewed, which is cheaper than beginning anew. */
    MDB_cursor *writer; /* Spares the descent when a put stays in the last one's leaf. */
    bool faulted;       /* A SIGBUS cut a call short, so LMDB must not be called again. */
};

/* A map that only the disk can outgrow needs no growing. Address space is free, but for `ulimit`.
 */
static uint64_t map_bytes(const struct store_config *config)
{
    struct statvfs disk;
    uint64_t bytes = MAP_BYTES_MAX + 8 * config->expected_bytes;
    if (statvfs(config->directory, &disk) == 0 && disk.f_blocks > 0) /* ramfs states no size */
        bytes = MIN(bytes, disk.f_blocks * disk.f_frsize);
    bytes = MIN(bytes, limit_of(RLIMIT_FSIZE));
    bytes = MIN(bytes, limit_of(RLIMIT_AS) / 2);
    return bytes - bytes % (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Which of the three limits a full map has met. */
static int cause_of_full_map(const struct store_config *config)
{
    uint64_t beyond_bytes = map_bytes(config) + (uint64_t)sysconf(_SC_PAGESIZE);
    if (beyond_bytes > limit_of(RLIMIT_FSIZE))
        return EFBIG;
    return beyond_bytes > limit_of(RLIMIT_AS) / 2 ? ENOMEM : ENOSPC;
}

static enum store_status check(struct store *store, int code, const char *action)
{
    if (code == MDB_SUCCESS)
        return STORE_OK;
    return store_fail(
        store, "cannot %s: %s", action,
        mdb_strerror(code == MDB_MAP_FULL ? cause_of_full_map(&store->config) : code));
}

static MDB_val to_val(struct store_bytes bytes)
{
    return (MDB_val){bytes.size, (void *)(uintptr_t)bytes.data};
}

static struct store_bytes from_val(MDB_val val)
{
    return (struct store_bytes){val.mv_data, val.mv_size};
}

/* ---- Writes through the map. ---- */

static _Thread_local sigjmp_buf *volatile fault_return;

static void on_bus_error(int number)
{
    if (fault_return)
        siglongjmp(*fault_return, 1);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

enum write_call {
    WRITE_PUT,
    WRITE_DELETE,
    WRITE_COMMIT,
};

/* After a fault the write lock stays held until this process ends; it is a robust mutex, so the
 * next writer then gets it, and the unfinished transaction was never visible. */
static enum store_status guarded_write(struct store *store, enum write_call call, MDB_val *key,
                                       MDB_val *value)
{
    struct lmdb *lmdb = store->state;
    sigjmp_buf here;
    if (sigsetjmp(here, 0) != 0) {
        fault_return = NULL;
        lmdb->faulted = true;
        return store_fail(store, "cannot write to the mapped file in %s: %s, or an I/O error",
                          store->config.directory, strerror(ENOSPC));
    }
    fault_return = &here;
    int code = call == WRITE_PUT      ? mdb_cursor_put(lmdb->writer, key, value, 0)
               : call == WRITE_DELETE ? mdb_del(lmdb->txn, lmdb->dbi, key, NULL)
                                      : mdb_txn_commit(lmdb->txn);
    fault_return = NULL;
    return check(store, code == MDB_NOTFOUND ? MDB_SUCCESS : code, "write");
}

/* ---- Transactions, as the batch asks for them. ---- */

static enum store_status lmdb_begin(struct store *store, enum batch_state state)
{
    struct lmdb *lmdb = store->state;
    if (state == BATCH_READING) {
        lmdb->txn = lmdb->reader;
        return check(store, mdb_txn_renew(lmdb->reader), "begin to read");
    }
    int code = mdb_txn_begin(lmdb->env, NULL, 0, &lmdb->txn);
    if (code == MDB_SUCCESS) {
        code =
            mdb_cursor_open(lmdb->txn, lmdb->dbi, &lmdb->writer); /* Ends with the transaction. */
        if (code != MDB_SUCCESS)
            mdb_txn_abort(lmdb->txn);
    }
    return check(store, code, "begin to write");
}

static enum store_status lmdb_end(struct store *store, enum batch_state state, bool commit)
{
    struct lmdb *lmdb = store->state;
    if (lmdb->faulted)
        return STORE_FAILED;
    if (state == BATCH_READING)
        mdb_txn_reset(lmdb->reader);
    else if (commit)
        return guarded_write(store, WRITE_COMMIT, NULL, NULL);
    else
        mdb_txn_abort(lmdb->txn);
    return STORE_OK;
}

static enum store_status lmdb_force(struct store *store)
{
    const struct lmdb *lmdb = store->state;
    return check(store, mdb_env_sync(lmdb->env, 1), "sync"); /* Unforced, it would do nothing. */
}

static const struct batch_engine lmdb_batches = {lmdb_begin, lmdb_end, lmdb_force};

/* ---- Reading and writing. ---- */

static enum store_status lmdb_get(struct store *store, struct store_bytes key,
                                  struct store_bytes *value)
{
    const struct lmdb *lmdb = store->state;
    if (batch_prepare_read(store) != STORE_OK)
        return STORE_FAILED;
    MDB_val wanted = to_val(key);
    MDB_val found = {0};
    int code = mdb_get(lmdb->txn, lmdb->dbi, &wanted, &found);
    *value = from_val(found);
    return code == MDB_NOTFOUND ? STORE_MISSING : check(store, code, "read");
}

static enum store_status lmdb_put(struct store *store, struct store_bytes key,
                                  struct store_bytes value)
{
    MDB_val pair[] = {to_val(key), to_val(value)};
    enum store_status status = batch_prepare_write(store);
    return status == STORE_OK ? guarded_write(store, WRITE_PUT, &pair[0], &pair[1]) : status;
}

static enum store_status lmdb_remove(struct store *store, struct store_bytes key)
{
    MDB_val unwanted = to_val(key);
    enum store_status status = batch_prepare_write(store);
    return status == STORE_OK ? guarded_write(store, WRITE_DELETE, &unwanted, NULL) : status;
}

static enum store_status lmdb_scan(struct store *store, struct store_bytes from,
                                   store_visitor *visit, void *context)
{
    const struct lmdb *lmdb = store->state;
    MDB_cursor *cursor = NULL;
    if (batch_prepare_read(store) != STORE_OK ||
        check(store, mdb_cursor_open(lmdb->txn, lmdb->dbi, &cursor), "scan") != STORE_OK)
        return STORE_FAILED;
    MDB_val key = to_val(from);
    MDB_val value;
    int code = mdb_cursor_get(cursor, &key, &value, from.size > 0 ? MDB_SET_RANGE : MDB_FIRST);
    while (code == MDB_SUCCESS && visit(context, from_val(key), from_val(value)))
        code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
    mdb_cursor_close(cursor);
    return code == MDB_NOTFOUND ? STORE_OK : check(store, code, "scan");
}

static enum store_status lmdb_read_stats(struct store *store, struct store_stats *stats)
{
    const struct lmdb *lmdb = store->state;
    MDB_envinfo info;
    MDB_stat tree;
    if (check(store, mdb_env_info(lmdb->env, &info), "read statistics") != STORE_OK ||
        check(store, mdb_env_stat(lmdb->env, &tree), "read statistics") != STORE_OK)
        return STORE_FAILED;
    stats->database_bytes = (info.me_last_pgno + 1) * tree.ms_psize;
    stats->writes_through_map = store->config.settings.commit == STORE_COMMIT_ASYNC;
    store_add_counter(stats, "commits", info.me_last_txnid);
    store_add_counter(stats, "tree_depth", tree.ms_depth);
    store_add_counter(stats, "branch_pages", tree.ms_branch_pages);
    store_add_counter(stats, "leaf_pages", tree.ms_leaf_pages);
    return STORE_OK;
}

/* ---- Opening and closing. ---- */

static unsigned environment_flags(const struct store_config *config)
{
    unsigned flags = MDB_NOTLS;
    if (config->settings.commit == STORE_COMMIT_ASYNC)
        flags |= MDB_NOSYNC | MDB_WRITEMAP;
    /* Once the data outgrow memory, each fault's readahead evicts pages that are wanted. */
    if (store_outgrows_memory(config))
        flags |= MDB_NORDAHEAD;
    return flags;
}

/* The reader table is written through a map too, so its blocks must exist beforehand. Only a lone
 * opener may do this: closing the file drops the process's locks on it. */
static enum store_status allocate_lock_file(struct store *store, unsigned readers)
{
    const off_t header_bytes = 4096;
    const off_t reader_bytes = 64;
    char path[PATH_MAX];
    if (store_join_path(store, path, store->config.directory, "lock.mdb") != STORE_OK)
        return STORE_FAILED;
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return check(store, errno, "create the lock file");
    int code = posix_fallocate(file, 0, header_bytes + readers * reader_bytes);
    if (close(file) != 0 && code == 0)
        code = errno;
    return check(store, code, "create the lock file");
}

static void *open_environment(struct store *store, enum store_role role)
{
    const struct store_config *config = &store->config;
    unsigned readers = config->workers + SPARE_READERS;
    char path[PATH_MAX];
    if (store_join_path(store, path, config->directory, "data.mdb") != STORE_OK ||
        store_expect_file(store, path, role) != STORE_OK ||
        (role != STORE_WORKER && allocate_lock_file(store, readers) != STORE_OK))
        return NULL;

    struct sigaction action = {.sa_handler = on_bus_error, .sa_flags = SA_NODEFER};
    MDB_env *env = NULL;
    int code = sigaction(SIGBUS, &action, NULL) == 0 ? mdb_env_create(&env) : errno;
    if (code == MDB_SUCCESS)
        code = mdb_env_set_mapsize(env, map_bytes(config));
    if (code == MDB_SUCCESS)
        code = mdb_env_set_maxreaders(env, readers);
    if (code == MDB_SUCCESS)
        code = mdb_env_open(env, config->directory, environment_flags(config), 0666);
    if (check(store, code, "open the database") == STORE_OK)
        return env;
    mdb_env_close(env);
    return NULL;
}

static void close_environment(void *env)
{
    mdb_env_close(env);
}

static void keep_environment(void *env)
{
    (void)env;
}

static void release(struct store *store)
{
    struct lmdb *lmdb = store->state;
    if (lmdb->reader && !lmdb->faulted)
        mdb_txn_abort(lmdb->reader);
    if (lmdb->env)
        store_release_shared(lmdb->env, lmdb->faulted ? keep_environment : close_environment);
    free(lmdb);
}

static enum store_status lmdb_open(struct store *store, enum store_role role)
{
    struct lmdb *lmdb = g_malloc0(sizeof *lmdb);
    store->state = lmdb;
    lmdb->batch.engine = &lmdb_batches;
    lmdb->env = store_acquire_shared(store, role, open_environment);
    if (!lmdb->env ||
        check(store, mdb_txn_begin(lmdb->env, NULL, MDB_RDONLY, &lmdb->reader), "read") ||
        check(store, mdb_dbi_open(lmdb->reader, NULL, 0, &lmdb->dbi), "open the tree")) {
        release(store);
        return STORE_FAILED;
    }
    mdb_txn_reset(lmdb->reader);
    return STORE_OK;
}

/* Syncs, and cuts the sparse file down to the pages in use. */
static enum store_status settle(struct store *store, struct store_stats *final)
{
    const struct lmdb *lmdb = store->state;
    int file = -1;
    if (lmdb_force(store) != STORE_OK || lmdb_read_stats(store, final) != STORE_OK ||
        check(store, mdb_env_get_fd(lmdb->env, &file), "find the file") != STORE_OK)
        return STORE_FAILED;
    return check(store, ftruncate(file, (off_t) final->database_bytes) == 0 ? 0 : errno,
                 "trim the file");
}

static enum store_status lmdb_close(struct store *store, struct store_stats *final)
{
    enum store_status status = batch_close(store);
    if (status == STORE_OK && final && store->error[0] == '\0')
        status = settle(store, final);
    release(store);
    return status;
}

static const char *lmdb_version(void)
{
    return mdb_version(NULL, NULL, NULL);
}

static struct store_guarantee lmdb_guarantee(const struct store_settings *settings)
{
    if (settings->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){
            true, settings->batch > 1 ? STORE_LOSES_BATCH : STORE_LOSES_NOTHING,
            "Each batch is synced when it commits. A power cut loses the open batch."};
    return (struct store_guarantee){
        false, STORE_LOSES_ALL,
        "It syncs only on demand and at the end (MDB_NOSYNC, MDB_WRITEMAP). A power cut may "
        "corrupt the database."};
}

static struct store_needs lmdb_needs(const struct store_config *config)
{
    /* Pages that readers still see cannot be used again at once. */
    uint64_t pinned_bytes = MIN(2 * config->expected_bytes, 64 * MIB);
    return (struct store_needs){.database_bytes =
                                    store_estimate(config->expected_bytes, 200) + pinned_bytes};
}

static const struct setting lmdb_table[] = {
    {SHARED_SETTING("commit")},
    {SHARED_SETTING("batch")},
    {0},
};

const struct store_engine lmdb_engine = {
    .name = "lmdb",
    .capabilities = STORE_RESTS | STORE_RECOVERS,
    .settings = lmdb_table,
    .needs = lmdb_needs,
    .version = lmdb_version,
    .guarantee = lmdb_guarantee,
    .open = lmdb_open,
    .close = lmdb_close,
    .get = lmdb_get,
    .put = lmdb_put,
    .remove = lmdb_remove,
    .scan = lmdb_scan,
    .transact = batch_transact,
    .end_unit = batch_end_unit,
    .sync = batch_sync,
    .checkpoint = lmdb_force,
    .read_stats = lmdb_read_stats,
};
