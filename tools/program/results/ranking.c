/* Puts the cases of one group in order by one metric. */
#include "tools/program/results/ranking.h"

#include <stdlib.h>

static int best_first(const void *left, const void *right, void *metric)
{
    const struct place *a = left, *b = right;
    int order = (a->score.value > b->score.value) - (a->score.value < b->score.value);
    if (order == 0)
        return (a->item > b->item) - (a->item < b->item);
    return ((const struct metric *)metric)->lower_is_better ? order : -order;
}

struct ranking *ranking_new(const struct cases *cases, const struct group *group,
                            const struct metric *metric)
{
    struct ranking *ranking = g_malloc0(sizeof *ranking + group->count * sizeof(struct place));
    struct place *places = ranking->places;
    ranking->metric = metric;
    FOR_EACH_CASE (item, group)
        if (case_has(item, metric))
            places[ranking->count++] =
                (struct place){.item = item, .score = case_median(item, metric)};
    qsort_r(places, ranking->count, sizeof *places, best_first, (void *)metric);
    for (size_t i = 0; i < ranking->count; i++)
        places[i].against_best =
            case_speedup(places[i].item, places[0].item, metric, cases->comparisons);
    return ranking;
}

struct estimate ranking_lead(const struct ranking *ranking, size_t place)
{
    struct estimate ratio = ranking->places[place].against_best;
    return (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

size_t ranking_first_unbeaten(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking->count; place++)
        if (stats_difference(ranking->places[place].against_best) != DIFFERENCE_LOWER)
            return place;
    return 0;
}
