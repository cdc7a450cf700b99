/* Small files and directories of the program. (The engine does its own I/O.) */
#ifndef WORKLOADS_SUPPORT_FILE_H
#define WORKLOADS_SUPPORT_FILE_H

#include "workloads/support/text.h"

#include <stdint.h>

/* Whatever returns `char *` allocated it, and returns NULL on failure. */

/* True for a dangling symlink too. */
bool path_exists(const char *path);

/* The whole file and a NUL; works on /proc and pipes too, and refuses more than 256 MiB.
 * `bytes` may be NULL. */
char *file_read(const char *path, size_t *bytes, struct failure *why);
/* The same for an open descriptor, to its end. */
char *descriptor_read(int descriptor, size_t *bytes, struct failure *why);
/* Goes on after short writes. On failure errno has the cause. */
bool descriptor_write(int descriptor, const void *data, size_t bytes);
/* How much of the file is in the page cache; 0 if the filesystem will not say. */
uint64_t descriptor_cached_bytes(int descriptor);

/* Writes a new file and renames it over `path`: a reader, or a crash, sees all or nothing, and a
 * symlink there is replaced rather than followed. */
bool file_replace(const char *path, const void *data, size_t bytes, struct failure *why);
/* One write to a file that exists, as /proc, /sys and cgroups want it. */
bool file_poke(const char *path, const char *text, struct failure *why);

/* Creates missing parents too; a directory that exists is fine. */
bool directory_create(const char *path, struct failure *why);
/* Creates PARENT/PREFIXxxxxxx, which did not exist, for this user alone. */
char *directory_create_fresh(const char *parent, const char *prefix, struct failure *why);
/* Adds the names of the entries to a list, sorted, without "." and "..". */
bool directory_list(const char *path, GStrv *names, struct failure *why);
/* Removes a tree that this program created. Follows no symlink. Unmount what is in it first. */
bool directory_remove(const char *path, struct failure *why);

#endif
