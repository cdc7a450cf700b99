/* Names each case by no more than what sets it apart from the others. */
#include "tools/program/results/cases.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"

/* The facts that vary and are no details. With none, those that users know a run by. */
static json_t *main_facts(const struct cases *cases, json_t *facts)
{
    json_t *chosen = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (facts, key, value)
        if (*key != IDENTITY_DETAIL && cases_vary(cases, key))
            json_object_set(chosen, key, value);
    if (json_object_size(chosen) == 0) {
        json_object_set(chosen, "fs", json_object_get(facts, "fs"));
        json_object_set(chosen, "engine", json_object_get(facts, "engine"));
    }
    return chosen;
}

static GString *spell(json_t *facts)
{
    GString *label = g_string_new("");
    const char *key;
    const json_t *value;
    json_object_foreach (facts, key, value)
        identity_append(label, key, value);
    return label;
}

/* Twins are cases whose main facts read the same. This keeps what all of them agree in. */
static void meet_twin(json_t *agreements, const char *label, json_t *facts)
{
    json_t *agreed = json_object_get(agreements, label);
    if (!agreed)
        json_object_set_new(agreements, label, json_copy(facts));
    const char *key;
    const json_t *value;
    void *next;
    json_object_foreach_safe(agreed, next, key, value)
    {
        if (!json_equal(value, json_object_get(facts, key)))
            json_object_del(agreed, key);
    }
}

static char *full_label(const struct cases *cases, json_t *facts, const json_t *agreements)
{
    json_auto_t *chosen = main_facts(cases, facts);
    GString *label = spell(chosen);
    const json_t *agreed = json_object_get(agreements, label->str);
    const char *key;
    const json_t *value;
    json_object_foreach (facts, key, value) {
        if (json_object_get(agreed, key))
            continue;
        if (!json_object_get(chosen, key))
            identity_append(label, key, value);
        else if (json_is_number(value)) /* 1025 KiB and 1026 KiB both read "1 MiB" */
            g_string_append_printf(label, " (%.15g)", json_number_value(value));
    }
    if (label->len == 0)
        g_string_append(label, cases->workload);
    return g_string_free(label, false);
}

/* Takes the label, and numbers it if it looks like that of other facts, as "a b" and "a\tb" do. */
static char *made_unique(char *label, const json_t *facts, json_t *owners)
{
    g_autofree char *look = g_strdup(label);
    for (char *c = look; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    g_autofree char *key = field_key(facts);
    size_t number = field_number_key(json_child_object(owners, g_strstrip(look)), key);
    g_autofree char *plain = label;
    return number ? g_strdup_printf("%s #%zu", plain, number + 1) : g_steal_pointer(&plain);
}

GStrv cases_labels(const struct cases *cases, const char *ignored)
{
    json_auto_t *all_facts = json_array();
    json_auto_t *agreements = json_object();
    FOR_EACH_CASE (item, cases) {
        json_t *facts = json_copy(item->identity);
        json_array_append_new(all_facts, facts);
        json_object_del(facts, "range");
        json_object_del(facts, ignored);
        json_auto_t *chosen = main_facts(cases, facts);
        g_autoptr(GString) label = spell(chosen);
        meet_twin(agreements, label->str, facts);
    }

    GStrv labels = g_new0(char *, cases->count + 1);
    json_auto_t *owners = json_object();
    size_t index;
    json_t *facts;
    json_array_foreach (all_facts, index, facts)
        labels[index] = made_unique(full_label(cases, facts, agreements), facts, owners);
    return labels;
}
