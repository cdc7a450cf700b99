/* The keeper: a child process that holds a GT.M database open for the coordinator, and makes its
 * calls, so that GT.M never enters the coordinator's own process.
 *
 * GT.M's shared memory and semaphores outlive a process that is killed; only the last process to
 * leave in good order removes them. So the keeper has a session of its own, where a signal to the
 * process group misses it, and when the coordinator goes it waits for the workers and leaves last.
 */
#ifndef WORKLOADS_STORES_GTM_KEEPER_H
#define WORKLOADS_STORES_GTM_KEEPER_H

#include "workloads/stores/gtm/callin.h"

#include <sys/types.h>

struct gtm_keeper {
    pid_t process;
    int socket;
    char *reply;
};

/* Creates or recovers the database, and holds it. */
bool gtm_keeper_start(struct gtm_keeper *keeper, const struct store_config *config,
                      enum store_role role, struct failure *why);

/* As gtm_call(). */
bool gtm_keeper_call(struct gtm_keeper *keeper, enum gtm_entry entry, struct store_bytes first,
                     struct store_bytes second, struct store_bytes *reply, struct failure *why);

/* Returns when the database is closed. */
bool gtm_keeper_stop(struct gtm_keeper *keeper, const struct store_config *config,
                     struct failure *why);

/* For a worker: makes the keeper wait until `*lock` is closed, or this process ends. */
bool gtm_keeper_detain(const char *directory, int *lock, struct failure *why);

#endif
