/*
 * A chart of horizontal bars, drawn by plots/bars.gp. Each name has a colour of its own if there
 * are colours enough, and otherwise each panel has.
 */
#ifndef TOOLS_PRESENT_BARS_H
#define TOOLS_PRESENT_BARS_H

#include "tools/program/present/figure.h"
#include "tools/program/stats/stats.h"

struct bars;

struct bars *bars_new(const char *directory, const char *name, const char *heading);

/* See figure_foot. */
void bars_foot(struct bars *bars, const char *text);

/* Starts a panel, to the right of any earlier one. It must get at least one bar. */
void bars_panel(struct bars *bars, const char *note);

/* Starts a section whose longest bar may reach `most`. An empty heading takes no row. */
void bars_section(struct bars *bars, const char *heading, double most);

/* The length of a bar with its interval, which is cut short if it would dwarf the bars. */
double bars_reach(struct estimate length);

/* Gives the following bars this colour, whatever their names. */
void bars_colour(struct bars *bars, enum colour colour);

/* `text` is written at the bar's end. */
void bars_bar(struct bars *bars, const char *name, struct estimate length, const char *text);

/* A bar in pieces, coloured as the legend is. Pieces that are NaN are left out. */
void bars_stacked(struct bars *bars, const char *name, const double *pieces, size_t count);
void bars_legend(struct bars *bars, const char *piece_name);

/* Frees the chart. Draws nothing, and succeeds, if it has no bar. */
bool bars_draw(struct bars *bars, struct failure *why);

#endif
