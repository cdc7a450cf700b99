/* A chart of named points, drawn by plots/scatter.gp. No name covers another, or a point. */
#ifndef TOOLS_PRESENT_SCATTER_H
#define TOOLS_PRESENT_SCATTER_H

#include "tools/program/present/axis.h"
#include "tools/program/present/figure.h"
#include "tools/program/stats/stats.h"

struct scatter;

/* Each of the panels will be `panel_pixels` wide. For `foot`, see figure.h. */
struct scatter *scatter_new(const char *directory, const char *name, const char *heading,
                            const char *foot, int panel_pixels);

struct scatter_panel {
    const char *note, *x_label, *y_label;
    struct scale x, y; /* linear */
    bool diagonal;     /* draws the line on which x and y are equal */
};

/* Starts a panel, to the right of any earlier one. It must get at least one point. */
void scatter_panel(struct scatter *scatter, const struct scatter_panel *panel);

void scatter_point(struct scatter *scatter, const char *name, struct estimate x, struct estimate y,
                   enum colour colour);

/* Frees the chart. */
bool scatter_draw(struct scatter *scatter, struct failure *why);

#endif
