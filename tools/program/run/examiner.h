/* Work that a caller wants done once for each case, apart from its timed runs. The lab cuts the
 * power this way. All cases are examined before the first is timed. */
#ifndef TOOLS_RUN_EXAMINER_H
#define TOOLS_RUN_EXAMINER_H

#include "tools/program/run/plan.h"

struct examiner {
    /* Examines the plan's cases, keeps its findings in `context`, and prints its own progress and
     * errors. It may leave files in `result_directory`, unless that is NULL. After false the sweep
     * still goes on, but ends as a failure. */
    bool (*examine)(void *context, const struct plan *plan, const char *result_directory);
    /* Adds the findings on a case to one of its runs, which is otherwise complete. */
    void (*annotate)(void *context, size_t case_index, json_t *run);
    void *context;
};

#endif
