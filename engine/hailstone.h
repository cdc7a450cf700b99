/*
 * hailstone: an ordered store of byte keys and byte values, shared by cooperating processes.
 *
 * There is no daemon. The first process to open a database sets up its shared buffer pool, and
 * recovers it if need be; the last to close it flushes everything and removes the journal.
 *
 * Before you start:
 *   - A handle serves one thread at a time. A process may hold many, on one database or several.
 *   - Open after fork(), never before: a child that inherits a handle keeps its owner looking
 *     alive, so that others would wait for it for ever. exec() drops the inheritance.
 *   - All users of a database share one machine and one IPC namespace.
 *   - Calls return HAIL_OK or a negative code, and print nothing. hail_strerror() names a code;
 *     hail_message() and hail_error also give the file and the cause.
 *   - Any call that touches a database may return HAIL_EIO, HAIL_ENOSPC, HAIL_ECORRUPT,
 *     HAIL_ERECOVER, HAIL_ENOMEM or HAIL_EINVAL; a change through a read-only handle returns
 *     HAIL_EREADONLY. Each call below lists only what else it returns.
 *   - A failed write or sync stops the database for everyone. So does the death of a process in
 *     the middle of a change, or of a sync of the database file; any other death does not. Close
 *     every handle, and the next hail_open() recovers.
 *   - An update or commit that fails with one of those errors may have taken effect all the same,
 *     or be redone by recovery, whole. Look before you repeat it.
 *
 * Limits:
 *   key          1 byte to an eighth of a block (512 bytes by default), ordered as by memcmp
 *   value        0 bytes to 1 MiB, and with its key at most half the journal buffer. One of more
 *                than a quarter of a block (1024 bytes by default) is *large*, and takes blocks of
 *                its own. Release 1.0 refuses a database as newer while it holds one
 *   transaction  its keys and values, and 6 bytes for each pair, fit half the journal buffer
 *   handles      HAIL_MAX_HANDLES that can write, per database; any number that only read
 *   database     2^32 - 2 blocks
 *
 * Structures that the caller owns end in reserved space, so that later releases can add fields.
 */
#ifndef HAILSTONE_H
#define HAILSTONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define HAIL_FORMAT_VERSION 1 /* of files that use nothing newer; see docs/formats.md */
#define HAIL_MIN_BLOCK_BYTES 1024
#define HAIL_MAX_BLOCK_BYTES 32768
#define HAIL_MIN_POOL_BLOCKS 16
#define HAIL_MIN_JOURNAL_BUFFER_BLOCKS 16
#define HAIL_MIN_JOURNAL_SWITCH_BYTES 16384
#define HAIL_MAX_HANDLES 1024
#define HAIL_MAX_KEY_BYTES(block_bytes) ((block_bytes) / 8)
#define HAIL_MAX_VALUE_BYTES(block_bytes) ((block_bytes) / 4) /* that a leaf holds itself */
#define HAIL_MAX_LARGE_VALUE_BYTES 1048576
#define HAIL_MAX_DEPTH 40

typedef struct hail_db hail_db;
typedef struct hail_cursor hail_cursor;

/* Bytes that somebody else owns. */
typedef struct {
    const void *data;
    size_t size;
} hail_bytes;

/* ---- Errors ---- */

enum {
    HAIL_OK = 0,
    HAIL_ENOTFOUND = -1,     /* no such key, or the cursor has run off the end */
    HAIL_ECONFLICT = -2,     /* the transaction did nothing, and should be run again */
    HAIL_EINVAL = -3,        /* a bad argument or option, or a call out of turn */
    HAIL_ELIMIT = -4,        /* one of the limits above */
    HAIL_ENOMEM = -5,        /* no memory, private or shared */
    HAIL_ENOENT = -6,        /* no such database or directory */
    HAIL_EEXIST = -7,        /* the file to be created is already there */
    HAIL_EACCES = -8,        /* permission denied */
    HAIL_EREADONLY = -9,     /* a change through a read-only handle */
    HAIL_EIO = -10,          /* a system call failed */
    HAIL_ENOSPC = -11,       /* the filesystem or the quota is full */
    HAIL_ECORRUPT = -12,     /* a checksum or a structure is wrong */
    HAIL_ETRUNCATED = -13,   /* a database or journal file has lost its end */
    HAIL_EFOREIGN = -14,     /* not a hailstone file, or the journal of another database */
    HAIL_EVERSION = -15,     /* written in a newer format */
    HAIL_ENOJOURNAL = -16,   /* a journal generation that recovery needs is missing */
    HAIL_ERECOVER = -17,     /* recovery is needed, and this call cannot do it */
    HAIL_EUNSUPPORTED = -18, /* the filesystem has no direct I/O at this block size */
    HAIL_EBUSY = -19,        /* the call needs the database to itself */
};

/* Filled in, when not NULL, by the calls that have no handle to keep a message in. */
typedef struct {
    int code;
    char message[1020];
} hail_error;

/* A fixed description of a code. */
const char *hail_strerror(int code);

/* What the handle's last failure was, with its file and cause. Valid until its next call. */
const char *hail_message(const hail_db *db);

/* ---- Watching the I/O ---- */

typedef enum {
    HAIL_IO_READ,
    HAIL_IO_WRITE,
    HAIL_IO_SYNC
} hail_io_kind;
typedef enum {
    HAIL_FILE_DATABASE,
    HAIL_FILE_JOURNAL,
    HAIL_FILE_DIRECTORY
} hail_file_kind;

/* Why an I/O was made: X(constant, name). */
#define HAIL_REASONS(X)                                                                            \
    X(HAIL_FOR_MISS, "miss")               /* a block was not in the pool */                       \
    X(HAIL_FOR_EVICTION, "eviction")       /* a client needed the frame of a dirty block */        \
    X(HAIL_FOR_BACKGROUND, "background")   /* cleaning frames ahead of demand */                   \
    X(HAIL_FOR_EPOCH, "epoch")             /* a checkpoint, the last one at close included */      \
    X(HAIL_FOR_COMMIT, "commit")           /* somebody waits for a durable commit */               \
    X(HAIL_FOR_WRITE_AHEAD, "write-ahead") /* a block may not be written before its records */     \
    X(HAIL_FOR_BUFFER, "buffer")           /* the journal buffer is filling up */                  \
    X(HAIL_FOR_TIMER, "timer")             /* async updates have waited long enough */             \
    X(HAIL_FOR_SWITCH, "switch")           /* a journal generation begins or ends */               \
    X(HAIL_FOR_ZEROING, "zeroing")         /* preparing the journal file for small commits */      \
    X(HAIL_FOR_HEADER, "header")           /* the database's header */                             \
    X(HAIL_FOR_RECOVERY, "recovery")       /* reading the journal, restoring before-images */      \
    X(HAIL_FOR_BACKUP, "backup")

#define HAIL_REASON_CONSTANT(constant, name) constant,
typedef enum {
    HAIL_REASONS(HAIL_REASON_CONSTANT) HAIL_REASON_COUNT
} hail_reason;

const char *hail_reason_name(hail_reason reason);

/*
 * One finished system call: pread64, pwrite64, fdatasync, or fsync of a directory. With async_io it
 * may be one read or write of a batch, and then has the times of the whole batch.
 */
typedef struct {
    hail_io_kind kind;
    hail_file_kind file;
    hail_reason reason;
    const char *path;    /* valid during the callback */
    uint64_t generation; /* of a journal file */
    uint64_t offset;
    uint64_t length;   /* bytes asked for; 0 for a sync */
    int64_t result;    /* bytes moved, or a negative errno */
    uint64_t start_ns; /* CLOCK_MONOTONIC */
    uint64_t duration_ns;
} hail_io_event;

/* Called by the handle's thread and by its helper thread. It must not call the engine. */
typedef void hail_io_observer(void *context, const hail_io_event *event);

/* ---- Options ---- */

typedef enum {
    /* Updates and before-images: a crashed database recovers by itself when opened. */
    HAIL_JOURNAL_BEFORE,
    /* Updates only: a crashed database refuses to open; roll a backup forward instead. */
    HAIL_JOURNAL_NOBEFORE,
    /* No journal: nothing is durable before the last close, and a crash loses the database. */
    HAIL_JOURNAL_OFF,
    /* As when the database was last open; HAIL_JOURNAL_BEFORE for a new one. */
    HAIL_JOURNAL_UNCHANGED,
} hail_journal_mode;

typedef enum {
    HAIL_CODEC_NONE,
    HAIL_CODEC_LZ4, /* release 1.0 refuses such a journal as newer; the database is unchanged */
} hail_codec;

/* Which block leaves a full pool: X(constant, name). Each is a file in pool/policies/. */
#define HAIL_EVICTIONS(X)                                                                          \
    X(HAIL_EVICT_FREQUENCY, frequency)                                                             \
    X(HAIL_EVICT_CLOCK, clock)                                                                     \
    X(HAIL_EVICT_LRU, lru)                                                                         \
    X(HAIL_EVICT_FIFO, fifo)

#define HAIL_EVICTION_CONSTANT(constant, name) constant,
typedef enum {
    HAIL_EVICTIONS(HAIL_EVICTION_CONSTANT) HAIL_EVICTION_COUNT
} hail_eviction;

struct hail_system;

/* Start from hail_default_options(). */
typedef struct {
    /* Of this handle. */
    bool create;      /* create the database if it is missing (mode 0666, less the umask) */
    bool exclusive;   /* with create: HAIL_EEXIST if it is not missing */
    bool read_only;   /* never write anything; implied for a user who may not write the file */
    bool sync_commit; /* each update outside a transaction is durable when it returns */
    bool manual_tick; /* no helper thread: timed work happens only in hail_tick() */
    bool portable;    /* no optional vector instructions; HAIL_PORTABLE=1 makes this the default */
    hail_io_observer *observer;
    void *observer_context;
    const struct hail_system *system; /* NULL for Linux; the simulated disk plugs in here */

    /* Of a new database. */
    uint32_t block_bytes; /* a power of two; 4096 */

    /* Of the session: the first process in decides, and later ones adopt its choices. */
    hail_journal_mode journal;      /* HAIL_JOURNAL_UNCHANGED */
    const char *journal_directory;  /* NULL: as last time, at first beside the database */
    bool journal_keep;              /* keep generations that backward recovery no longer needs */
    bool journal_zeroing;           /* write zeros ahead of a run of small commits; true */
    bool sync_io;                   /* O_DIRECT|O_DSYNC for the journal, in place of fdatasync */
    bool full_block_writes;         /* every write covers whole filesystem blocks */
    bool direct;                    /* O_DIRECT for the database file */
    bool epoch_sorted;              /* an epoch writes in file order; true */
    bool epoch_spread;              /* an epoch paces its writes over half its interval; true */
    uint64_t pool_bytes;            /* 256 MiB */
    uint64_t journal_buffer_bytes;  /* rounded down to a power of two; 8 MiB */
    uint64_t journal_switch_bytes;  /* size of a generation; 256 MiB */
    uint64_t epoch_journal_bytes;   /* an epoch falls after this much journal on disk (1 GiB) ... */
    uint64_t epoch_interval_ms;     /* ... or this much time (300 s) */
    uint32_t flush_interval_ms;     /* async updates start for the disk within this time; 200 */
    uint32_t background_delay_ms;   /* between rounds of background writing; 200 */
    uint32_t background_max_blocks; /* most blocks written per round; 0, the default, is off */
    double background_multiplier;   /* frames to clean per frame recently needed; 2 */
    hail_codec journal_compression; /* HAIL_CODEC_NONE */
    bool async_io;                  /* blocks are written ahead of need, many at a time */
    bool epoch_ignores_images;      /* before-images do not count towards epoch_journal_bytes */
    hail_eviction eviction;         /* HAIL_EVICT_FREQUENCY */

    uint64_t reserved[14];
} hail_options;

hail_options hail_default_options(void);

/* Checks the options against each other and the limits, touching no file. HAIL_EINVAL. */
int hail_check_options(const hail_options *options, hail_error *error);

/* ---- Opening and closing ---- */

/*
 * Opens the database at `path`, first recovering it if it crashed under HAIL_JOURNAL_BEFORE.
 * `options` may be NULL for the defaults. HAIL_ENOENT, HAIL_EEXIST, HAIL_EACCES, HAIL_EFOREIGN,
 * HAIL_EVERSION, HAIL_ETRUNCATED, HAIL_ENOJOURNAL, HAIL_EUNSUPPORTED, HAIL_ELIMIT. HAIL_ERECOVER
 * if it crashed under another journal mode, if the handle is read-only, or if handles are still
 * open on a database that has stopped. HAIL_EBUSY, after two seconds, if it is open on another
 * machine or in another container.
 */
int hail_open(const char *path, const hail_options *options, hail_db **db, hail_error *error);

typedef struct hail_statistics hail_statistics;

/*
 * Aborts any transaction, makes the handle's updates durable and frees it, whatever the result.
 * Close its cursors first. `final`, if not NULL, receives the statistics, closing included.
 */
int hail_close(hail_db *db, hail_statistics *final, hail_error *error);

/* ---- Reading and updating ---- */

/* Outside a transaction, each of these calls is atomic, and a handle's updates stay in order. */

/* `value` is valid until the handle's next call, and may be passed to it. HAIL_ENOTFOUND,
 * HAIL_ELIMIT. */
int hail_get(hail_db *db, hail_bytes key, hail_bytes *value);

/* Adds the key or replaces its value. HAIL_ELIMIT. */
int hail_put(hail_db *db, hail_bytes key, hail_bytes value);

/* HAIL_ENOTFOUND, HAIL_ELIMIT. */
int hail_delete(hail_db *db, hail_bytes key);

/*
 * Adds `delta` to a value written as decimal ASCII digits with an optional minus sign; a missing
 * key counts as 0. `result` may be NULL. HAIL_EINVAL for another value, HAIL_ELIMIT on overflow.
 */
int hail_increment(hail_db *db, hail_bytes key, int64_t delta, int64_t *result);

/* Returns once every update made so far, by anyone, is durable in the journal. */
int hail_sync(hail_db *db);

/* ---- Cursors ---- */

/*
 * A cursor remembers a key and holds no lock, so the database may change under it. Outside a
 * transaction it gives keys in strict order, never skips one that was there throughout, and sees
 * its own handle's updates. Inside one it is serializable like any other read. `key` and `value`
 * are valid until the cursor's next call. Moves return HAIL_ENOTFOUND, and stay where they were,
 * when there is nothing further.
 */
int hail_cursor_open(hail_db *db, hail_cursor **cursor);
void hail_cursor_close(hail_cursor *cursor);

/* To the first key that is not less than `from`, which may be empty. HAIL_ELIMIT. */
int hail_cursor_seek(hail_cursor *cursor, hail_bytes from, hail_bytes *key, hail_bytes *value);

/* To the following key; a new cursor goes to the first. */
int hail_cursor_next(hail_cursor *cursor, hail_bytes *key, hail_bytes *value);

/* To the preceding key; a new cursor goes to the last. */
int hail_cursor_previous(hail_cursor *cursor, hail_bytes *key, hail_bytes *value);

/* ---- Transactions ---- */

/*
 * Between hail_begin() and hail_commit() or hail_abort(), all of the handle's reads and updates
 * form one serializable transaction, which sees its own writes. Transactions do not nest. One
 * that is going to conflict may read a mixture of older and newer values before it is told so.
 *
 * After three conflicts in a row, the next transaction shuts other writers out and so cannot
 * conflict. A read-only handle cannot do that, and may be restarted for as long as they go on.
 */
enum {
    HAIL_EXCLUSIVE = 1, /* shut other writers out from the start */
    HAIL_NOSYNC = 2,    /* gives up durability on return: as durable as an async update */
};

int hail_begin(hail_db *db, unsigned flags);

/*
 * Ends the transaction, whatever the result. After HAIL_OK its writes are durable, and after
 * HAIL_ECONFLICT it did nothing. After another error it may or may not survive, but never in part.
 */
int hail_commit(hail_db *db);

/* Ends the transaction and discards its writes. Does nothing if there is none. */
void hail_abort(hail_db *db);

/*
 * Runs `body` as a transaction, again after each conflict. If `body` returns anything but HAIL_OK
 * from a consistent view, the transaction is aborted and that result is returned.
 */
typedef int hail_transaction_body(hail_db *db, void *context);
int hail_transact(hail_db *db, unsigned flags, hail_transaction_body *body, void *context);

/* ---- Statistics ---- */

/* X(field, meaning). Times are summed over all handles, and no time is counted twice. */
#define HAIL_COUNTERS(X)                                                                           \
    X(gets, "keys looked up")                                                                      \
    X(puts, "keys stored")                                                                         \
    X(deletes, "keys deleted")                                                                     \
    X(commits, "transactions that wrote")                                                          \
    X(restarts, "transactions that conflicted")                                                    \
    X(hint_hits, "leaves found without a descent")                                                 \
    X(splits, "nodes split")                                                                       \
    X(merges, "nodes merged away")                                                                 \
    X(pool_hits, "blocks found in the pool")                                                       \
    X(pool_misses, "blocks not found in the pool")                                                 \
    X(buffers_allocated, "frames given to another block")                                          \
    X(blocks_read, "blocks read from the database file")                                           \
    X(blocks_written, "blocks written to the database file: the sum of the next three")            \
    X(blocks_written_by_epoch, "blocks written by epochs")                                         \
    X(blocks_written_by_background, "blocks written ahead of demand")                              \
    X(blocks_written_by_client, "blocks written by a client that needed the frame")                \
    X(background_rounds_stopped, "rounds of background writing that reached their limit")          \
    X(database_bytes_written, "bytes written to the database file, headers included")              \
    X(database_syncs, "syncs of the database file")                                                \
    X(before_images, "old block images journaled")                                                 \
    X(journal_writes, "writes to the journal")                                                     \
    X(journal_bytes_written, "bytes written to the journal, padding and headers included")         \
    X(journal_syncs, "times that the journal was made durable")                                    \
    X(journal_switches, "journal generations begun")                                               \
    X(epochs, "epochs completed")                                                                  \
    X(epochs_timed, "epochs begun because their time had come")                                    \
    X(epochs_requested, "epochs begun by journal size, a call, or closing")                        \
    X(preallocations_refused, "times that the filesystem had no fallocate")                        \
    X(read_ns, "time in reads")                                                                    \
    X(database_write_ns, "time in writes to the database file")                                    \
    X(journal_write_ns, "time in buffered writes to the journal")                                  \
    X(database_sync_ns, "time in syncs of the database file")                                      \
    X(journal_sync_ns, "time in syncs and synchronous writes of the journal")                      \
    X(journal_wait_ns, "time waiting for another handle to write or sync the journal")             \
    X(lock_wait_ns, "time waiting for any other latch")                                            \
    X(helper_io_ns, "the part of the read, write and sync times spent by helper threads")          \
    X(helper_wait_ns, "the part of the waiting times spent by helper threads")                     \
    X(batches_by_io_uring, "batches of reads or writes that io_uring kept in flight")              \
    X(batches_by_threads, "batches that threads kept in flight, for want of io_uring")             \
    X(shifts, "full leaves that gave entries to a neighbour, in place of a split")

#define HAIL_COUNTER_FIELD(field, meaning) uint64_t field;

struct hail_statistics {
    /* Since the first process opened the database, over all handles that can write. */
    HAIL_COUNTERS(HAIL_COUNTER_FIELD)
    uint64_t reserved_counters[21];

    /* At this moment. */
    uint64_t block_bytes;
    uint64_t database_bytes; /* blocks in use or free, and the headers */
    uint64_t free_blocks;
    uint64_t pool_blocks;
    uint64_t pool_dirty_blocks;
    uint64_t journal_position; /* all that was ever journaled; it names the last transaction */
    uint64_t durable_position;
    uint64_t journal_generation;
    uint64_t journal_mode;      /* a hail_journal_mode */
    uint64_t epoch_in_progress; /* 0 or 1 */
    uint64_t epoch_began_ns;    /* CLOCK_MONOTONIC, of the latest epoch; 0 if none */
    uint64_t epoch_ended_ns;    /* of the latest complete one */
    uint64_t journal_is_kept;   /* 1 if old generations stay, so that a backup can be rolled on */
    uint64_t blocks;            /* in use or free */
    uint64_t large_values;
    uint64_t writers;            /* handles that can write; a killed one may count for a while */
    uint64_t backup_in_progress; /* 0 or 1 */
    uint64_t reserved[11];
};

/* Takes no latch, and no longer for a large pool than for a small one. */
int hail_get_statistics(hail_db *db, hail_statistics *statistics);

/* ---- Maintenance: none of these may be called inside a transaction ---- */

/* Does the timed work that is due: flushing the journal, epochs, background writing. */
int hail_tick(hail_db *db);

/* Runs a whole epoch now: every dirty block is written and synced. */
int hail_epoch(hail_db *db);

typedef struct {
    uint64_t nodes_visited;
    uint64_t blocks_freed; /* the tree takes these before it grows the file */
    uint64_t reserved[6];
} hail_reorg_report;

/* Packs the tree's nodes while others go on working. `report` may be NULL. */
int hail_reorg(hail_db *db, hail_reorg_report *report);

/*
 * Copies a consistent state to a new file, which is a database in its own right. Writers go on,
 * except under HAIL_JOURNAL_OFF. Under HAIL_JOURNAL_NOBEFORE, the journal is kept from the latest
 * backup onwards. A read-only handle can copy only a database that no writer has open, and gets
 * HAIL_EBUSY if one comes meanwhile. HAIL_EEXIST, HAIL_ENOENT, HAIL_EACCES.
 */
int hail_backup(hail_db *db, const char *backup_path);

/* ---- Recovery ---- */

typedef struct {
    bool recovered; /* false if there was nothing to do */
    uint64_t generations_read;
    uint64_t journal_bytes_read;
    uint64_t blocks_restored;     /* from before-images */
    uint64_t torn_blocks_mended;  /* of those, the ones whose checksum was wrong */
    uint64_t transactions_redone; /* an update outside a transaction counts as one */
    uint64_t updates_redone;
    uint64_t first_position; /* the epoch or backup from which replay began */
    uint64_t last_position;  /* the last transaction redone */
    int64_t last_time_ns;    /* Unix time at which that was journaled; 0 if unknown */
    uint64_t reserved[7];
} hail_recovery_report;

/* What hail_open() did to recover the database, if this handle was the one to do it. */
hail_recovery_report hail_last_recovery(const hail_db *db);

/* Where forward recovery stops. Zero means no limit. */
typedef struct {
    uint64_t position; /* after the transaction with this position, as the journal lists it */
    int64_t time_ns;   /* after what had been written to the journal by this Unix time */
    uint64_t reserved[4];
} hail_recovery_limit;

/*
 * Rolls a backup forward, in place, through the journal of the database that was at
 * `original_path` (the file itself may be lost; options->journal_directory says where its journal
 * is, if elsewhere than when the backup was made). The journal is only read. The call can be
 * repeated, after an interruption or to go further, until something else updates the backup.
 * `limit`, `options` and `report` may be NULL. Errors as for hail_open(), and HAIL_EBUSY.
 * HAIL_EINVAL if the backup is already past the limit. HAIL_ENOJOURNAL also if the journal ends
 * before the original's header says it should; the backup then keeps what the report says.
 */
int hail_roll_forward(const char *backup_path, const char *original_path,
                      const hail_recovery_limit *limit, const hail_options *options,
                      hail_recovery_report *report, hail_error *error);

/* ---- Inspection ---- */

typedef struct {
    uint64_t nodes;
    uint64_t entries;
    uint64_t used_bytes; /* fill is this over nodes * block_bytes */
} hail_level_report;

typedef struct {
    uint32_t block_bytes;
    uint32_t depth; /* levels in use; level 0 is the leaves */
    uint64_t blocks;
    uint64_t free_blocks;
    uint64_t keys;
    uint64_t key_bytes;
    uint64_t value_bytes;
    hail_level_report levels[HAIL_MAX_DEPTH];
    uint64_t large_values;
    uint64_t overflow_blocks; /* that hold them */
    uint64_t reserved[6];
} hail_integ_report;

/*
 * Checks every block's checksum and layout, the order of all keys, every parent against its
 * children, and that each block is in the tree, a large value or the free list once. Writers wait
 * meanwhile; a read-only handle cannot make them, and returns HAIL_EBUSY if they interfere.
 * HAIL_ECORRUPT, with a message that names the block. `report` may be NULL.
 */
int hail_integ(hail_db *db, hail_integ_report *report);

/* What a database's header says. Positions are as of its last complete epoch. */
typedef struct {
    uint32_t format_version;
    uint32_t block_bytes;
    bool is_open;     /* and so, if it has no writers, crashed */
    bool has_writers; /* at this moment */
    bool journal_keep;
    hail_journal_mode journal_mode;
    uint64_t blocks;
    uint64_t free_blocks;
    uint64_t large_values;
    uint64_t epoch_position;
    int64_t epoch_time_ns;      /* Unix time; 0 if unknown */
    uint64_t chain;             /* its low 32 bits are in the names of the journal's files */
    uint64_t generation;        /* where recovery would begin to read */
    uint64_t backup_generation; /* kept from here on for the latest backup; 0 if none is */
    bool is_backup;             /* a copy that nobody has updated, so that it can be rolled on */
    uint64_t backup_position;   /* where it stands in its original's journal */
    int64_t backup_time_ns;
    char journal_directory[1920]; /* empty: beside the database */
    uint64_t reserved[16];
} hail_header_info;

/*
 * It changes nothing, so it can look at a crashed database. `options` may be NULL. HAIL_ENOENT,
 * HAIL_EACCES, HAIL_EFOREIGN, HAIL_EVERSION, HAIL_ETRUNCATED.
 */
int hail_read_header(const char *path, const hail_options *options, hail_header_info *info,
                     hail_error *error);

#define HAIL_ROOT_BLOCK 1 /* blocks are numbered from here */

typedef struct {
    uint32_t block;
    uint64_t file_offset;
    bool is_free;
    uint32_t level;
    uint32_t entries;
    uint32_t used_bytes;
    uint32_t link;  /* an inner node's child for keys above all entries, or the next free block */
    uint64_t stamp; /* journal position of the last change */
    hail_bytes low; /* the node holds low < key <= high; an empty fence is no bound */
    hail_bytes high;
    bool is_overflow; /* it holds a piece of a large value, and `link` is the next piece */
    uint64_t reserved[3];
} hail_block_info;

typedef struct {
    hail_bytes key;
    hail_bytes value;      /* in a leaf */
    uint32_t child;        /* the block for keys up to this one; or a large value's first block */
    uint32_t shared_bytes; /* not stored, because the key before has them too */
} hail_block_entry;

/* Anything but HAIL_OK ends the visit and is returned. */
typedef int hail_entry_visitor(void *context, const hail_block_entry *entry);

/*
 * Fills `info`, then shows each entry to `visit`, which may be NULL and must not use the handle.
 * The fences are valid until the handle's next call. HAIL_ENOTFOUND if there is no such block;
 * HAIL_EBUSY if a large value in it is replaced meanwhile.
 */
int hail_inspect_block(hail_db *db, uint32_t block, hail_block_info *info,
                       hail_entry_visitor *visit, void *context);

typedef enum {
    HAIL_RECORD_PUT,
    HAIL_RECORD_DELETE,
    HAIL_RECORD_TRANSACTION, /* followed by its puts and deletes, with in_transaction set */
    HAIL_RECORD_BEFORE_IMAGE,
    HAIL_RECORD_EPOCH,
} hail_record_type;

typedef struct {
    hail_record_type type;
    bool in_transaction;
    uint64_t position; /* where the record, or its transaction, ends; this is what names it */
    uint64_t bytes;    /* in the journal; a transaction's own do not include its updates */
    uint64_t generation;
    uint64_t file_offset; /* in a compressed batch, where that batch begins */
    int64_t time_ns;      /* Unix time at which it was written to the file */
    uint32_t block;       /* of a before-image */
    hail_bytes key;       /* of a put or delete */
    hail_bytes value;     /* of a put */
    hail_bytes image;     /* of a before-image: the block as a file would have it */
    uint64_t reserved[2];
} hail_record;

/* Anything but HAIL_OK ends the visit and is returned. */
typedef int hail_record_visitor(void *context, const hail_record *record);

/*
 * Shows the records of one journal file or, given a database, of all the generations that it
 * still has. It changes nothing, so it can look at a crashed database. `options` may be NULL.
 * HAIL_ENOENT, HAIL_EACCES, HAIL_EFOREIGN, HAIL_EVERSION, HAIL_ETRUNCATED, HAIL_ENOJOURNAL.
 */
int hail_read_journal(const char *path, const hail_options *options, hail_record_visitor *visit,
                      void *context, hail_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
