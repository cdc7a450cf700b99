/*
 * The names and lifetimes of journal files: DATABASE.CHAIN.GENERATION.journal. The chain is a
 * random number, so a file of such a name can only be ours.
 */
#ifndef HAIL_JOURNAL_GENERATIONS_H
#define HAIL_JOURNAL_GENERATIONS_H

#include "engine/handle.h"

/* All but the generation, into PATH_MAX bytes. An empty `directory` means beside the database. */
int generation_prefix(hail_db *db, const char *database_path, const char *directory, uint64_t chain,
                      char *prefix);

int generation_path(hail_db *db, const char *prefix, uint64_t generation, char *path);

int generation_exists(hail_db *db, const char *prefix, uint64_t generation, bool *exists);

/* Removes the generation if a crash left it half made and unused. */
int generation_remove_stillborn(hail_db *db, uint64_t generation);

/* Removes those that neither the last epoch nor a backup needs, unless the user keeps them. */
int generations_drop_unneeded(hail_db *db);

#endif
