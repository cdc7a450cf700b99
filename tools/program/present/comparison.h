/* Compares two results case by case, as the JSON that `compare --json` prints. */
#ifndef TOOLS_PRESENT_COMPARISON_H
#define TOOLS_PRESENT_COMPARISON_H

#include "tools/program/results/cases.h"

struct compared {
    const char *path;
    const json_t *document;
    const GPtrArray *workloads; /* from cases_by_workload */
};

/* docs/comparing.md names the fields. The threshold is a loss of speed, or NaN for none. */
json_t *comparison_new(const struct compared *a, const struct compared *b,
                       double threshold_percent);

#endif
