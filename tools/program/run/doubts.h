/* Numbers that we read one way, and that the user may have meant another. */
#ifndef TOOLS_RUN_DOUBTS_H
#define TOOLS_RUN_DOUBTS_H

#include "tools/program/run/options.h"

/* Warns of each such value among the options, naming both readings. */
void doubts_warn(const struct run_options *options);

#endif
