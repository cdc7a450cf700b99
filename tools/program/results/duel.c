/* Finds the scores of two cases that were measured side by side, and has them judged. */
#include "tools/program/results/duel.h"

#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <math.h>

/* Two lists of scores, arranged so that `above` over `below` is how many times as good the first
 * case is. */
struct scores {
    GArray *above, *below;
    bool paired;
    size_t openings; /* as in struct pairs */
};

static void scores_clear(struct scores *scores)
{
    g_array_unref(scores->above);
    g_array_unref(scores->below);
}

static struct scores no_pairs(void)
{
    return (struct scores){g_array_new(false, false, sizeof(double)),
                           g_array_new(false, false, sizeof(double)), true, 0};
}

static void add_pair(struct scores *scores, double above, double below)
{
    if (isnan(above) || isnan(below))
        return;
    g_array_append_val(scores->above, above);
    g_array_append_val(scores->below, below);
}

static struct scores by_round(const struct result_case *above, const struct result_case *below,
                              const struct metric *metric)
{
    struct scores scores = no_pairs();
    const char *round;
    const json_t *run;
    json_object_foreach (above->rounds, round, run)
        if (json_object_get(below->rounds, round))
            add_pair(&scores, metric_value(metric, run),
                     metric_value(metric, json_object_get(below->rounds, round)));
    return scores;
}

/* None, unless the two took turns in every round that they share. */
static struct scores by_turn(const struct result_case *above, const struct result_case *below)
{
    struct scores scores = no_pairs();
    const char *round;
    const json_t *run;
    json_object_foreach (above->rounds, round, run) {
        const json_t *other = json_object_get(below->rounds, round);
        const json_t *ours = field(run, "turns"), *theirs = field(other, "turns");
        size_t count = MIN(json_array_size(ours), json_array_size(theirs));
        if (other && count == 0) {
            scores.openings = 0;
            break;
        }
        scores.openings += count > 0;
        for (size_t i = 0; i < count; i++)
            add_pair(&scores, json_number_value(json_array_get(ours, i)),
                     json_number_value(json_array_get(theirs, i)));
    }
    return scores;
}

static struct scores scores_of(const struct result_case *item, const struct result_case *baseline,
                               const struct metric *metric)
{
    const struct result_case *above = metric->lower_is_better ? baseline : item;
    const struct result_case *below = metric->lower_is_better ? item : baseline;
    bool together = item->cases == baseline->cases;
    if (together && !metric->lower_is_better &&
        metric_equal(metric, cases_main_metric(item->cases))) {
        struct scores turns = by_turn(above, below);
        if (turns.openings > 0)
            return turns;
        scores_clear(&turns);
    }
    if (together) {
        struct scores rounds = by_round(above, below, metric);
        if (rounds.above->len > 1)
            return rounds;
        scores_clear(&rounds);
    }
    return (struct scores){case_sample(above, metric), case_sample(below, metric), false, 0};
}

static struct pairs as_pairs(struct scores scores)
{
    return (struct pairs){(void *)scores.above->data, (void *)scores.below->data, scores.above->len,
                          scores.openings};
}

struct verdict case_verdict_by(const struct result_case *item, const struct result_case *baseline,
                               const struct metric *metric, struct standard standard)
{
    if (item == baseline)
        return (struct verdict){VERDICT_EQUAL, {1, NAN, NAN}, 0};
    struct scores scores = scores_of(item, baseline, metric);
    struct pairs pairs = as_pairs(scores);
    struct verdict verdict = scores.paired
                                 ? verdict_of_pairs(pairs, standard)
                                 : verdict_of_samples(pairs.values, pairs.count, pairs.baseline,
                                                      scores.below->len, standard);
    scores_clear(&scores);
    return verdict;
}

struct verdict case_verdict(const struct result_case *item, const struct result_case *baseline,
                            const struct metric *metric)
{
    return case_verdict_by(item, baseline, metric, item->cases->standard);
}

struct contrast case_contrast(const struct result_case *item, const struct result_case *baseline,
                              const struct metric *metric)
{
    struct scores scores = scores_of(item, baseline, metric);
    struct pairs pairs = as_pairs(scores);
    struct contrast contrast =
        scores.paired
            ? contrast_of_pairs(pairs)
            : contrast_of_samples(pairs.values, pairs.count, pairs.baseline, scores.below->len);
    scores_clear(&scores);
    return contrast;
}

double cases_rounds_to_settle(const struct cases *cases, struct verdict verdict)
{
    return ceil(verdict.more * (double)cases->rounds);
}

double cases_seconds_to_settle(const struct cases *cases, struct verdict verdict)
{
    return cases_rounds_to_settle(cases, verdict) * cases->round_s;
}

json_t *estimate_to_json(struct estimate estimate)
{
    json_t *object = json_object();
    json_set_real(object, "value", estimate.value);
    json_set_real(object, "low", estimate.low);
    json_set_real(object, "high", estimate.high);
    return object;
}

struct estimate estimate_from_json(const json_t *object)
{
    return (struct estimate){field_number(object, "value"), field_number(object, "low"),
                             field_number(object, "high")};
}
