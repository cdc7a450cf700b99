/*
 * Result documents: results.json and results.csv.
 *
 * A document is a Jansson object laid out as docs/results.md says. Whoever runs a benchmark builds
 * one object per run and appends it to "runs"; tables, plots and reports read nothing else.
 */
#ifndef TOOLS_RESULTS_RESULTS_H
#define TOOLS_RESULTS_RESULTS_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define RESULTS_SCHEMA 1
#define RESULTS_BYTES_MAX (1 << 30) /* of a file that is read */

/* A document with the schema, an empty "machine" and no runs. */
json_t *results_new(void);

/* Replaces results.json and results.csv in an existing directory, each atomically. */
bool results_save(const json_t *document, const char *directory, struct failure *why);

/* Prints the document as results.json holds it. */
bool results_print_json(FILE *out, const json_t *document);

/*
 * Reads and validates a result directory, or a results file named directly. NULL on failure; the
 * message names the file and the line.
 */
json_t *results_load(const char *path, struct failure *why);

/* Loads several paths as one document, in which each run remembers its machine and its source. */
json_t *results_load_merged(const char *const *paths, size_t count, struct failure *why);

/* Whether the sweep looked at its verdicts to decide how long to go on. */
bool results_are_sequential(const json_t *document);

/*
 * For --repeat auto: true once no verdict is unsettled, with `tolerance` (0.05 is 5%) as the
 * margin. A case without a rival needs six repeats, and an interval within `tolerance` of its
 * median.
 */
bool results_settled(const json_t *document, double tolerance);

#endif
