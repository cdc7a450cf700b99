/*
 * Forward recovery: a backup replays the journal of its original. The work is one session under
 * before-image journaling, whose closing epoch also records how far it got. So an interruption
 * undoes all of it, and it can be run again.
 */
#ifndef HAIL_FORWARD_H
#define HAIL_FORWARD_H

#include "engine/epoch/epoch.h"

/*
 * The caller is alone with the closed backup, and holds the epoch lock. `directory` is where the
 * original's journal has moved to, or NULL.
 */
int recover_forward(struct epoch *epoch, const char *original_path, const char *directory,
                    hail_recovery_limit limit, hail_recovery_report *report);

#endif
