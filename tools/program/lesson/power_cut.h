/* Power cuts on the simulated disk, counted and told in words. */
#ifndef TOOLS_PROGRAM_LESSON_POWER_CUT_H
#define TOOLS_PROGRAM_LESSON_POWER_CUT_H

#include "engine/sim/scenario.h"
#include "workloads/store.h"
#include "workloads/support/failure.h"

enum rule {
    NO_RULE,
    RULE_WRITE_AHEAD,
    RULE_BEFORE_IMAGE,
    RULE_COMMIT_SYNC,
    RULE_EPOCH_SYNC,
    RULE_DIRECTORY_SYNC,
    RULES,
};

extern const char *const rule_names[];

/* The plain scenario, under these modes and without that rule. */
struct scenario power_cut_scenario(enum store_journal journal, enum store_commit commit,
                                   enum rule broken, uint64_t seed);

/* Writes to the database file's blocks of which the cut kept only some sectors. */
uint64_t power_cut_torn_blocks(const struct scenario *scenario,
                               const struct scenario_report *report);

/* Updates that were acknowledged, and are gone. */
uint64_t power_cut_lost(const struct scenario_report *report);

/* The lines of a story: the cut in sum; or each call since the first write that it found unsynced.
 */
void power_cut_narrate(const struct scenario *scenario, const struct scenario_report *report);
void power_cut_narrate_writes(const struct scenario *scenario,
                              const struct scenario_report *report);

/* What one scenario comes to over many cuts. */
struct power_cuts {
    uint64_t cuts;
    uint64_t torn_blocks, mended_blocks;
    uint64_t refusals; /* times that the database would not open */
    uint64_t lost, most_lost;
    uint64_t failures;       /* cuts after which a promise was broken */
    struct scenario failure; /* of those, the one with the shortest story */
};

/* Cuts the power `count` times, with seeds drawn from the scenario's. Fails only on Ctrl-C. */
bool power_cuts_tally(struct scenario scenario, uint64_t count, struct power_cuts *tally,
                      struct failure *why);

/* For a cut that must not fail: tells its story if it did, and then fails too. */
bool power_cuts_all_kept_promises(const struct power_cuts *tally, struct failure *why);

#endif
