/* GT.M's documented call-in interface, loaded at run time from the installed package.
 *
 * GT.M is configured through the environment, takes over the process's signals and timers, and
 * can start only once in a process. So only a process that exists for GT.M may start it. */
#ifndef WORKLOADS_STORES_GTM_CALLIN_H
#define WORKLOADS_STORES_GTM_CALLIN_H

#include "workloads/store.h"
#include "workloads/support/failure.h"

#define GTM_DATABASE_NAME "gtm.dat"
#define GTM_JOURNAL_NAME "gtm.mjl"

/* The entry points of store.m. */
enum gtm_entry {
    GTM_GET,
    GTM_PUT,
    GTM_SCAN,
    GTM_COMMIT,
    GTM_SYNC,
    GTM_EPOCH,
    GTM_STATS,
    GTM_MUPIP,
    GTM_ENTRIES,
};

enum {
    GTM_STRING_MAX = 1 << 20, /* M's limit. */
};

/* $gtm_dist, or else the distribution's newest; NULL if there is none. */
const char *gtm_installation(void);

/* Writes store.m and the table of its entry points into the database's directory. */
bool gtm_write_routine(const char *directory, struct failure *why);

/* Points this process's environment at the database, for call-ins and for GT.M's own programs. */
bool gtm_set_environment(const char *directory, struct failure *why);

bool gtm_start(struct failure *why);

/* `reply` lasts until the next call. */
bool gtm_call(enum gtm_entry entry, struct store_bytes first, struct store_bytes second,
              struct store_bytes *reply, struct failure *why);

/* The last process to stop flushes the database, and removes its shared memory and semaphores. */
bool gtm_stop(struct failure *why);

#endif
