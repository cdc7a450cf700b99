/* The plots of one workload's cases. Each call draws those that the data allow. */
#ifndef TOOLS_PRESENT_PLOTS_H
#define TOOLS_PRESENT_PLOTS_H

#include "tools/program/present/lines.h"
#include "tools/program/results/cases.h"
#include "workloads/support/text.h"

/* Where the plots go. After a failure the rest are still tried, and `why` keeps the first. */
struct canvas {
    const struct cases *cases;
    const char *directory;
    bool failed;
    struct failure why;
};

/* plot_range.c: elapsed time, reads and updates of 3n+1 against the last integer. */
void plot_ranges(struct canvas *canvas);

/* plot_scores.c: the ranked metrics as bars, and as lines against a swept setting. */
void plot_scores(struct canvas *canvas);

/* plot_detail.c: throughput and latency over time, latency distributions, the time split. */
void plot_details(struct canvas *canvas);

/* plot_timeline.c: the steps of each file of the `writers` workload. */
void plot_timeline(struct canvas *canvas);

/* A figure's name: the workload (unless it is 3n+1), then the words, as "io-latency-read". */
char *canvas_name(const struct canvas *canvas, const char *word, const char *detail);

/* Keeps `why` if this is the first figure that was not drawn. */
void canvas_note(struct canvas *canvas, bool drawn, const struct failure *why);
void canvas_draw_lines(struct canvas *canvas, struct lines *lines, const char *word,
                       const char *detail);

/* Adds a panel for each published table that has `x` and that is of `metric`. */
void canvas_add_published(const struct canvas *canvas, struct lines *lines, const char *x,
                          const struct metric *metric);

/* Draws all the plots of a document. */
bool plots_draw(const json_t *document, const char *directory, struct failure *why);

#endif
