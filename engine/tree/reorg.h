/* Packing the whole tree, a pair of neighbours at a time, while others go on working. */
#ifndef HAIL_REORG_H
#define HAIL_REORG_H

#include "engine/tree/tree.h"

/* Adds to the report. */
int tree_reorg(struct tree *tree, hail_reorg_report *report);

#endif
