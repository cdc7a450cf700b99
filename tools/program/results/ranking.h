/* Puts the cases of one group in order by one metric. */
#ifndef TOOLS_RESULTS_RANKING_H
#define TOOLS_RESULTS_RANKING_H

#include "tools/program/results/cases.h"

struct place {
    const struct result_case *item;
    struct estimate score;
    struct estimate against_best; /* how many times as good as the first; at most 1 */
};

struct ranking {
    const struct metric *metric;
    size_t count;
    struct place places[]; /* the cases that have the metric, the best first */
};

/* Release it with g_free(). */
struct ranking *ranking_new(const struct cases *cases, const struct group *group,
                            const struct metric *metric);

/* How many times as good as the case in `place` the first is. */
struct estimate ranking_lead(const struct ranking *ranking, size_t place);

/* The best place that the first does not clearly beat, or 0 if it beats them all. */
size_t ranking_first_unbeaten(const struct ranking *ranking);

#endif
