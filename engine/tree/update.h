/* One put or delete, by the recipe of pool/change.h. */
#ifndef HAIL_UPDATE_H
#define HAIL_UPDATE_H

#include "engine/journal/format.h"

/*
 * Inside the gate. The key is as for node_search(). Gives the record's position. HAIL_ENOTFOUND,
 * with nothing journaled, for the delete of a missing key.
 */
int tree_update(hail_db *db, const struct record *update, uint64_t *position);

#endif
