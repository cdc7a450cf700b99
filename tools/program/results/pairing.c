/* Pairs the cases of two result documents, and finds what differs within a pair. */
#include "tools/program/results/pairing.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/stores/settings.h"
#include "workloads/support/json.h"

#include <string.h>

/* The cases of one document, and of each the facts in which a partner must not disagree. */
struct side {
    const struct cases *cases;
    json_t *decisive; /* an object for each case */
    json_t *by_facts; /* the places of the cases, under the key of those facts */
};

static void side_clear(struct side *side)
{
    json_decref(side->decisive);
    json_decref(side->by_facts);
}

static struct side side_of(const struct cases *ours, const struct cases *theirs)
{
    struct side side = {ours, json_array(), json_object()};
    FOR_EACH_CASE (item, ours) {
        json_t *facts = json_object();
        const char *key;
        json_t *value;
        json_object_foreach (item->identity, key, value)
            if (*key != IDENTITY_DETAIL &&
                (strcmp(key, "range") == 0 || cases_vary(ours, key) || cases_vary(theirs, key)))
                json_object_set(facts, key, value);
        json_array_append_new(side.decisive, facts);
        g_autofree char *facts_key = field_key(facts);
        json_array_append_new(json_child_array(side.by_facts, facts_key),
                              json_integer(item - ours->items));
    }
    return side;
}

/* How many facts the two share; 0 if they disagree in a decisive one. */
static size_t likeness(const struct result_case *item, json_t *decisive,
                       const struct result_case *other)
{
    const char *key;
    const json_t *value;
    json_object_foreach (decisive, key, value)
        if (json_object_get(other->identity, key) &&
            !identity_agree(decisive, other->identity, key))
            return 0;
    size_t shared = 0;
    json_object_foreach (item->identity, key, value)
        shared += identity_agree(item->identity, other->identity, key);
    return shared;
}

static const struct result_case *likest(const struct side *ours, size_t place,
                                        const struct side *theirs)
{
    json_t *decisive = json_array_get(ours->decisive, place);
    g_autofree char *key = field_key(decisive);
    /* Only without an exact match need all be tried: another engine may lack a setting. */
    const json_t *matches = json_object_get(theirs->by_facts, key);
    const struct result_case *partner = NULL;
    size_t best = 0;
    for (size_t i = 0; i < (matches ? json_array_size(matches) : theirs->cases->count); i++) {
        size_t other = matches ? (size_t)json_integer_value(json_array_get(matches, i)) : i;
        size_t shared =
            likeness(&ours->cases->items[place], decisive, &theirs->cases->items[other]);
        /* Between equals, such as two ext4 disks under new paths, the place in the plan decides. */
        if (shared > best || (shared > 0 && shared == best && other == place)) {
            best = shared;
            partner = &theirs->cases->items[other];
        }
    }
    return partner;
}

const struct result_case **pairing_partners(const struct cases *ours, const struct cases *theirs)
{
    const struct result_case **partners = g_new0(const struct result_case *, ours->count);
    if (!theirs)
        return partners;
    struct side us = side_of(ours, theirs), them = side_of(theirs, ours);
    for (size_t i = 0; i < ours->count; i++) {
        partners[i] = likest(&us, i, &them);
        /* Of two ext4 disks, the one that is left does not stand for the one that is gone. */
        const struct result_case *rival =
            partners[i] ? likest(&them, (size_t)(partners[i] - theirs->items), &us) : NULL;
        if (rival && rival != &ours->items[i] &&
            json_equal(json_array_get(us.decisive, i),
                       json_array_get(us.decisive, (size_t)(rival - ours->items))))
            partners[i] = NULL;
    }
    side_clear(&us);
    side_clear(&them);
    return partners;
}

/* These differ between any two runs, or between releases, and would bury the differences that
 * matter. */
static bool is_incidental(const char *fact)
{
    return g_str_has_suffix(fact, "free_bytes") || g_str_has_suffix(fact, "available_bytes") ||
           g_str_has_suffix(fact, "seed") || strstr(fact, "emulated.check_") ||
           strstr(fact, "load_average") || g_str_has_suffix(fact, ".fua");
}

static json_t *facts_of(const json_t *document, const json_t *run)
{
    static const char *const own[] = {"engine", "engine_version", "crash_safe", "settings",
                                      "fs",     "journal_fs"};
    static const char *const inherited[] = {"version", "commit", "build_type", "compiler",
                                            "machine"};
    json_auto_t *nested = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        json_object_set(nested, own[i], field(run, own[i]));
    json_object_set(nested, "memory.limit_bytes", field(run, "memory.limit_bytes"));
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        json_object_set(nested, inherited[i], field_inherited(document, run, inherited[i]));

    json_t *facts = json_object();
    field_flatten(facts, "", nested);
    return facts;
}

/* A release that lacked a setting did not record it. Its default is no difference from that. */
static void assume_defaults(json_t *facts, const json_t *others)
{
    for (const struct store_engine *const *engine = store_engines; *engine; engine++) {
        if (!field_is(facts, "engine", (*engine)->name) || !identity_agree(facts, others, "engine"))
            continue;
        struct store_settings settings = store_default_settings((*engine)->name);
        json_auto_t *plain = json_object(), *defaults = json_object();
        settings_to_json(store_settings_table(), &settings, plain);
        field_flatten(defaults, "settings", plain);
        const char *fact;
        json_t *value;
        json_object_foreach (defaults, fact, value)
            if (!json_object_get(facts, fact) && identity_agree(defaults, others, fact))
                json_object_set(facts, fact, value);
    }
}

static void add_difference(json_t *differences, const char *fact, const json_t *a, const json_t *b)
{
    g_autofree char *rounded_a = identity_value(fact, a);
    g_autofree char *rounded_b = identity_value(fact, b);
    const char *unit = strcmp(rounded_a, rounded_b) == 0 ? "" : fact; /* "" gives every digit */
    g_autofree char *text_a = a ? identity_value(unit, a) : g_strdup("–");
    g_autofree char *text_b = b ? identity_value(unit, b) : g_strdup("–");
    json_t *difference = json_pack("{ssssss}", "fact", fact, "a", text_a, "b", text_b);
    g_autofree char *key = field_key(difference);
    json_object_set_new(differences, key, difference);
}

void pairing_add_differences(json_t *differences, const struct cases *cases_a,
                             const struct result_case *a, const struct cases *cases_b,
                             const struct result_case *b)
{
    json_auto_t *facts_a = facts_of(cases_a->document, a->run);
    json_auto_t *facts_b = facts_of(cases_b->document, b->run);
    assume_defaults(facts_a, facts_b);
    assume_defaults(facts_b, facts_a);
    json_auto_t *all = json_copy(facts_a);
    json_object_update_missing(all, facts_b);

    const char *fact;
    const json_t *unused;
    json_object_foreach (all, fact, unused)
        if (!identity_agree(facts_a, facts_b, fact) && !is_incidental(fact))
            add_difference(differences, fact, json_object_get(facts_a, fact),
                           json_object_get(facts_b, fact));
}
