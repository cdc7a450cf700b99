/* `lab --replay`: makes cuts of a saved recording again, and tells all about each. */
#ifndef TOOLS_LAB_REPLAY_H
#define TOOLS_LAB_REPLAY_H

#include <glib.h>

/* The cut of --seed, if that is among the other `arguments` ("--seed=3"), or else those that
 * failed. Returns an exit code. */
int replay_cuts(const char *directory, GStrv arguments);

#endif
