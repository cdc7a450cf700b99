/* Making a transaction's writes appear all at once, as one journal record. */
#ifndef HAIL_COMMIT_H
#define HAIL_COMMIT_H

#include "engine/handle.h"

/* Validates, journals and applies. The caller then waits for `position`. HAIL_ECONFLICT. */
int commit_writes(hail_db *db, uint64_t *position);

#endif
