/* Tells the effect of each factor of a sweep. results/effects.h finds them. */
#include "tools/program/present/findings.h"

#include "tools/program/present/format.h"
#include "tools/program/results/effects.h"
#include "tools/program/results/field.h"

#include <math.h>

/* Clear differences come first, the largest foremost. */
static double weight_of(const json_t *effect)
{
    bool clear = field(effect, "parts") || field_is(effect, "verdict", "faster") ||
                 field_is(effect, "verdict", "slower");
    return clear ? 1 + fabs(log(field_number(effect, "ratio.value"))) : 0;
}

static int weightiest_first(const void *left, const void *right)
{
    double a = weight_of(*(json_t *const *)left), b = weight_of(*(json_t *const *)right);
    return (a < b) - (a > b);
}

/* The weightiest first. With a single factor there are none: the ranking has said it all. */
static GPtrArray *several_effects(const struct cases *cases)
{
    json_auto_t *effects = effects_of(cases, cases->headline, cases_main_metric(cases));
    size_t count = json_array_size(effects);
    bool several = !json_equal(field(json_array_get(effects, 0), "factor"),
                               field(json_array_get(effects, count - 1), "factor"));
    GPtrArray *sorted = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    for (size_t i = 0; several && i < count; i++)
        g_ptr_array_add(sorted, json_incref(json_array_get(effects, i)));
    g_ptr_array_sort(sorted, weightiest_first);
    return sorted;
}

json_t *findings_on_effects(const struct cases *cases)
{
    g_autoptr(GPtrArray) effects = several_effects(cases);
    json_t *sentences = json_array();
    for (size_t i = 0; i < effects->len; i++)
        json_array_append_new(sentences,
                              json_sprintf("%s.", field_text(effects->pdata[i], "text")));
    return sentences;
}

void section_main_effects(struct page page, const struct cases *cases, size_t most)
{
    g_autoptr(GPtrArray) effects = several_effects(cases);
    g_autofree char *score = format_metric(cases_main_metric(cases));
    const char *range = field_text(cases->headline->items->identity, "range");
    struct table *table = table_new(NULL);
    table_title(table, "What each factor is worth in %s%s%s, where more is better%s", score,
                *range ? " at " : "", range, effects->len > most ? ": the largest effects" : "");
    table_column(table, "factor", TABLE_LEFT);
    table_column(table, "change", TABLE_LEFT);
    table_column(table, "on average", TABLE_RIGHT);
    table_column(table, "effect", TABLE_LEFT);
    for (size_t i = 0; i < MIN(most, effects->len); i++) {
        const json_t *effect = effects->pdata[i];
        table_cell(table, "%s", field_text(effect, "factor"));
        table_cell(table, "%s to %s", field_text(effect, "from"), field_text(effect, "to"));
        table_cell(table, "%s",
                   format_estimate(estimate_from_json(field(effect, "ratio")), "x").text);
        table_cell(table, "%s%s", field_text(effect, "size"),
                   field_is_true(effect, "safe") ? "" : " (not safe)");
    }
    table_print(table, page.out, page.style);
}

void section_effects(struct page page, const struct cases *cases)
{
    section_main_effects(page, cases, SIZE_MAX);
}
