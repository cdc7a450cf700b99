/* A chart of lines, drawn by plots/lines.gp. Lines with one label share a colour across panels. */
#ifndef TOOLS_PRESENT_LINES_H
#define TOOLS_PRESENT_LINES_H

#include "tools/program/present/axis.h"
#include "tools/program/stats/stats.h"

struct lines;

/* The axes' strings must last until the chart is drawn. */
struct lines *lines_new(const char *heading, struct axis x, struct axis y);

/*
 * Each of these adds to the latest of the one before. A label that the panel has already goes on
 * with that line. Empty lines and panels are left out.
 */
void lines_panel(struct lines *lines, const char *note);
void lines_line(struct lines *lines, const char *label);
void lines_point(struct lines *lines, double x, struct estimate y);

/* A point of a second, thin line that goes with the latest. The panel's note must explain it. */
void lines_thin_point(struct lines *lines, double x, double y);

/* Adds words to the latest panel's note. */
void lines_extend_note(struct lines *lines, const char *words);

/*
 * In the first panel, and in the latest line's colour: mark a moment, such as an epoch, or a
 * stretch, such as the load. `name` must last until the chart is drawn.
 */
void lines_mark(struct lines *lines, double x);
void lines_band(struct lines *lines, double from, double to, const char *name);

/* A named vertical line in the first panel, whose x is logarithmic. Lines that put it in about one
 * place share it. */
void lines_rule(struct lines *lines, double x, const char *name);

/* Puts tics at the points' own x, for a setting that takes few values. */
void lines_tics_at_points(struct lines *lines);

/* Frees the chart. Draws nothing, and succeeds, if it has no point. For `foot`, see figure.h. */
bool lines_draw(struct lines *lines, const char *directory, const char *name, const char *foot,
                struct failure *why);

#endif
