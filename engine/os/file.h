/*
 * File I/O for the layers above: whole reads and writes, each with its reason, timed, counted and
 * shown to the observer. Every byte that the engine moves passes through here.
 */
#ifndef HAIL_FILE_H
#define HAIL_FILE_H

#include "engine/os/path.h"

struct file {
    bool is_open;
    int descriptor;
    unsigned flags;
    hail_file_kind kind;
    uint64_t generation;
    struct hail_file_status status; /* as of opening, or of file_refresh_status() */
    char path[PATH_MAX];
};

/* `kind` and `generation` are the caller's to set. */
int file_open(struct os *os, struct file *file, const char *path, unsigned flags);

/* A new file that nobody may use who may not use `model`. */
int file_create_like(struct os *os, struct file *file, const char *path, unsigned flags,
                     struct file *model);

/* Does nothing if the file is not open. */
int file_close(struct os *os, struct file *file);

/* Closes the file after work that gave `result`, and keeps the first failure and its message. */
int file_close_after(struct os *os, struct file *file, int result);

int file_refresh_status(struct os *os, struct file *file);

/* Reads until `size` bytes or the end of the file, and zeroes the rest. `got` may be NULL. */
int file_read_at(struct os *os, struct file *file, void *data, size_t size, uint64_t offset,
                 hail_reason reason, size_t *got);
int file_write_at(struct os *os, struct file *file, const void *data, size_t size, uint64_t offset,
                  hail_reason reason);
/* For queue.h, which has just finished this batch. */
void file_note_batch(struct os *os, const struct file *file, const struct hail_batch *batch,
                     uint64_t start_ns);

int file_sync(struct os *os, struct file *file, hail_reason reason);
int file_resize(struct os *os, struct file *file, uint64_t size_bytes);

/* Reserves disk space. Where the filesystem cannot, it only counts that and sets the size. */
int file_allocate(struct os *os, struct file *file, uint64_t offset, uint64_t size_bytes);

/* Waits for the lock on one byte. */
int file_lock(struct os *os, struct file *file, uint64_t byte);

/* Releases it after work that gave `result`, and keeps the first failure and its message. */
int file_unlock_after(struct os *os, struct file *file, uint64_t byte, int result);

/* Whether another descriptor has locked any of these bytes. */
int file_is_locked(struct os *os, struct file *file, uint64_t first_byte, uint64_t bytes,
                   bool *locked);

/* Makes the creation, renaming or removal of `path` durable. */
int file_sync_name(struct os *os, const char *path, hail_reason reason);

/* It is no error if the file is already gone. */
int file_remove(struct os *os, const char *path);

#endif
