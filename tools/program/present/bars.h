/*
 * A chart of horizontal bars, drawn by plots/bars.gp. Each name has a colour of its own if there
 * are colours enough, and otherwise each panel has.
 */
#ifndef TOOLS_PRESENT_BARS_H
#define TOOLS_PRESENT_BARS_H

#include "tools/program/stats/stats.h"
#include "workloads/support/failure.h"

struct bars;

struct bars *bars_new(const char *directory, const char *name, const char *heading);

/* See figure_foot. */
void bars_foot(struct bars *bars, const char *text);

/* Starts a panel, to the right of any earlier one. It must get at least one bar. */
void bars_panel(struct bars *bars, const char *note);

/* Starts a section whose longest bar may reach `most`. An empty heading takes no row. */
void bars_section(struct bars *bars, const char *heading, double most);

/* `text` is written at the bar's end. */
void bars_bar(struct bars *bars, const char *name, struct estimate length, const char *text);

/* A bar in pieces, coloured as the legend is. Pieces that are NaN are left out. */
void bars_stacked(struct bars *bars, const char *name, const double *pieces, size_t count);
void bars_legend(struct bars *bars, const char *piece_name);

/* Frees the chart. Draws nothing, and succeeds, if it has no bar. */
bool bars_draw(struct bars *bars, struct failure *why);

#endif
