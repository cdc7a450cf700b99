/* Power cuts on the simulated disk, told in words. */
#ifndef TOOLS_LESSON_POWER_CUT_H
#define TOOLS_LESSON_POWER_CUT_H

#include "engine/sim/scenario.h"
#include "workloads/store.h"
#include "workloads/support/failure.h"

/* The plain scenario, with the journal and commit modes of `settings`. */
struct scenario power_cut_scenario(const struct store_settings *settings, uint64_t seed);

/* Fails if the engine broke a promise. Release the report either way. */
bool power_cut_run(const struct scenario *scenario, struct scenario_report *report,
                   struct failure *why);

/* Writes to the database file's blocks of which the cut kept only some sectors. */
uint64_t power_cut_torn_blocks(const struct scenario *scenario,
                               const struct scenario_report *report);

/* Updates that were acknowledged, and are gone. */
uint64_t power_cut_lost(const struct scenario_report *report);

void power_cut_narrate(const struct scenario *scenario, const struct scenario_report *report);

/* What one setting comes to over many cuts. */
struct power_cuts {
    uint64_t cuts;
    uint64_t torn_blocks, mended_blocks;
    uint64_t refusals; /* times that the database would not open */
    uint64_t lost, most_lost;
};

/* Cuts the power `count` times, at moments drawn from the seed. */
bool power_cuts_tally(const struct store_settings *settings, uint64_t seed, uint64_t count,
                      struct power_cuts *tally, struct failure *why);

#endif
