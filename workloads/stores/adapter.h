/* What the engines' adapters share. Workloads do not include this. */
#ifndef WORKLOADS_STORES_ADAPTER_H
#define WORKLOADS_STORES_ADAPTER_H

#include "workloads/stores/settings.h"

/* Returns STORE_FAILED. A handle keeps its first message: later ones are only its effects. */
enum store_status store_fail(struct store *store, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Where the journal goes: its own directory, or else the database's. */
const char *store_journal_directory(const struct store_config *config);

enum store_status store_join_path(struct store *store, char path[PATH_MAX], const char *directory,
                                  const char *name);

/* The total length of the files in `directory` whose names match the shell `pattern`. */
enum store_status store_sum_files(struct store *store, const char *directory, const char *pattern,
                                  uint64_t *bytes);

/* Fails unless the file is there when it should be (reopening), or absent (creating). */
enum store_status store_expect_file(struct store *store, const char *path, enum store_role role);

/* For `needs`: a MiB, and this percentage of the bytes. The engines' percentages compare their
 * files with the keys and values of 3n+1, rounded up. */
uint64_t store_estimate(uint64_t bytes, unsigned percent);

/* For `needs`: what rounding up each durable commit to the journal's blocks may add. */
uint64_t store_padding_bytes(const struct store_config *config);

/* Whether the data will not stay in the page cache. */
bool store_outgrows_memory(const struct store_config *config);

void store_add_counter(struct store_stats *stats, const char *name, uint64_t value);

/* LMDB and RocksDB may be opened only once in a process, so its handles on one directory share
 * the open database. The first to acquire it calls `open`, which returns NULL after store_fail. */
void *store_acquire_shared(struct store *store, enum store_role role,
                           void *(*open)(struct store *store, enum store_role role));

/* The last to release it calls `close`. */
void store_release_shared(void *database, void (*close)(void *database));

#endif
