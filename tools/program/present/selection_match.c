/* Sets one value of an option against another, within a selection. */
#include "tools/program/present/selection.h"

#include "tools/program/results/identity.h"

#include <math.h>
#include <string.h>

/* A setting that only one side has, as the background writer's delay, goes with the key. So does a
 * target's path. */
static bool alike_but_for(const struct result_case *a, const struct result_case *b, const char *key)
{
    const char *name;
    const json_t *value;
    json_object_foreach (a->identity, name, value)
        if (strcmp(name, key) != 0 && *name != IDENTITY_DETAIL &&
            json_object_get(b->identity, name) && !identity_agree(a->identity, b->identity, name))
            return false;
    return true;
}

static bool is_at(const struct selection *selection, const struct result_case *item,
                  const char *key, const json_t *level)
{
    return json_equal(json_object_get(item->identity, key), level) &&
           case_has(item, &selection->metric);
}

static const struct result_case *take_partner(GPtrArray *candidates, const struct result_case *item,
                                              const char *key)
{
    for (guint i = 0; i < candidates->len; i++)
        if (alike_but_for(item, candidates->pdata[i], key))
            return g_ptr_array_remove_index(candidates, i);
    return NULL;
}

struct matching selection_match(const struct selection *selection, const char *key,
                                const json_t *level, const json_t *base)
{
    const struct cases *cases = selection->cases;
    const struct metric *metric = &selection->metric;
    g_autoptr(GPtrArray) bases = g_ptr_array_new();
    FOR_EACH_CASE (item, cases->headline)
        if (is_at(selection, item, key, base))
            g_ptr_array_add(bases, (void *)item);

    struct matching matching = {0};
    bool found[VERDICT_SLOWER + 1] = {false};
    g_autoptr(GArray) contrasts = g_array_new(false, false, sizeof(struct contrast));
    FOR_EACH_CASE (item, cases->headline) {
        const struct result_case *partner =
            is_at(selection, item, key, level) ? take_partner(bases, item, key) : NULL;
        if (!partner)
            continue;
        struct contrast contrast = case_contrast(item, partner, metric);
        g_array_append_val(contrasts, contrast);
        matching.verdict = case_verdict(item, partner, metric);
        matching.score += log(case_median(item, metric).value);
        matching.base_score += log(case_median(partner, metric).value);
        struct standard among_pairs = cases->standard;
        among_pairs.comparisons *= cases->headline->count;
        found[case_verdict_by(item, partner, metric, among_pairs).kind] = true;
        matching.loses = item->crash_loses;
        matching.base_loses = partner->crash_loses;
        matching.unsafe |= !case_is_acceptable(item);
        matching.base_unsafe |= !case_is_acceptable(partner);
    }
    matching.mixed = found[VERDICT_FASTER] && found[VERDICT_SLOWER];
    matching.pairs = contrasts->len;
    matching.score = exp(matching.score / (double)matching.pairs);
    matching.base_score = exp(matching.base_score / (double)matching.pairs);
    if (matching.pairs > 1)
        matching.verdict = verdict_of_contrast(
            contrast_mean((void *)contrasts->data, matching.pairs), cases->standard);
    return matching;
}
