/* Short turns. A machine's speed drifts from second to second, so cases that run one after another
 * meet different machines. Cases that stay open and alternate ten times a second meet the same.
 *
 * That is sound only if a resting case leaves the device alone: every commit is synced before it
 * returns, and nothing is left for the engine or the kernel to write later. */
#ifndef TOOLS_RUN_TURNS_H
#define TOOLS_RUN_TURNS_H

#include "tools/program/run/supervise.h"

/* Sets `takes_turns` on the cases that can be open together: none, or at least two. Before
 * plan_preflight() has looked at the targets, it takes them to have the room. */
void turns_choose(struct plan *plan);

/* The trials have all been started, and rest. Gives turns until none wants another. */
void turns_deal(struct supervision **trials, bool *wants_turn, size_t count, uint64_t seed);

#endif
