/* Puts the cases of one group in order by one metric. */
#include "tools/program/results/ranking.h"

#include <math.h>
#include <stdlib.h>

/* Paired ratios can go in a circle, so the search for a case that none outdoes has to end. */
#define MOST_LEADERS 4

static int larger_first(double a, double b)
{
    return (a < b) - (a > b);
}

static int safe_first(const struct place *a, const struct place *b)
{
    return larger_first(case_is_acceptable(a->item), case_is_acceptable(b->item));
}

static int by_score(const void *left, const void *right, void *metric)
{
    const struct place *a = left, *b = right;
    int order = larger_first(a->score.value, b->score.value);
    if (safe_first(a, b))
        return safe_first(a, b);
    if (order == 0)
        return (a->item > b->item) - (a->item < b->item);
    return ((const struct metric *)metric)->lower_is_better ? -order : order;
}

static int by_ratio(const void *left, const void *right, void *metric)
{
    const struct place *a = left, *b = right;
    int order = larger_first(fmax(a->against_best.value, 0), fmax(b->against_best.value, 0));
    return order && !safe_first(a, b) ? order : by_score(left, right, metric);
}

static void judge_against_first(struct ranking *ranking, const struct cases *cases)
{
    for (struct place *place = ranking->places; place < ranking->places + ranking->count; place++) {
        place->verdict =
            case_verdict_by(place->item, ranking->places->item, ranking->metric, cases->standard);
        place->against_best = place->verdict.ratio;
    }
    if (ranking->count > 1)
        qsort_r(ranking->places + 1, ranking->count - 1, sizeof(struct place), by_ratio,
                (void *)ranking->metric);
}

/* Drift can give the best median to a case that lost most rounds. The rounds decide. */
static bool second_outdoes_first(const struct ranking *ranking)
{
    return ranking_contenders(ranking) > 1 && ranking->places[1].against_best.value > 1;
}

struct ranking *ranking_new(const struct cases *cases, const struct group *group,
                            const struct metric *metric)
{
    struct ranking *ranking = g_malloc0(sizeof *ranking + group->count * sizeof(struct place));
    struct place *places = ranking->places;
    ranking->metric = metric;
    FOR_EACH_CASE (item, group)
        if (case_has(item, metric)) {
            places[ranking->count++] =
                (struct place){.item = item, .score = case_median(item, metric)};
            ranking->safe += case_is_acceptable(item);
        }
    qsort_r(places, ranking->count, sizeof *places, by_score, (void *)metric);
    judge_against_first(ranking, cases);
    for (int leaders = 1; leaders < MOST_LEADERS && second_outdoes_first(ranking); leaders++) {
        struct place former = places[0];
        places[0] = places[1];
        places[1] = former;
        judge_against_first(ranking, cases);
    }
    return ranking;
}

size_t ranking_contenders(const struct ranking *ranking)
{
    return ranking->safe ? ranking->safe : ranking->count;
}

struct estimate ranking_lead(const struct ranking *ranking, size_t place)
{
    struct estimate ratio = ranking->places[place].against_best;
    return (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

size_t ranking_first_unbeaten(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking_contenders(ranking); place++)
        if (ranking->places[place].verdict.kind != VERDICT_SLOWER)
            return place;
    return 0;
}

size_t ranking_first_unsettled(const struct ranking *ranking)
{
    for (size_t place = 1; place < ranking_contenders(ranking); place++)
        if (ranking->places[place].verdict.kind == VERDICT_UNSETTLED)
            return place;
    return 0;
}
