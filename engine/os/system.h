/*
 * Everything that the engine asks of the operating system: files, locks, memory, threads, the clock
 * and waiting. system_linux.c is the real thing, and sim/ is a machine whose power can be cut.
 *
 * Each function is one system call, with no retries, and returns a negative errno on failure.
 */
#ifndef HAIL_SYSTEM_H
#define HAIL_SYSTEM_H

#include "hailstone.h"

enum hail_open_flags {
    HAIL_OPEN_WRITE = 1,
    HAIL_OPEN_NEW = 2,       /* O_CREAT|O_EXCL */
    HAIL_OPEN_DIRECT = 4,    /* O_DIRECT: -EINVAL where the filesystem has none */
    HAIL_OPEN_DSYNC = 8,     /* O_DSYNC */
    HAIL_OPEN_RANDOM = 16,   /* no read-ahead */
    HAIL_OPEN_NOFOLLOW = 32, /* O_NOFOLLOW */
};

/* Who may use a file or a shared region. */
struct hail_access {
    uint32_t user;
    uint32_t group;
    uint32_t mode;
};

struct hail_file_status {
    uint64_t size_bytes;
    uint64_t device;
    uint64_t inode;
    uint32_t fs_block_bytes;
    uint32_t direct_alignment_bytes; /* of offsets and lengths; 0 if there is no direct I/O */
    bool is_regular;
    struct hail_access access;
};

enum hail_lock_action {
    HAIL_LOCK_TRY,
    HAIL_LOCK_WAIT,
    HAIL_LOCK_RELEASE
};

/* One read or write among many that are in flight together. */
struct hail_transfer {
    void *data;
    size_t size;
    uint64_t offset;
    int64_t result; /* as read() or write() would give it */
};

struct hail_batch {
    int file;
    hail_io_kind kind;
    hail_reason reason;
    struct hail_transfer *transfers;
    uint32_t count;
};

/* What the engine has just done, to the block that the note names, if any. */
enum hail_note_kind {
    NOTE_USED,
    NOTE_LOADED,
    NOTE_IMAGE_JOURNALED,
    NOTE_JOURNALED,
    NOTE_CHANGED,
    NOTE_DEEPENED, /* the root's entries went down into this block */
    NOTE_SPLIT,    /* this is the new half */
    NOTE_JOURNAL_WRITTEN,
    NOTE_JOURNAL_SYNCED,
    NOTE_WRITTEN,
    NOTE_EPOCH_BEGUN,
    NOTE_FILE_SYNCED,
    NOTE_EPOCH_RECORDED,
    NOTE_JOURNAL_READ, /* by recovery, to its end */
    NOTE_RESTORED,
    NOTE_REDONE,
};

struct os;

struct hail_note {
    enum hail_note_kind kind;
    uint32_t block;
    const char *function;
    struct os *os; /* of the thread that did it */
};

struct hail_system {
    void *context; /* the first argument of every function */

    /* Returns a descriptor. `mode` is that of a new file, less the umask. */
    int (*open)(void *context, const char *path, unsigned flags, uint32_t mode);
    int (*close)(void *context, int file);
    int (*status)(void *context, int file, struct hail_file_status *status);
    /* Return the bytes moved, which may be fewer than asked for. */
    int64_t (*read)(void *context, int file, void *data, size_t size, uint64_t offset,
                    hail_reason reason);
    int64_t (*write)(void *context, int file, const void *data, size_t size, uint64_t offset,
                     hail_reason reason);
    /* Only advice, and optional: start to bring these bytes into the page cache. */
    void (*will_read)(void *context, int file, uint64_t offset, uint64_t size_bytes);
    /* fdatasync: the file's bytes and size, but not its name. */
    int (*sync)(void *context, int file, hail_reason reason);
    int (*resize)(void *context, int file, uint64_t size_bytes);
    /* fallocate, growing the file if need be; -EOPNOTSUPP where there is none. */
    int (*allocate)(void *context, int file, uint64_t offset, uint64_t size_bytes);
    /* Gives a new file this access, or less where the caller cannot give that. */
    int (*grant)(void *context, int file, const struct hail_access *access);

    /* realpath, into PATH_MAX bytes; of a file or a directory. */
    int (*resolve)(void *context, const char *path, char *resolved);
    /* Renames, but never over another file: -EEXIST. */
    int (*rename)(void *context, const char *from, const char *to);
    int (*remove)(void *context, const char *path);
    int (*sync_directory)(void *context, const char *path, hail_reason reason);

    /* An exclusive lock on one byte, which dies with its descriptor. -EAGAIN if it is taken. */
    int (*lock)(void *context, int file, uint64_t byte, enum hail_lock_action action);
    /* 1 if another descriptor has locked any of these bytes, else 0. */
    int (*is_locked)(void *context, int file, uint64_t first_byte, uint64_t bytes);

    /* Zeroed, page-aligned memory that vanishes with its last user. Creating also attaches. */
    int (*region_create)(void *context, size_t size, const struct hail_access *access, int *id,
                         void **memory);
    int (*region_attach)(void *context, int id, bool writable, void **memory, size_t *size);
    int (*region_detach)(void *context, void *memory);
    /* Only advice, and optional: back this part of a region with huge pages. */
    void (*region_make_huge)(void *context, void *memory, size_t size);

    uint64_t (*monotonic_ns)(void *context);
    int64_t (*unix_time_ns)(void *context);
    int (*random)(void *context, void *bytes, size_t size);
    /* Sleeps while *word == expected, until woken or for at most this long. */
    void (*wait)(void *context, const void *word, uint32_t expected, uint64_t timeout_ns);
    void (*wake_all)(void *context, void *word);
    void (*yield)(void *context);

    /* Private memory, or NULL. It comes from here so that a simulated death can give it back. */
    void *(*memory_get)(void *context, size_t size, size_t alignment);
    void (*memory_free)(void *context, void *memory);

    /* A thread that takes no signals. It must be joined, once. */
    int (*thread_start)(void *context, void (*body)(void *argument), void *argument, void **thread);
    int (*thread_join)(void *context, void *thread);

    /*
     * An io_uring for batches of up to `depth`; it may be forbidden. Writes in it can outlive their
     * process. So it keeps `locked_file` open until they have landed, and its locks with it.
     */
    int (*ring_open)(void *context, uint32_t depth, int locked_file, void **ring);
    /* Returns when every transfer has its result. After a failure it can only be closed. */
    int (*ring_run)(void *context, void *ring, const struct hail_batch *batch);
    int (*ring_close)(void *context, void *ring);

    /* For the lessons. A machine may watch the engine's steps, or have it do without undo. */
    void (*note)(void *context, const struct hail_note *note);
    bool omits_images;
};

__attribute__((visibility("default"))) const struct hail_system *hail_linux_system(void);

#endif
