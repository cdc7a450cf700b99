/* The forward half of recovery: doing the journal's updates again. */
#ifndef HAIL_REPLAY_H
#define HAIL_REPLAY_H

#include "engine/journal/reader.h"

/*
 * Applies the updates after `reached->position`, as far as the limit or the journal's end, and
 * moves `reached` along. Replay splits nodes differently from the original run, so it journals
 * before-images of its own; it does not journal the updates a second time.
 */
int replay_updates(struct journal_reader *reader, hail_recovery_limit limit, struct origin *reached,
                   hail_recovery_report *report);

#endif
