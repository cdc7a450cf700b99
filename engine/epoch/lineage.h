/*
 * Which journal belongs to a database file. Two files must never write one chain of generations,
 * so a copy starts its own, and remembers where it left its original's. That place is its origin.
 *
 * The caller holds the epoch lock, and is alone in the session.
 */
#ifndef HAIL_LINEAGE_H
#define HAIL_LINEAGE_H

#include "engine/epoch/epoch.h"

/* Whether the file was at another path when it was last open. */
bool lineage_file_has_moved(const struct epoch *epoch);

/* Makes the header's own place in the journal its origin, unless it has one. */
void lineage_remember_origin(struct header *header);

/* Gives a closed database a new chain, beside it. */
int lineage_start_chain(struct epoch *epoch);

int lineage_set_directory(struct epoch *epoch, const char *directory);

/* Tells the journal where the header says that its files are. */
int lineage_locate_journal(struct epoch *epoch);

/* Starts a closed database's next generation, and marks it as open. `directory` may be NULL. */
int lineage_open_database(struct epoch *epoch, hail_journal_mode mode, bool keep,
                          const char *directory);

#endif
