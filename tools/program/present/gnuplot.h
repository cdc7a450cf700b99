/* Speaks to gnuplot: quotes text for it, and has it draw pictures that are whole or absent. */
#ifndef TOOLS_PRESENT_GNUPLOT_H
#define TOOLS_PRESENT_GNUPLOT_H

#include "workloads/support/failure.h"

/* An expression whose value is drawn as this very text. Allocated. */
char *gnuplot_text(const char *text);

/* The characters' widths that it takes, at most, in either picture. */
size_t gnuplot_width(const char *text);

/* False, with advice, if there is no gnuplot to run. */
bool gnuplot_is_installed(struct failure *why);

/* Whether there is one, and it has what the scripts need. */
bool gnuplot_is_able(void);

/* Runs NAME.gp in the directory, which makes NAME.png and NAME.svg. See plots/terminal.gp. */
bool gnuplot_draw(const char *directory, const char *name, struct failure *why);

#endif
