/* Plots that only one workload has, such as the writers' timeline. */
#ifndef TOOLS_PRESENT_SPECIAL_PLOTS_H
#define TOOLS_PRESENT_SPECIAL_PLOTS_H

#include "tools/results/cases.h"
#include "workloads/support/failure.h"

/* Draws those that the cases call for, with figure.h. The report shows whatever is drawn. */
bool special_plots_draw(const struct cases *cases, const char *directory, struct failure *why);

#endif
