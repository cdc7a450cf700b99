/* Pairs the cases of two result documents, for `compare`. */
#ifndef TOOLS_RESULTS_PAIRING_H
#define TOOLS_RESULTS_PAIRING_H

#include "tools/program/results/cases.h"

/*
 * For each of our cases, the one among `theirs` that stands for it, or NULL. It has the same range,
 * and agrees in whatever varies within either side. What is constant on each side, but not across
 * them, is the very thing being compared. `theirs` may be NULL. Release the array with g_free().
 */
const struct result_case **pairing_partners(const struct cases *ours, const struct cases *theirs);

/* Adds {"fact", "a", "b"}, under a key of its own, for each difference in settings or environment.
 */
void pairing_add_differences(json_t *differences, const struct cases *cases_a,
                             const struct result_case *a, const struct cases *cases_b,
                             const struct result_case *b);

#endif
