/* The limits that `ulimit` sets, whose errors do not name them. */
#ifndef WORKLOADS_SUPPORT_LIMITS_H
#define WORKLOADS_SUPPORT_LIMITS_H

#include "workloads/support/failure.h"

#include <stdint.h>
#include <sys/resource.h>

/* The soft limit; UINT64_MAX if there is none. */
uint64_t limit_of(int resource);

/* If the failure is one that a limit in force would cause, adds that limit to its text. */
void limits_explain(struct failure *why);

#endif
