/* Walks the whole tree and the free list, and checks every rule that they should keep. */
#ifndef HAIL_INTEG_H
#define HAIL_INTEG_H

#include "engine/tree/tree.h"

/* Nothing may change meanwhile. HAIL_ECORRUPT, with a message that names the block. */
int tree_check(struct tree *tree, hail_integ_report *report);

#endif
