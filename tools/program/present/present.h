/*
 * Shows a result document: as tables, as plots and as report.html. A finished run calls
 * present_files, then present_tables.
 */
#ifndef TOOLS_PRESENT_PRESENT_H
#define TOOLS_PRESENT_PRESENT_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum table_style {
    TABLE_TEXT, /* fitted to the terminal's width */
    TABLE_MARKDOWN,
    TABLE_HTML,
};

/* Prints the tables, the verdict, the failures and the runs' warnings. */
void present_tables(FILE *out, const json_t *document, enum table_style style);

/*
 * Draws the plots (if `plots`) and writes report.html, in an existing directory. The
 * report is written even when gnuplot is missing or fails, so a run treats failure as a warning.
 */
bool present_files(const json_t *document, const char *directory, bool plots, struct failure *why);

#endif
