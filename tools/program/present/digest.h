/* The words of summary.html: the findings as a few blocks of sentences, cut to fit a sheet. */
#ifndef TOOLS_PRESENT_DIGEST_H
#define TOOLS_PRESENT_DIGEST_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define DIGEST_LINE_WIDTH 100 /* characters that a printed line holds, in a wide font */

/*
 * An array of blocks, in the order of the page. Each has a "title", a "class" for the style sheet,
 * "sentences" with the most important first, and perhaps a "published" answer.
 */
json_t *digest_of(const json_t *document, const GPtrArray *workloads, bool with_warnings);

/* Only those that tell what to beware of: safety, what is open, and the warnings. */
json_t *digest_of_caveats(const json_t *document, const GPtrArray *workloads);

/* Drops sentences until the blocks fit in so many lines, and counts them in a block's "left_out".
 */
void digest_fit(json_t *blocks, const json_t *short_names, size_t lines);

/* At most `width` columns of the text, up to the end of a sentence or word, and "…" for the rest.
 * Allocated. */
char *digest_cut(const char *text, size_t width);

#endif
