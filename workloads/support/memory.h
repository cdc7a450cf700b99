/* Allocation for the program (never the engine). Without memory for its small bookkeeping the
 * program can do nothing useful, so these end it rather than return NULL. */
#ifndef WORKLOADS_SUPPORT_MEMORY_H
#define WORKLOADS_SUPPORT_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* An empty array may be NULL, and C allows no arithmetic on that, not even adding 0. */
#define END_OF(items, count) ((count) > 0 ? (items) + (count) : (items))

/* Zeroed; release with free(). */
void *memory_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *memory_resize(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

#endif
