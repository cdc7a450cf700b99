/* Finding a key within one node. */
#ifndef HAIL_SEARCH_H
#define HAIL_SEARCH_H

#include "engine/format/node.h"

/* Whether this processor has the instructions that node_search() can use. */
bool search_has_vectors(void);

/*
 * False if the key lies outside the node's fences. The key must be followed by OVERREAD_BYTES of
 * readable memory. The node may be changing, and the answer is then nonsense.
 */
bool node_search(const struct node *node, hail_bytes key, bool vectors, struct place *place);

#endif
