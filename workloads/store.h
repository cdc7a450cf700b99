/* The one interface through which every workload reaches every engine.
 *
 * A run uses it in this order:
 *
 *     coordinator                      each worker
 *     store_create   (holds it open)
 *                                      store_attach
 *     store_read_stats, now and then   store_get, store_put, store_transact, store_boundary...
 *                                      store_detach
 *     store_finish   (the final flush)
 *     store_reopen, check the data, store_finish
 *
 * A handle belongs to one thread, and never crosses a fork. The coordinator's handle can read and
 * write too, but only a worker's is tuned for speed. Keys sort as unsigned bytes, shorter first.
 * An engine is one table of functions (struct store_engine) in workloads/stores/; see
 * docs/extending.md. */
#ifndef WORKLOADS_STORE_H
#define WORKLOADS_STORE_H

#include "workloads/setting.h"

#include <linux/limits.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    STORE_KEY_MAX = 511,             /* Every engine takes keys of 1 to this many bytes, */
    STORE_VALUE_MAX = 1000,          /* and values of 0 to this many; */
    STORE_LARGE_VALUE_MAX = 1 << 20, /* or more, if the configuration says so and it agrees. */
    STORE_ERROR_MAX = 512,
    STORE_COUNTERS_MAX = 96,
    STORE_OWN_SETTINGS_BYTES = 1024, /* for all engines together */
};

enum store_status {
    STORE_OK,
    STORE_MISSING, /* No such key. */
    STORE_RESTART, /* Only inside a transaction: return it from the body, which then runs again. */
    STORE_ABORTED, /* A body returns this to discard its writes. */
    STORE_FAILED,  /* store_error() says why. All that is left to do is to detach or finish. */
};

struct store_bytes {
    const void *data;
    size_t size;
};

/* ---- What to open. All plain data, so that it can be copied to a worker process. ---- */

enum store_journal {
    STORE_JOURNAL_BEFORE,
    STORE_JOURNAL_NOBEFORE,
    STORE_JOURNAL_OFF,
};

enum store_commit {
    STORE_COMMIT_ASYNC,
    STORE_COMMIT_SYNC,
};

/* The user's choices. The named fields are the options that several engines take;
 * workloads/stores/settings.c declares them. */
struct store_settings {
    int engine; /* its index in store_engines */
    enum store_journal journal;
    enum store_commit commit;
    bool sync_io;
    bool full_block_writes;
    bool direct;
    bool async_io;
    uint64_t batch; /* Units of work that LMDB and SQLite put into one transaction. */
    uint64_t buffers_bytes;
    uint64_t block_size_bytes;
    uint64_t journal_buffer_bytes;
    double epoch_s;
    alignas(max_align_t) unsigned char own[STORE_OWN_SETTINGS_BYTES]; /* see store_own_settings() */
};

struct store_config {
    struct store_settings settings;
    char directory[PATH_MAX];         /* Exists and is ours; the caller removes it afterwards. */
    char journal_directory[PATH_MAX]; /* Likewise, or "" for beside the database. */
    uint32_t workers;                 /* The most handles attached at once. */
    uint64_t expected_bytes;          /* Keys plus values, roughly; 0 if unknown. A hint only. */
    uint64_t largest_value_bytes;     /* If more than STORE_VALUE_MAX. */
    uint64_t memory_bytes; /* The cap on the run, page cache included; 0 if none. A hint too. */
    bool after_power_cut;  /* For store_reopen(): recover even a database that looks closed. */

    /* For store_needs() and store_check() alone; 0 if unknown. */
    uint64_t expected_commits;     /* Updates outside transactions, and transactions. */
    uint64_t rewritten_bytes;      /* Keys plus values that replace earlier ones. */
    uint64_t database_block_bytes; /* What the two filesystems state as their block size. */
    uint64_t journal_block_bytes;
};

static inline size_t store_value_room(const struct store_config *config)
{
    return MAX(config->largest_value_bytes, STORE_VALUE_MAX);
}

/* ---- What an engine can do, and what it promises. ---- */

enum store_capability {
    /* Workers must be threads of the process that created the store. */
    STORE_NEEDS_THREADS = 1 << 0,
    /* A worker must be a process of its own, which attaches once: the engine takes its signals. */
    STORE_OWNS_PROCESS = 1 << 1,
    STORE_OBSERVABLE = 1 << 2,     /* Reports its I/O to a store_observer. */
    STORE_RECOVERS = 1 << 3,       /* store_reopen works after a kill, if the mode is crash_safe. */
    STORE_HAS_JOURNAL_FS = 1 << 4, /* Can keep its journal in a directory of its own. */
    STORE_RESTS = 1 << 8, /* With synced commits it writes nothing later, except in an epoch. */
};

/* What a power cut may lose. Equal guarantees have equal words, whatever the engine. */
#define STORE_LOSES_NOTHING "nothing"
#define STORE_LOSES_BATCH "the open batch"
#define STORE_LOSES_RECENT "recent commits"
#define STORE_LOSES_ALL "the database"

struct store_guarantee {
    bool crash_safe;   /* After a power cut the database opens by itself, and is consistent. */
    const char *loses; /* One of the above. */
    const char *text;  /* One or two sentences for the results. */
};

/* Disk and memory that a run needs, for the plan's checks. */
struct store_needs {
    uint64_t database_bytes;
    uint64_t journal_bytes; /* On disk at one time. */
    uint64_t memory_bytes;
};

/* ---- What an engine reports. ---- */

struct store_counter {
    char name[40]; /* With its unit, as results.json shows it: "pool_misses", "sync_wait_ns". */
    uint64_t value;
};

/* Totals over all handles since the store was created or reopened. Plain data. */
struct store_stats {
    uint64_t database_bytes; /* Really in use, not a sparse file's length. */
    uint64_t journal_bytes;  /* All that was written, dropped generations included. */
    uint64_t written_bytes;  /* To all its files; 0 leaves the counting to the kernel. */
    uint64_t epochs_begun;   /* Poll these two to mark epochs on a timeline. */
    uint64_t epochs_completed;
    bool writes_through_map; /* Its writes are no system calls. */
    bool has_waits; /* Whether the engine measures the next four, summed over its handles. */
    uint64_t read_wait_ns;
    uint64_t write_wait_ns;
    uint64_t sync_wait_ns;
    uint64_t lock_wait_ns;
    size_t counter_count;
    struct store_counter counters[STORE_COUNTERS_MAX];
};

/* 0 if the engine has no such counter. */
uint64_t store_counter(const struct store_stats *stats, const char *name);

enum store_io_kind {
    STORE_IO_READ,
    STORE_IO_WRITE,
    STORE_IO_SYNC,
    STORE_IO_COMMIT, /* No system call, and no path: a store call that waited for the journal. */
};

enum store_io_file {
    STORE_FILE_DATABASE,
    STORE_FILE_JOURNAL,
    STORE_FILE_DIRECTORY,
};

struct store_io {
    enum store_io_kind kind;
    enum store_io_file file;
    const char *path;
    const char *reason; /* A string constant, such as "epoch". */
    uint64_t offset;
    uint64_t length;
    uint64_t start_ns; /* CLOCK_MONOTONIC. */
    uint64_t duration_ns;
};

/* Called after each I/O of one handle, from its thread or from the engine's helper thread. */
struct store_observer {
    void (*observe)(void *context, const struct store_io *io);
    void *context;
};

/* ---- The handle, and the table that an engine fills in. ---- */

/* Owned by the caller, who must not move it while it is open. */
struct store {
    const struct store_engine *engine;
    void *state; /* The adapter's. */
    struct store_config config;
    struct store_observer observer;
    /* An engine that is a server sets this in the coordinator's handle, to a process that it
     * started. The time and I/O of that process and its descendants count as the engine's. */
    pid_t server;
    uint64_t restarts; /* Transaction bodies that this handle ran again after a conflict. */
    char error[STORE_ERROR_MAX];
};

enum store_role {
    STORE_CREATOR,
    STORE_REOPENER,
    STORE_WORKER,
};

enum store_durability {
    STORE_AS_CONFIGURED, /* At least as durable as --commit makes a put. */
    STORE_DURABLE,       /* On disk on return, with this handle's earlier updates. */
};

/* May get, put and delete, but not scan or nest. It may run several times, and a run that will be
 * restarted may see a mix of old and new values, so it keeps its effects to the store and to
 * `context`. Returns STORE_OK to commit, STORE_ABORTED, or a status that a store call gave it. */
typedef enum store_status store_body(struct store *store, void *context);

/* Returns whether to go on. It makes no store calls; key and value last until it returns. */
typedef bool store_visitor(void *context, struct store_bytes key, struct store_bytes value);

#define SHARED_SETTING(option) .name = (option)

struct store_engine {
    const char *name;
    unsigned capabilities;
    const char *(*version)(void); /* NULL from it: not installed. */
    const char *remedy;           /* What to do then. */

    /* The options that it honours, in the order in which lists of them are swept. It ignores the
     * others, and results leave them out. A SHARED_SETTING row takes one of the options that
     * several engines have; any other row declares one, in a structure of the engine's own. */
    const struct setting *settings;
    size_t own_settings_bytes;
    void (*preset)(void *own_settings); /* Optional: the defaults of rows that have no `preset`. */

    struct store_needs (*needs)(const struct store_config *config);
    struct store_guarantee (*guarantee)(const struct store_settings *settings);
    /* Optional: why it cannot run with these settings, or NULL. */
    const char *(*refusal)(const struct store_config *config);

    enum store_status (*open)(struct store *store, enum store_role role);
    /* Releases everything, even after a failure. `final` is NULL for a worker. */
    enum store_status (*close)(struct store *store, struct store_stats *final);
    enum store_status (*get)(struct store *store, struct store_bytes key,
                             struct store_bytes *value);
    enum store_status (*put)(struct store *store, struct store_bytes key, struct store_bytes value);
    enum store_status (*remove)(struct store *store, struct store_bytes key);
    enum store_status (*scan)(struct store *store, struct store_bytes from, store_visitor *visit,
                              void *context);
    enum store_status (*transact)(struct store *store, enum store_durability durability,
                                  store_body *body, void *context);
    /* Optional: only engines that batch have it. */
    enum store_status (*end_unit)(struct store *store, bool end_batch);
    enum store_status (*sync)(struct store *store);
    enum store_status (*checkpoint)(struct store *store);
    enum store_status (*maintain)(struct store *store); /* Optional. */
    enum store_status (*inspect)(struct store *store);  /* Optional. */
    enum store_status (*read_stats)(struct store *store, struct store_stats *stats);
};

/* ---- Before a run. ---- */

/* Both end with NULL, and are in the same order. The build lists every NAME_engine that is defined
 * in workloads/stores/. One that was not built in has only its name and its remedy. */
extern const struct store_engine *const store_engines[];
extern const char *const store_engine_names[];

static inline const struct store_engine *store_engine(const struct store_settings *settings)
{
    return store_engines[settings->engine];
}

/* The engine's version, or NULL if it is missing; store_check then says what to install. */
const char *store_version(const struct store_engine *engine);

/* Whether the engine can run with this configuration; if not, `why` says so. The directories need
 * not exist yet. */
bool store_check(const struct store_config *config, char why[STORE_ERROR_MAX]);

struct store_guarantee store_guarantee(const struct store_settings *settings);

struct store_needs store_needs(const struct store_config *config);

/* ---- Opening and closing. `observer` may be NULL. A failed open needs no closing. ---- */

enum store_status store_create(struct store *store, const struct store_config *config,
                               const struct store_observer *observer);
/* Holds an existing store, recovering it if need be. No other handle may be open. */
enum store_status store_reopen(struct store *store, const struct store_config *config,
                               const struct store_observer *observer);
/* After the workers have gone: flushes everything and closes. `final` may be NULL. */
enum store_status store_finish(struct store *store, struct store_stats *final);

enum store_status store_attach(struct store *store, const struct store_config *config,
                               const struct store_observer *observer);
/* Publishes the open batch, and closes. */
enum store_status store_detach(struct store *store);

/* Cheap enough to call ten times a second. */
enum store_status store_read_stats(struct store *store, struct store_stats *stats);

/* Writes every update so far to its final place, and syncs: an epoch, in hailstone's terms. */
enum store_status store_checkpoint(struct store *store);

/* Compacts the store as far as the engine can (its VACUUM); nothing where engine->maintain is
 * NULL. Some engines make the other handles wait meanwhile. */
enum store_status store_maintain(struct store *store);

/* Has the engine's own checker look for damage; nothing where engine->inspect is NULL. No other
 * handle may be writing. */
enum store_status store_inspect(struct store *store);

static inline const char *store_error(const struct store *store)
{
    return store->error;
}

/* ---- Reading and writing: one indirect call each. ---- */

/* `value` points into the engine, and lasts until this handle's next call begins. */
static inline enum store_status store_get(struct store *store, struct store_bytes key,
                                          struct store_bytes *value)
{
    return store->engine->get(store, key, value);
}

static inline enum store_status store_put(struct store *store, struct store_bytes key,
                                          struct store_bytes value)
{
    return store->engine->put(store, key, value);
}

/* Deleting an absent key is STORE_OK. */
static inline enum store_status store_delete(struct store *store, struct store_bytes key)
{
    return store->engine->remove(store, key);
}

/* Visits the keys from `from` (empty for the first) upwards. Not a snapshot on every engine. */
static inline enum store_status store_scan(struct store *store, struct store_bytes from,
                                           store_visitor *visit, void *context)
{
    return store->engine->scan(store, from, visit, context);
}

/* Runs `body` serializably, again after each conflict. Never returns STORE_RESTART; any other
 * status but STORE_OK from the body discards its writes, and is returned. Update a key either
 * in transactions or outside them: RocksDB does not isolate the one from the other. */
static inline enum store_status store_transact(struct store *store,
                                               enum store_durability durability, store_body *body,
                                               void *context)
{
    return store->engine->transact(store, durability, body, context);
}

/* Call after each unit of work: one start, one request. LMDB and SQLite keep a snapshot or their
 * one write lock from a unit's first call until every --batch'th boundary. */
static inline enum store_status store_boundary(struct store *store)
{
    return store->engine->end_unit ? store->engine->end_unit(store, false) : STORE_OK;
}

/* Ends the batch now, so that others see it. Call before sleeping or waiting for another handle,
 * on the coordinator's handle too. */
static inline enum store_status store_publish(struct store *store)
{
    return store->engine->end_unit ? store->engine->end_unit(store, true) : STORE_OK;
}

/* Publishes this handle's updates and makes them durable. */
static inline enum store_status store_sync(struct store *store)
{
    return store->engine->sync(store);
}

#endif
