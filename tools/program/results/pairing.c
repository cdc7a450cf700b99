/* Pairs the cases of two result documents, and finds what differs within a pair. */
#include "tools/program/results/pairing.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/text.h"

#include <stdlib.h>
#include <string.h>

/* How many facts the two share; 0 if they disagree in one that must match. */
static size_t likeness(const struct cases *ours, const struct result_case *item,
                       const struct cases *theirs, const struct result_case *other)
{
    size_t shared = 0;
    const char *key;
    const json_t *value;
    json_object_foreach (item->identity, key, value) {
        bool decisive =
            *key != IDENTITY_DETAIL && json_object_get(other->identity, key) &&
            (strcmp(key, "range") == 0 || cases_vary(ours, key) || cases_vary(theirs, key));
        if (identity_agree(item->identity, other->identity, key))
            shared++;
        else if (decisive)
            return 0;
    }
    return shared;
}

const struct result_case *pairing_partner(const struct cases *ours, const struct result_case *item,
                                          const struct cases *theirs)
{
    const struct result_case *partner = NULL;
    size_t best = 0;
    FOR_EACH_CASE (other, theirs) {
        size_t shared = likeness(ours, item, theirs, other);
        /* Between equals, such as two ext4 disks under new paths, the place in the plan decides. */
        if (shared > best ||
            (shared > 0 && shared == best && other - theirs->items == item - ours->items)) {
            best = shared;
            partner = other;
        }
    }
    return partner;
}

/* These differ between any two runs, and would bury the differences that matter. */
static bool is_incidental(const char *fact)
{
    return text_ends_with(fact, "free_bytes") || text_ends_with(fact, "available_bytes") ||
           text_ends_with(fact, "seed") || strstr(fact, "emulated.check_") ||
           strstr(fact, "load_average");
}

static json_t *facts_of(const json_t *document, const json_t *run)
{
    static const char *const own[] = {"engine", "engine_version", "crash_safe", "settings",
                                      "fs",     "journal_fs"};
    static const char *const inherited[] = {"version", "build_type", "compiler", "machine"};
    json_t *nested = json_object();
    for (size_t i = 0; i < COUNT_OF(own); i++)
        json_object_set(nested, own[i], field(run, own[i]));
    json_object_set(nested, "memory.limit_bytes", field(run, "memory.limit_bytes"));
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        json_object_set(nested, inherited[i], field_inherited(document, run, inherited[i]));

    json_t *facts = json_object();
    field_flatten(facts, "", nested);
    json_decref(nested);
    return facts;
}

static void add_difference(json_t *differences, const char *fact, const json_t *a, const json_t *b)
{
    char *text_a = identity_value(fact, a);
    char *text_b = identity_value(fact, b);
    if (strcmp(text_a, text_b) == 0) { /* rounding hid it, so give every digit */
        free(text_a);
        free(text_b);
        text_a = identity_value("", a);
        text_b = identity_value("", b);
    }
    json_t *difference = json_object();
    json_set_text(difference, "fact", fact);
    json_set_text(difference, "a", a ? text_a : "–");
    json_set_text(difference, "b", b ? text_b : "–");
    field_intern(differences, difference);
    json_decref(difference);
    free(text_a);
    free(text_b);
}

void pairing_add_differences(json_t *differences, const struct cases *cases_a,
                             const struct result_case *a, const struct cases *cases_b,
                             const struct result_case *b)
{
    json_t *facts_a = facts_of(cases_a->document, a->run);
    json_t *facts_b = facts_of(cases_b->document, b->run);
    json_t *all = json_copy(facts_a);
    json_object_update_missing(all, facts_b);

    const char *fact;
    const json_t *unused;
    json_object_foreach (all, fact, unused)
        if (!identity_agree(facts_a, facts_b, fact) && !is_incidental(fact))
            add_difference(differences, fact, json_object_get(facts_a, fact),
                           json_object_get(facts_b, fact));
    json_decref(all);
    json_decref(facts_a);
    json_decref(facts_b);
}
