/* The limits that `ulimit` sets, whose errors do not name them. */
#ifndef WORKLOADS_SUPPORT_LIMITS_H
#define WORKLOADS_SUPPORT_LIMITS_H

#include <stdint.h>
#include <sys/resource.h>

/* The soft limit; UINT64_MAX if there is none. */
uint64_t limit_of(int resource);

/* What to add to a message about an error that a limit in force would cause; else "". Allocated. */
char *limits_remark(const char *message);

#endif
