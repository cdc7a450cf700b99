/*
 * Shows a result document: as tables, as plots, as summary.csv and as two pages. A finished run
 * calls present_files, then present_tables.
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

/* The same, even if it is longer than two screens. */
void present_all_tables(FILE *out, const json_t *document, enum table_style style);

enum presented {
    PRESENTED_ALL,
    PRESENTED_WITHOUT_GNUPLOT, /* all but the plots, since there is no gnuplot that can draw them */
    PRESENTED_IN_PART,         /* some file could not be written */
};

/*
 * Writes summary.csv, the plots (if `plots`), summary.html and report.html in an existing
 * directory. Each is whole or absent, and a failure does not keep the others from being tried.
 */
enum presented present_files(const json_t *document, const char *directory, bool plots,
                             struct failure *why);

/* What anything measured on this machine must say of it; "" on a host. Allocated. */
char *present_caveat_here(void);

/* Whether the directory holds any plot that was drawn. */
bool present_has_plots(const char *directory);

/* Removes the plots of the results that the directory held until now. Those of traces stay. */
bool present_forget(const char *directory, struct failure *why);

#endif
