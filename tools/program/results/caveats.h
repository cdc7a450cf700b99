/* What is true of a whole document, and so must be said by every output made from it. */
#ifndef TOOLS_RESULTS_CAVEATS_H
#define TOOLS_RESULTS_CAVEATS_H

#include <jansson.h>

/*
 * An array with an object for each sweep that did not finish; only a merge can have several.
 *   "made", "planned"  runs, without warm-ups; "planned" is absent where it is not known
 *   "not_run"          the labels of the cases that have no run at all
 *   "source"           in a merge, where the sweep came from
 */
json_t *caveats_unfinished(const json_t *document);

/* "7 of 20 planned runs", for one of those objects. Allocated. */
char *caveats_progress(const json_t *unfinished);

/* The kind of guest in which any of the runs was made, or "". */
const char *caveats_guest(const json_t *document);

/* Both in a few words, for a plot's foot or a cell; "" if there is nothing to say. Allocated. */
char *caveats_brief(const json_t *document);

#endif
