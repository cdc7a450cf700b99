/*
 * The journal's files: DATABASE.CHAIN.GENERATION.journal. A chain is one database's series of
 * generations. Its name is a random number, so a file of such a name can only be ours.
 */
#ifndef HAIL_JOURNAL_GENERATIONS_H
#define HAIL_JOURNAL_GENERATIONS_H

#include "engine/os/file.h"

struct chain {
    uint64_t id;
    char prefix[PATH_MAX]; /* of its files' paths: all but the generation */
};

/* An empty `directory` means beside the database. */
int chain_locate(struct os *os, const char *database_path, const char *directory, uint64_t id,
                 struct chain *chain);

int generation_path(struct os *os, const struct chain *chain, uint64_t generation, char *path);

int generation_open(struct os *os, const struct chain *chain, uint64_t generation, unsigned flags,
                    struct file *file);

int generation_exists(struct os *os, const struct chain *chain, uint64_t generation, bool *exists);

/* Removes a generation that a death left half made, if there is one. Nothing may have used it. */
int generation_remove_stillborn(struct os *os, const struct chain *chain, uint64_t generation);

/* Removes the generations from `*oldest` up to the first that is needed, and moves `*oldest` on. */
int generations_remove(struct os *os, const struct chain *chain, uint64_t *oldest,
                       uint64_t first_needed);

#endif
