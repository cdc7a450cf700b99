/*
 * Which journal belongs to a database file. Two files must never write one chain of generations,
 * so a copy starts its own, and remembers where it left its original's.
 */
#ifndef HAIL_CHAIN_H
#define HAIL_CHAIN_H

#include "engine/handle.h"

/* Whether the file was at another path when it was last open. */
bool chain_file_has_moved(const hail_db *db);

/* Makes the header's own place in the journal its origin, unless it has one. */
void chain_remember_origin(struct header *header);

/* Gives a closed database a new chain, beside it. */
int chain_start_new(hail_db *db);

int chain_set_directory(hail_db *db, const char *directory);

/* Sets the region's journal prefix from its header. */
int chain_name_journal(hail_db *db);

/* Readies a closed database's chain for the next generation. `directory` may be NULL. */
int chain_prepare(hail_db *db, const char *directory);

#endif
