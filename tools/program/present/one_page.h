/* summary.html: what was found, on one sheet of paper. report.html opens with it too. */
#ifndef TOOLS_PRESENT_ONE_PAGE_H
#define TOOLS_PRESENT_ONE_PAGE_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdio.h>

/* `measured` is the document's, from cases_by_workload. The title is allocated. */
char *one_page_title(const json_t *document, const GPtrArray *measured);

/* The name of the page's picture, of those that lie in the directory; or NULL. Allocated. */
char *one_page_figure(const json_t *document, const GPtrArray *measured, const char *directory);

/* Prints it for the report, where nothing is cut short, and the warnings are left to the caller. */
void one_page_print(FILE *out, const json_t *document, const GPtrArray *measured,
                    const char *directory);

bool one_page_write(const json_t *document, const GPtrArray *measured, const char *directory,
                    struct failure *why);

#endif
