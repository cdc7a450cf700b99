/* Pairs the cases of two result documents, for `compare`. */
#ifndef TOOLS_RESULTS_PAIRING_H
#define TOOLS_RESULTS_PAIRING_H

#include "tools/program/results/cases.h"

/*
 * The case among `theirs` that stands for `item`, or NULL. It has the same range, and agrees in
 * whatever varies within either side. What is constant on each side, but not across them, is the
 * very thing being compared.
 */
const struct result_case *pairing_partner(const struct cases *ours, const struct result_case *item,
                                          const struct cases *theirs);

/* Adds {"fact", "a", "b"} for each new difference in settings and environment. */
void pairing_add_differences(json_t *differences, const struct cases *cases_a,
                             const struct result_case *a, const struct cases *cases_b,
                             const struct result_case *b);

#endif
