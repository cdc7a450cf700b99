/* The forward half of recovery: doing the journal's updates again. */
#ifndef HAIL_REPLAY_H
#define HAIL_REPLAY_H

#include "engine/journal/reader.h"
#include "engine/tree/tree.h"

struct replay {
    struct tree *tree;
    struct journal_reader *reader;
    hail_recovery_limit limit;
    struct origin reached; /* the tree holds all updates up to its position */
    hail_recovery_report *report;
    bool met_end_of_journal;
};

/* Reads past what the tree holds already. It changes nothing, and notes the time reached. */
int replay_skip_applied(struct replay *replay);

/*
 * Then applies the updates that follow, as far as the limit or the journal's end. Replay splits
 * nodes differently from the original run, so it journals before-images of its own; it does not
 * journal the updates a second time.
 */
int replay_updates(struct replay *replay);

#endif
