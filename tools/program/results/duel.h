/* Sets one case against another, pairing their runs by round and by turn wherever it can. */
#ifndef TOOLS_RESULTS_DUEL_H
#define TOOLS_RESULTS_DUEL_H

#include "tools/program/results/cases.h"

/* How `item` fares against `baseline`, one of the same cases, whichever way the metric points. */
struct verdict case_verdict(const struct result_case *item, const struct result_case *baseline,
                            const struct metric *metric);

/* The same to another standard, and for cases of different documents too. */
struct verdict case_verdict_by(const struct result_case *item, const struct result_case *baseline,
                               const struct metric *metric, struct standard standard);

struct contrast case_contrast(const struct result_case *item, const struct result_case *baseline,
                              const struct metric *metric);

/* About how many more rounds of these cases would settle a verdict, and how long they would take.
 * NaN if nothing tells, and infinite if no sensible number would. */
double cases_rounds_to_settle(const struct cases *cases, struct verdict verdict);
double cases_seconds_to_settle(const struct cases *cases, struct verdict verdict);

/* {"value", "low", "high"} */
json_t *estimate_to_json(struct estimate estimate);
struct estimate estimate_from_json(const json_t *object);

#endif
