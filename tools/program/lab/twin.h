/* Power cuts for a case whose filesystems must not be harmed: they fall on twins, made in the lab.
 */
#ifndef TOOLS_LAB_TWIN_H
#define TOOLS_LAB_TWIN_H

#include "tools/program/run/plan.h"

/* For a case that plan_preflight() has looked at, inside the lab or outside it. Makes up to `cuts`
 * cuts on a volatile cache, begins none but the first after `most_s`, and records them in `run`
 * (results/safety.h). False if no twin can be made here. Outside the lab it moves the process,
 * which must have one thread, to a mount namespace of its own. */
bool twin_cut(const struct run_case *run_case, unsigned cuts, double most_s, json_t *run,
              struct failure *why);

#endif
