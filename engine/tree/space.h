/* Blocks for the tree: from the free list, or else from the end of the file. Inside the gate. */
#ifndef HAIL_SPACE_H
#define HAIL_SPACE_H

#include "engine/pool/pool.h"

/* A latched block, which the caller must log and then fill or give back. */
int space_take(hail_db *db, struct view *view);

/* Puts a latched and logged block on the free list. */
int space_give_back(hail_db *db, const struct view *view);

#endif
