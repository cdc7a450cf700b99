/* summary.csv: one line for each case, with what a person or a nightly check looks at first. */
#ifndef TOOLS_PRESENT_SUMMARY_H
#define TOOLS_PRESENT_SUMMARY_H

#include "workloads/support/failure.h"

#include <jansson.h>

/* `workloads` is the document's, from cases_by_workload. */
bool summary_write(const json_t *document, const GPtrArray *workloads, const char *directory,
                   struct failure *why);

#endif
