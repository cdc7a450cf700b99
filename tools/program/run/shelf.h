/* The finished runs of a sweep, in the order of their case and round, whatever order they ran in.
 *
 * They are kept as text. Every trial forks the program, which takes longer the more memory it has,
 * and a run as a tree of JSON values takes ten times as much. */
#ifndef TOOLS_RUN_SHELF_H
#define TOOLS_RUN_SHELF_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Free it with g_tree_unref(). g_tree_nnodes() counts the runs. */
GTree *shelf_new(void);

/* Replaces an earlier run in the same place. */
void shelf_put(GTree *shelf, uint32_t case_index, uint32_t round, const json_t *run);
bool shelf_has(GTree *shelf, uint32_t case_index, uint32_t round);

/* Appends every run to an array. */
void shelf_unpack(GTree *shelf, json_t *runs);

/* Empties that array again, and gives its memory back to the system. */
void shelf_discard(json_t *runs);

#endif
