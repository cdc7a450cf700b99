/* Writes CSV as RFC 4180 quotes it. Each call returns a whole file, allocated. */
#ifndef TOOLS_RESULTS_CSV_H
#define TOOLS_RESULTS_CSV_H

#include <jansson.h>

/*
 * `rows` is an array of flat objects. The columns are `leading`, which ends with NULL, and then any
 * further keys of the rows.
 */
char *csv_from_rows(const char *const *leading, const json_t *rows);

/* results.csv: one line for each run. A column is named by its field's path. */
char *csv_from_results(const json_t *document);

#endif
