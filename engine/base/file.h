/*
 * File I/O for the layers above: whole reads and writes, each with its reason, timed, counted and
 * shown to the observer. Every byte that the engine moves passes through here.
 */
#ifndef HAIL_FILE_H
#define HAIL_FILE_H

#include "engine/system.h"

#include <limits.h>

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
int file_open(hail_db *db, struct file *file, const char *path, unsigned flags);

/* A new file that nobody may use who may not use the database. */
int file_create_like_database(hail_db *db, struct file *file, const char *path, unsigned flags);

/* Does nothing if the file is not open. */
int file_close(hail_db *db, struct file *file);

/* Closes the file after work that gave `result`, and keeps the first failure and its message. */
int file_close_after(hail_db *db, struct file *file, int result);

int file_refresh_status(hail_db *db, struct file *file);

/* Reads until `size` bytes or the end of the file, and zeroes the rest. `got` may be NULL. */
int file_read(hail_db *db, struct file *file, void *data, size_t size, uint64_t offset,
              hail_reason reason, size_t *got);
int file_write(hail_db *db, struct file *file, const void *data, size_t size, uint64_t offset,
               hail_reason reason);
int file_sync(hail_db *db, struct file *file, hail_reason reason);
int file_resize(hail_db *db, struct file *file, uint64_t size_bytes);

/* Reserves disk space. Where the filesystem cannot, it only counts that and sets the size. */
int file_allocate(hail_db *db, struct file *file, uint64_t offset, uint64_t size_bytes);

/* Waits for the lock on one byte. */
int file_lock(hail_db *db, struct file *file, uint64_t byte);

/* Releases it after work that gave `result`, and keeps the first failure and its message. */
int file_unlock_after(hail_db *db, struct file *file, uint64_t byte, int result);

/* Makes the creation, renaming or removal of `path` durable. */
int file_sync_name(hail_db *db, const char *path, hail_reason reason);

/* It is no error if the file is already gone. */
int file_remove(hail_db *db, const char *path);

/* realpath into PATH_MAX bytes. */
int path_resolve(hail_db *db, const char *path, char *resolved);

/* printf into PATH_MAX bytes. */
__attribute__((format(printf, 3, 4))) int path_format(hail_db *db, char *path, const char *format,
                                                      ...);

/* Copies the directory part of `path` into PATH_MAX bytes, and returns the name that follows it. */
const char *path_split(const char *path, char *directory);

#endif
