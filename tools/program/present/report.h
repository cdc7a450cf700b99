/* report.html: one page that holds its own style and pictures, and runs no script. */
#ifndef TOOLS_PRESENT_REPORT_H
#define TOOLS_PRESENT_REPORT_H

#include "workloads/support/failure.h"

#include <jansson.h>

/*
 * Shows every figure that lies in the directory. `workloads` is the document's, from
 * cases_by_workload. `plot_failure` says why a plot is missing, or is NULL.
 */
bool report_write(const json_t *document, const GPtrArray *workloads, const char *directory,
                  const char *plot_failure, struct failure *why);

#endif
