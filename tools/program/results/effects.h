/*
 * What each factor of a sweep is worth. A factor is something in which the cases differ, such as
 * "fs" or "sync_io", and a level is one of its values. An effect compares one level with the first,
 * over all pairs of cases that differ in nothing else.
 */
#ifndef TOOLS_RESULTS_EFFECTS_H
#define TOOLS_RESULTS_EFFECTS_H

#include "tools/program/results/cases.h"

/*
 * An array with an object for each effect. Pairs with a case that is not safe count only in an
 * effect that has no others.
 *
 *   "factor", "from", "to"   "sync_io", "off", "on"
 *   "ratio"                  {"value", "low", "high"}: how many times as good "to" is
 *   "verdict"                "faster", "slower", "equal" or "unsettled"
 *   "depends_on", "parts"    only where the effect is not one figure: another factor, and for each
 *                            of its levels {"level", "ratio", "verdict"}
 *   "safe"                   false for an effect of such pairs
 *   "size"                   "+12% on xfs, none on ext4"
 *   "text"                   "sync_io on, against off: +12% on xfs, none on ext4"
 */
json_t *effects_of(const struct cases *cases, const struct group *group,
                   const struct metric *metric);

#endif
