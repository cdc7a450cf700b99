/* What the judges of the assignments share. They run a student's engine on the simulated machine,
 * so a verdict rests on counts and seeds, and is the same on every run. */
#ifndef TOOLS_ASSIGNMENTS_JUDGE_H
#define TOOLS_ASSIGNMENTS_JUDGE_H

#include "engine/sim/scenario.h"

enum {
    KEYS_PER_LEAF = 3
};

/* Each prints what it found, and stops at the first fault. */
bool judge_policy(void);
bool judge_bug(void);
bool judge_commit(void);

/* Prints one line of the verdict, and returns `holds`. */
__attribute__((format(printf, 2, 3))) bool report(bool holds, const char *format, ...);

/* Ends the program with a failure unless the engine's call succeeded. */
void must(hail_db *db, int status);

/* Small blocks, no helper thread and async commit, so that the engine does only what it is told. */
hail_options judge_options(struct sim *sim, uint32_t frames);
hail_db *judge_open(const hail_options *options);
void judge_close(hail_db *db);

/* The first key of each leaf holds one byte that matters. Filling makes all of them 0, durably. */
void fill_leaves(hail_db *db, uint32_t leaves);
void put_in_leaf(hail_db *db, uint32_t leaf, uint8_t value);
uint8_t get_from_leaf(hail_db *db, uint32_t leaf);

/* Cuts the power under the scenario of each seed from 1. */
bool survives_cuts(struct scenario (*scenario_of)(uint64_t seed), uint64_t seeds);

#endif
