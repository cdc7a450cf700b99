/* A chart of lines, drawn by plots/lines.gp. Lines with one label share a colour across panels. */
#ifndef TOOLS_PRESENT_LINES_H
#define TOOLS_PRESENT_LINES_H

#include "tools/program/present/axis.h"
#include "tools/program/stats/stats.h"

struct lines;

/* The axes' strings must last until the chart is drawn. */
struct lines *lines_new(const char *heading, struct axis x, struct axis y);

/* Each of these adds to the latest of the one before. Empty lines and panels are left out. */
void lines_panel(struct lines *lines, const char *note);
void lines_line(struct lines *lines, const char *label);
void lines_point(struct lines *lines, double x, struct estimate y);

/* Adds words to the latest panel's note. */
void lines_extend_note(struct lines *lines, const char *words);

/* Marks a moment, such as an epoch, in the latest line's colour. */
void lines_mark(struct lines *lines, double x);

/* Puts tics at the points' own x, for a setting that takes few values. */
void lines_tics_at_points(struct lines *lines);

/* Frees the chart. Draws nothing, and succeeds, if it has no point. */
bool lines_draw(struct lines *lines, const char *directory, const char *name, struct failure *why);

#endif
