/* Matches the cases that differ in one factor alone, and pools what each match shows. */
#include "tools/program/results/effects.h"

#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

struct design {
    const struct group *group;
    const struct metric *metric;
    json_t *levels; /* for each case, an object with its level of each factor, as text */
};

/* Two cases that differ in one factor. */
struct match {
    const json_t *levels; /* of either, for the other factors */
    struct contrast contrast;
    bool safe;
};

struct effect {
    const char *factor, *from, *to;
    GArray *matches;
};

/* The matches of an effect that share a level of another factor. */
struct part {
    const char *level;
    struct contrast contrast;
};

/* The factors whose levels are targets, and the details that tell two of one type apart. */
static const char *const targets[][2] = {{"fs", "_path"}, {"journal_fs", "_journal_path"}};

static json_t *factors_of(const struct cases *cases)
{
    json_t *factors = json_object();
    const char *key;
    const json_t *unused;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (cases_vary(cases, targets[i][0]) || cases_vary(cases, targets[i][1]))
            json_set_bool(factors, targets[i][0], true);
    json_object_foreach (cases->varying, key, unused)
        if (*key != IDENTITY_DETAIL && strcmp(key, "range") != 0)
            json_set_bool(factors, key, true);
    return factors;
}

static void tell_targets_apart(json_t *all, const struct group *group, const char *factor,
                               const char *detail)
{
    json_auto_t *paths = json_object();
    FOR_EACH_CASE (item, group)
        field_number_key(json_child_object(paths, field_text(item->identity, factor)),
                         field_text(item->identity, detail));
    FOR_EACH_CASE (item, group) {
        const char *type = field_text(item->identity, factor);
        if (json_object_size(json_object_get(paths, type)) > 1)
            json_object_set_new(json_array_get(all, (size_t)(item - group->items)), factor,
                                json_sprintf("%s %s", type, field_text(item->identity, detail)));
    }
}

static json_t *levels_of(const struct group *group, json_t *factors)
{
    json_t *all = json_array();
    FOR_EACH_CASE (item, group) {
        json_t *levels = json_object();
        const char *factor;
        const json_t *unused;
        json_object_foreach (factors, factor, unused) {
            g_autofree char *text = identity_value(factor, json_object_get(item->identity, factor));
            json_set_text(levels, factor, text);
        }
        json_array_append_new(all, levels);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        tell_targets_apart(all, group, targets[i][0], targets[i][1]);
    return all;
}

static json_t *levels_at(const struct design *design, const struct result_case *item)
{
    return json_array_get(design->levels, (size_t)(item - design->group->items));
}

/* "" if the case has no score, or no such setting. */
static const char *level_at(const struct design *design, const struct result_case *item,
                            const char *factor)
{
    return case_has(item, design->metric) ? json_get_text(levels_at(design, item), factor) : "";
}

static char *all_but(const struct design *design, const struct result_case *item,
                     const char *factor)
{
    json_auto_t *others = json_copy(levels_at(design, item));
    json_object_del(others, factor);
    return field_key(others);
}

/* That of the first safe case, if there is one. */
static const char *base_level(const struct design *design, const char *factor)
{
    const char *first = "";
    FOR_EACH_CASE (item, design->group) {
        const char *level = level_at(design, item, factor);
        if (*level && case_is_acceptable(item))
            return level;
        first = *first ? first : level;
    }
    return first;
}

static void keep_safe_matches(GArray *matches)
{
    size_t kept = 0;
    for (size_t i = 0; i < matches->len; i++)
        if (g_array_index(matches, struct match, i).safe)
            g_array_index(matches, struct match, kept++) = g_array_index(matches, struct match, i);
    if (kept > 0)
        g_array_set_size(matches, (guint)kept);
}

static void add_effects(GArray *effects, const struct design *design, const char *factor)
{
    const char *base = base_level(design, factor);
    g_autoptr(GHashTable) baselines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_CASE (item, design->group)
        if (strcmp(level_at(design, item, factor), base) == 0)
            g_hash_table_insert(baselines, all_but(design, item, factor), (void *)item);

    json_auto_t *places = json_object();
    size_t first = effects->len;
    FOR_EACH_CASE (item, design->group) {
        const char *level = level_at(design, item, factor);
        g_autofree char *others = all_but(design, item, factor);
        const struct result_case *baseline = g_hash_table_lookup(baselines, others);
        if (!baseline || !*level || strcmp(level, base) == 0)
            continue;
        struct match match = {levels_at(design, item),
                              case_contrast(item, baseline, design->metric),
                              case_is_acceptable(item) && case_is_acceptable(baseline)};
        if (isnan(match.contrast.mean))
            continue;
        size_t place = first + field_number_key(places, level);
        if (place == effects->len) {
            struct effect fresh = {factor, base, level, g_array_new(false, false, sizeof match)};
            g_array_append_val(effects, fresh);
        }
        g_array_append_val(g_array_index(effects, struct effect, place).matches, match);
    }
    for (size_t i = first; i < effects->len; i++)
        keep_safe_matches(g_array_index(effects, struct effect, i).matches);
}

/* A factor that the matches do not have, such as "", leaves them all in one part. */
static GArray *parts_by(const struct effect *effect, const char *factor)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    json_auto_t *places = json_object();
    for (size_t i = 0; i < effect->matches->len; i++) {
        const struct match *match = &g_array_index(effect->matches, struct match, i);
        struct part part = {.level = json_get_text(match->levels, factor)};
        size_t place = field_number_key(places, part.level);
        if (place == parts->len) {
            g_array_append_val(parts, part);
            g_ptr_array_add(members, g_array_new(false, false, sizeof(struct contrast)));
        }
        g_array_append_val(members->pdata[place], match->contrast);
    }
    for (size_t i = 0; i < parts->len; i++) {
        const GArray *contrasts = members->pdata[i];
        g_array_index(parts, struct part, i).contrast =
            contrast_mean((void *)contrasts->data, contrasts->len);
    }
    return parts;
}

static bool is_difference(struct verdict verdict)
{
    return verdict.kind == VERDICT_FASTER || verdict.kind == VERDICT_SLOWER;
}

/* The parts' verdicts, and the differences between parts, share the effect's chance of an error. */
static struct standard among(const GArray *parts, struct standard standard)
{
    standard.comparisons *= (size_t)parts->len * (parts->len + 1) / 2;
    return standard;
}

/* How far apart the parts lie, if that is worth telling; else 0. It is where they clearly differ,
 * or where one of them shows what the whole does not. */
static double spread_of(const GArray *parts, struct verdict whole, struct standard standard)
{
    if (parts->len < 2)
        return 0;
    const struct part *first = (void *)parts->data, *lowest = first, *highest = first;
    bool revealing = false;
    for (const struct part *part = first; part < first + parts->len; part++) {
        lowest = part->contrast.mean < lowest->contrast.mean ? part : lowest;
        highest = part->contrast.mean > highest->contrast.mean ? part : highest;
        revealing |= whole.kind == VERDICT_UNSETTLED &&
                     is_difference(verdict_of_contrast(part->contrast, among(parts, standard)));
    }
    struct contrast gap = contrast_minus(highest->contrast, lowest->contrast);
    return revealing || is_difference(verdict_of_contrast(gap, among(parts, standard))) ? gap.mean
                                                                                        : 0;
}

static void record_verdict(json_t *object, GString *text, struct verdict verdict)
{
    json_object_set_new(object, "ratio", estimate_to_json(verdict.ratio));
    json_set_text(object, "verdict", verdict_name(verdict.kind));
    double percent = round(100 * (verdict.ratio.value - 1));
    g_autofree char *size =
        percent >= 100 ? g_strdup_printf("%.1f×", verdict.ratio.value)
                       : g_strdup_printf("%s%.0f%%", percent < 0 ? "−" : "+", fabs(percent));
    if (verdict.kind == VERDICT_UNSETTLED)
        g_string_append_printf(text, "unsettled (%s so far)", size);
    else
        g_string_append(text, verdict.kind == VERDICT_EQUAL ? "none" : size);
}

static void record_parts(json_t *object, GString *text, const struct effect *effect,
                         const char *factor, struct standard standard)
{
    g_autoptr(GArray) parts = parts_by(effect, factor);
    g_autofree char *name = identity_name(factor);
    json_set_text(object, "depends_on", name);
    for (size_t i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        json_t *entry = json_pack("{ss}", "level", part->level);
        json_array_append_new(json_child_array(object, "parts"), entry);
        record_verdict(entry, g_string_append(text, i ? ", " : ""),
                       verdict_of_contrast(part->contrast, among(parts, standard)));
        if (strcmp(factor, "fs") == 0)
            g_string_append_printf(text, " on %s", part->level);
        else
            g_string_append_printf(text, " with %s=%s", name, part->level);
    }
}

static json_t *effect_to_json(const struct effect *effect, json_t *factors,
                              struct standard standard)
{
    g_autoptr(GArray) all = parts_by(effect, "");
    struct verdict whole =
        verdict_of_contrast(g_array_index(all, struct part, 0).contrast, standard);
    standard.comparisons *= MAX(json_object_size(factors) - 1, 1);
    const char *factor, *decisive = NULL;
    const json_t *unused;
    double widest = 0;
    json_object_foreach (factors, factor, unused) {
        g_autoptr(GArray) parts = parts_by(effect, factor);
        double spread = spread_of(parts, whole, standard);
        decisive = spread > widest ? factor : decisive;
        widest = fmax(widest, spread);
    }

    g_autofree char *name = identity_name(effect->factor);
    bool safe = g_array_index(effect->matches, struct match, 0).safe;
    json_t *object = json_pack("{sssssssb}", "factor", name, "from", effect->from, "to", effect->to,
                               "safe", safe);
    g_autoptr(GString) size = g_string_new("");
    record_verdict(object, size, whole);
    if (decisive)
        record_parts(object, g_string_truncate(size, 0), effect, decisive, standard);
    json_set_text(object, "size", size->str);
    bool self_evident = strcmp(name, "fs") == 0 || strcmp(name, "engine") == 0;
    json_object_set_new(object, "text",
                        json_sprintf("%s%s%s, against %s: %s%s", self_evident ? "" : name,
                                     self_evident ? "" : " ", effect->to, effect->from, size->str,
                                     safe ? "" : " (not safe)"));
    return object;
}

json_t *effects_of(const struct cases *cases, const struct group *group,
                   const struct metric *metric)
{
    json_auto_t *factors = factors_of(cases);
    json_auto_t *levels = levels_of(group, factors);
    const struct design design = {group, metric, levels};
    g_autoptr(GArray) effects = g_array_new(false, false, sizeof(struct effect));
    const char *factor;
    const json_t *unused;
    json_object_foreach (factors, factor, unused)
        add_effects(effects, &design, factor);

    struct standard standard = cases->standard;
    standard.comparisons = effects->len;
    json_t *described = json_array();
    for (size_t i = 0; i < effects->len; i++) {
        struct effect *effect = &g_array_index(effects, struct effect, i);
        json_array_append_new(described, effect_to_json(effect, factors, standard));
        g_array_unref(effect->matches);
    }
    return described;
}
