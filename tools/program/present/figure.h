/*
 * Draws one picture with gnuplot, in the project's style.
 *
 * A figure NAME is four files: NAME.dat, NAME.gp, NAME.svg and NAME.png. NAME.gp holds the
 * variables set here, then plots/style.gp, then the figure's script from plots/, so that
 * `gnuplot NAME.gp` redraws both pictures with nothing else installed.
 *
 * Text reaches gnuplot only through these calls, and is drawn literally whatever it contains. A
 * script sets no terminal and no output. It finds its data file in the variable `data`, gets the
 * variable `heading` (if set) as its title, and may use what plots/style.gp defines.
 *
 * gnuplot reads the text of a tic as a format, so draw users' text as a title or a label instead.
 */
#ifndef TOOLS_PRESENT_FIGURE_H
#define TOOLS_PRESENT_FIGURE_H

#include "workloads/support/failure.h"

#include <stddef.h>

struct figure;

/* Some places in the palette of plots/style.gp. */
enum colour {
    COLOUR_BLUE = 1,
    COLOUR_RED = 2,
    COLOUR_GREEN = 3,
    COLOUR_ORANGE = 5,
    COLOUR_BLACK = 7,
};

/* `name` and `script` are ours, never a user's: "elapsed" and "lines" (for plots/lines.gp). */
struct figure *figure_new(const char *directory, const char *name, const char *script);

/* The picture's size in pixels, if 960 by 600 does not suit. */
void figure_size(struct figure *figure, int width, int height);

/* A line of warning below the picture, or "". The script leaves `foot_height` pixels for it. */
void figure_foot(struct figure *figure, const char *text);

/* Sets a variable of the script. */
void figure_text(struct figure *figure, const char *variable, const char *text);
void figure_number(struct figure *figure, const char *variable, double value);

/* Appends to an array of the script: array[1], array[2]... Its length is |array|. */
void figure_append_text(struct figure *figure, const char *array, const char *text);
void figure_append_number(struct figure *figure, const char *array, double value);

/* Writes a line of NAME.dat. A value that is not finite is written as NaN, which draws nothing. */
void figure_row(struct figure *figure, const double *values, size_t count);
#define FIGURE_ROW(figure, ...)                                                                    \
    figure_row(figure, (const double[]){__VA_ARGS__},                                              \
               sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/*
 * Starts the next block of NAME.dat, which the script reads as `data index i`, from 0. The title
 * is a comment for readers. A block left without rows still counts.
 */
void figure_block(struct figure *figure, const char *title);

/* Writes the four files, each whole or not at all, and frees the figure. Without gnuplot it writes
 * two, and fails. */
bool figure_draw(struct figure *figure, struct failure *why);

/* Frees a figure that turned out to have nothing to show. */
void figure_discard(struct figure *figure);

/* The names of the figures that we made in a directory, in order. */
GPtrArray *figures_list(const char *directory, bool drawn_only);

/* Removes those figures, but for names with that prefix, and no other file. */
bool figures_remove(const char *directory, const char *spared_prefix, struct failure *why);

#endif
