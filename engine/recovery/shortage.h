/* Telling the operator how much space a recovery lacks. */
#ifndef HAIL_SHORTAGE_H
#define HAIL_SHORTAGE_H

#include "engine/epoch/epoch.h"

/*
 * After HAIL_ENOSPC, which it returns: adds to the message how much to free, for replaying the
 * chain from `from` when `updates_redone` of its updates fitted.
 */
int explain_shortage(struct epoch *epoch, const struct chain *chain, struct journal_mark from,
                     uint64_t updates_redone);

#endif
