/* Puts the cases of one group in order by one metric. */
#ifndef TOOLS_RESULTS_RANKING_H
#define TOOLS_RESULTS_RANKING_H

#include "tools/program/results/duel.h"

struct place {
    const struct result_case *item;
    struct estimate score;
    struct verdict verdict;       /* against the first */
    struct estimate against_best; /* its ratio: at most 1, unless the case is not safe */
};

struct ranking {
    const struct metric *metric;
    size_t count;
    size_t safe; /* how many places, from the first, are acceptable; with 0, none is the best */
    struct place
        places[]; /* the cases that have the metric: the safe ones first, each kind in order */
};

/* Release it with g_free(). */
struct ranking *ranking_new(const struct cases *cases, const struct group *group,
                            const struct metric *metric);

/* How many places contend for the first: the safe ones, or all if none is. */
size_t ranking_contenders(const struct ranking *ranking);

/* How many times as good as the case in `place` the first is. */
struct estimate ranking_lead(const struct ranking *ranking, size_t place);

/* The best contender that the first does not clearly beat, or 0 if it beats them all. */
size_t ranking_first_unbeaten(const struct ranking *ranking);

/* The same for a contender that is neither beaten nor shown to be equal. */
size_t ranking_first_unsettled(const struct ranking *ranking);

#endif
