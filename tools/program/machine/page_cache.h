/* Gives a run a cold cache without disturbing anybody else's: drop_caches is never used. */
#ifndef TOOLS_MACHINE_PAGE_CACHE_H
#define TOOLS_MACHINE_PAGE_CACHE_H

#include "workloads/support/failure.h"

#include <stdbool.h>

/* Flushes every regular file below `directory`, which the program made, and evicts it from the
 * page cache. Follows no symlink. */
bool page_cache_evict(const char *directory, struct failure *why);

#endif
