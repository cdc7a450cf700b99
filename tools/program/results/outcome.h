/* What became of one run, and what its result means. */
#ifndef TOOLS_RESULTS_OUTCOME_H
#define TOOLS_RESULTS_OUTCOME_H

#include "workloads/display.h"

#include <jansson.h>

/* How the run's workload is shown. Never NULL: an unknown workload gets an empty display. */
const struct workload_display *run_display(const json_t *run);

/* Whether a run's figures may be compared: it is complete, right, and no warm-up. */
bool run_is_scored(const json_t *run);

/* How many integers lie from `first` to `last`. */
double run_range_done(const json_t *run);

/* The text of an entry of "warnings". */
const char *warning_text(const json_t *warning);

#endif
