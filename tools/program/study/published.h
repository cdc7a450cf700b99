/* A study's table of published figures, read into the JSON that docs/results.md describes. */
#ifndef TOOLS_STUDY_PUBLISHED_H
#define TOOLS_STUDY_PUBLISHED_H

#include "workloads/support/failure.h"

#include <jansson.h>

/* Takes a line such as "| ext4 | 15 | 319 | - |". The first gives the columns' headings. */
bool published_add_line(json_t *table, const char *line, struct failure *why);

/* Checks that the table is whole, and gives its columns their places on the x axis. */
bool published_finish(json_t *table, struct failure *why);

#endif
