/* Ages a fresh filesystem, whose free space would otherwise be one unbroken run. */
#ifndef TOOLS_LAB_PREFILL_H
#define TOOLS_LAB_PREFILL_H

#include "workloads/support/failure.h"

/* Leaves `percent` of the free space taken by files of mixed sizes, with gaps between them. Every
 * filesystem gets the same sequence of sizes and deletions. */
bool prefill(const char *mount_point, double percent, struct failure *why);

#endif
