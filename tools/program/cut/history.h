/* A history: numbered commits whose contents follow from a seed.
 *
 * Commit N is one transaction. It raises a counter from N - 1 to N, and rewrites or deletes a few
 * records that the seed and N choose. So a database's counter says exactly what all its records
 * must hold, and a commit that is partial, or missing from the middle, cannot hide. */
#ifndef TOOLS_CUT_HISTORY_H
#define TOOLS_CUT_HISTORY_H

#include "workloads/store.h"

/* About the most that a history's keys and values take, however long it is. */
#define HISTORY_DATA_BYTES (4 * MIB)

/* Makes the next commit, as durable as --commit says, and gives its number. Several handles may
 * call it at once. STORE_ABORTED once commit `last` has been made. */
enum store_status history_commit(struct store *store, uint64_t seed, uint64_t last,
                                 uint64_t *number);

/* Opens a database after a power cut, as its engine's manual says, and runs the engine's checker.
 * True if it then holds exactly the first `*commits` of the history; otherwise `damage` says what
 * is wrong. A damaged database can crash its engine, so call this in a sandbox (sandbox.h). */
bool history_recover(const struct store_config *config, uint64_t seed, uint64_t *commits,
                     struct failure *damage);

#endif
