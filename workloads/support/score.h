/* Adds a workload's scores and warnings to its result, in the form that docs/results.md fixes. */
#ifndef WORKLOADS_SUPPORT_SCORE_H
#define WORKLOADS_SUPPORT_SCORE_H

#include "workloads/support/failure.h"
#include "workloads/support/histogram.h"

enum score_role {
    SCORE_EXPLAINS, /* neither good nor bad */
    SCORE_HIGHER,   /* is better */
    SCORE_LOWER,
    SCORE_RANKS_HIGHER, /* at most one score of a phase ranks the cases */
    SCORE_RANKS_LOWER,
};

/* The scores of one `phase` make one table. */
void score_add(json_t *result, const char *phase, const char *name, const char *unit, double value,
               enum score_role role);

/* A percentile of a latency; 100 is the worst. Adds nothing if the histogram is empty. */
void score_latency(json_t *result, const char *phase, const char *name,
                   const struct histogram *latency, double percent, enum score_role role);

/* Says why the scores may mislead. Only the first warning with each code is kept. */
void score_warn(json_t *result, const char *code, const char *format, ...) PRINTF_LIKE(3);

#endif
