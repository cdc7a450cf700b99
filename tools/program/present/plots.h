/* The plots of one workload's cases. Each call draws those that the data allow. */
#ifndef TOOLS_PRESENT_PLOTS_H
#define TOOLS_PRESENT_PLOTS_H

#include "tools/program/present/bars.h"
#include "tools/program/present/lines.h"
#include "tools/program/results/cases.h"

#define RANKING_PLOT "ranking"
#define AGREEMENT_PLOT "agreement"

/* Where the plots go. After a failure the rest are still tried, and `why` keeps the first. */
struct canvas {
    const struct cases *cases;
    const char *directory;
    const char *title;   /* of the workload */
    const char *caveats; /* what every plot must say of these results */
    const char *foot;    /* the same, and what holds for this workload's cases */
    bool failed;
    struct failure why;
};

/* plot_range.c: the workload's curves against the last integer. */
void plot_ranges(struct canvas *canvas);

/* plot_scores.c: the ranked metrics as bars, and as lines against a swept setting. */
void plot_scores(struct canvas *canvas);

/* plot_time.c: throughput, latency and the machine over time. */
void plot_over_time(struct canvas *canvas);

/* plot_detail.c: latency distributions and the time split. */
void plot_details(struct canvas *canvas);

/* plot_timeline.c: the steps of each file, for runs that have a "timeline". */
void plot_timeline(struct canvas *canvas);

/* plot_safety.c: speed against what a power cut loses, if there were cuts or the cases differ. */
void plot_safety(struct canvas *canvas);

/* plot_ranking.c: the leading cases of a whole document, or those that its study asks about. */
void plot_ranking(struct canvas *canvas, const json_t *document, const GPtrArray *workloads);

/* plot_agreement.c: one engine's speeds against another's, if a study asks whether they agree. */
void plot_agreement(struct canvas *canvas, const json_t *document);

/* "at risk", "loses commits" or "corrupts", for a case that is not safe. */
const char *canvas_danger(const struct result_case *item);

/* Adds that to each label (one for each case) which an unsafe case bears, unless none is safe. */
void canvas_mark_unsafe(const struct cases *cases, GStrv labels);

/* A figure's name: the workload, then the words, as "io-latency-read". Allocated. */
char *canvas_name(const struct canvas *canvas, const char *word, const char *detail);

/* Says which runs a plot of the headline group's typical runs shows. Allocated. */
char *canvas_typical_note(const struct canvas *canvas);

/* Keeps `why` if this is the first figure that was not drawn. */
void canvas_note(struct canvas *canvas, bool drawn, const struct failure *why);
void canvas_draw_lines(struct canvas *canvas, struct lines *lines, const char *word,
                       const char *detail);
void canvas_draw_bars(struct canvas *canvas, struct bars *bars);

/* Adds a panel for each published table that has `x` and that is of `metric`. */
void canvas_add_published(const struct canvas *canvas, struct lines *lines, const char *x,
                          const struct metric *metric);

/* What headings call the workload. */
const char *plots_title(const struct cases *cases);

/* Draws all the plots of a document. */
bool plots_draw(const json_t *document, const char *directory, struct failure *why);

#endif
