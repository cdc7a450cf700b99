/* results.csv: one line for each run. */
#ifndef TOOLS_RESULTS_CSV_H
#define TOOLS_RESULTS_CSV_H

#include <jansson.h>

/* The whole file, allocated. */
char *csv_from_results(const json_t *document);

#endif
