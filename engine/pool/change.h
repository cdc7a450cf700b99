/*
 * The one recipe for every change to a block:
 *
 *   1. Enter the gate, and get views of the blocks. All that can miss or evict happens here.
 *   2. Latch the views; if one is no longer valid, start again.
 *   3. change_log(): journal the before-images that are due, then the record, and stamp the blocks.
 *   4. Change the blocks, which cannot fail.
 *   5. Release the latches and leave the gate. Only then wait for the journal, if at all.
 *
 * Since the record is appended under the latches, the journal has the changes in their true order.
 */
#ifndef HAIL_CHANGE_H
#define HAIL_CHANGE_H

#include "engine/journal/format.h"
#include "engine/pool/pool.h"

#define STAMP_OF_NEW_BLOCK UINT64_MAX

/* `record` is NULL for a change that needs no replay, such as a split. Gives the new stamp. */
int change_log(hail_db *db, const struct view *latched, size_t count, const struct record *record,
               uint64_t *stamp);

/* Step 4 for a block that is rebuilt elsewhere: takes the contents, keeps the number and stamp. */
void change_replace(const hail_db *db, struct block *block, const struct block *contents);

#endif
