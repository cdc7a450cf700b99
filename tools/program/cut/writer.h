/* The writer whose work a power cut interrupts. It makes one history (history.h) on recording
 * disks, in two acts, and closes the database after each:
 *
 *   calm    With the settings as they are, at a steady pace. This shows what they let a cut lose.
 *   stormy  With the pool and the journal's limits shrunk, with syncs and checkpoints on demand,
 * and with the kernel told to write files back early. Hours of evictions, epochs and journal
 *           switches thus happen within a second. */
#ifndef TOOLS_CUT_WRITER_H
#define TOOLS_CUT_WRITER_H

#include "tools/program/cut/timeline.h"
#include "workloads/store.h"

enum {
    WRITER_WORKERS_MAX = 3 /* enough to share syncs, and to commit during an epoch */
};

/* Creates the database, whose directories must be on the disks of `record`. `timeline` is zeroed
 * shared memory. Call it in a sandbox (sandbox.h). */
bool writer_run(const struct store_config *config, uint64_t seed, const struct record *record,
                struct timeline *timeline, struct failure *why);

/* Puts a database that has just been created on the disk, whole. Cuts test its use, not its birth.
 */
bool writer_settle(const struct store_config *config, struct failure *why);

#endif
