/* Picks out runs by what a question says of their options. */
#include "tools/program/present/selection.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"
#include "workloads/support/text.h"

#include <math.h>
#include <string.h>

static const char *key_in(const json_t *identity, const json_t *option)
{
    size_t index;
    const json_t *key;
    json_array_foreach (field(option, "keys"), index, key)
        if (json_is_string(key) && json_object_get(identity, json_string_value(key)))
            return json_string_value(key);
    return "";
}

const char *selection_key(const struct cases *cases, const json_t *option)
{
    FOR_EACH_CASE (item, cases)
        if (*key_in(item->identity, option))
            return key_in(item->identity, option);
    return "";
}

char *selection_spell(const char *key, const json_t *value)
{
    GString *label = g_string_new("");
    identity_append(label, key, value);
    return g_string_free(label, false);
}

/* What the text means as a value of that key: "1M" as a size, "1:1M" by its end. Or else NaN. */
static double typed_number(const char *key, const char *text)
{
    struct failure why;
    struct range range;
    uint64_t whole;
    double real;
    if (strcmp(key, "range") == 0)
        return parse_range(text, &range, &why) ? (double)range.last : NAN;
    if (g_str_has_suffix(key, "_bytes"))
        return parse_size(text, &whole, &why) ? (double)whole : NAN;
    if (g_str_has_suffix(key, "_s") && !g_str_has_suffix(key, "_per_s"))
        return parse_seconds(text, &real, &why) ? real : NAN;
    if (parse_count(text, &whole, &why))
        return (double)whole;
    return parse_real(text, &real, &why) ? real : NAN;
}

static double number_of(const json_t *identity, const json_t *option)
{
    const char *key = key_in(identity, option);
    return strcmp(key, "range") == 0 ? typed_number(key, field_text(identity, key))
                                     : field_number(identity, key);
}

/* The number that a condition asks for. "smallest" and "largest" are among all the cases. */
static double wanted_number(const GPtrArray *workloads, const json_t *condition, const char *key)
{
    const char *text = field_text(condition, "value");
    bool smallest = text_same_name(text, "smallest");
    if (!smallest && !text_same_name(text, "largest"))
        return typed_number(key, text);
    double extreme = NAN;
    for (size_t i = 0; i < workloads->len; i++)
        FOR_EACH_CASE (item, (const struct cases *)workloads->pdata[i])
            extreme = (smallest ? fmin : fmax)(extreme, number_of(item->identity, condition));
    return extreme;
}

static bool meets(const GPtrArray *workloads, const json_t *identity, const json_t *condition)
{
    const char *key = key_in(identity, condition);
    const char *text = field_text(condition, "value");
    const json_t *value = json_object_get(identity, key);
    struct failure why;
    bool on;
    if (json_is_boolean(value))
        return parse_switch(text, &on, &why) && on == json_is_true(value);
    if (strcmp(key, "journal_fs") == 0 && text_same_name(text, "beside"))
        text = "same";
    return (json_is_string(value) && text_same_name(text, json_string_value(value))) ||
           number_of(identity, condition) == wanted_number(workloads, condition, key);
}

/* Conditions on one option are alternatives. */
static bool meets_all(const GPtrArray *workloads, const json_t *identity, const json_t *conditions)
{
    size_t index, other_index;
    const json_t *condition, *other;
    json_array_foreach (conditions, index, condition) {
        bool met = false;
        json_array_foreach (conditions, other_index, other)
            met |= json_equal(field(condition, "keys"), field(other, "keys")) &&
                   meets(workloads, identity, other);
        if (!met)
            return false;
    }
    return true;
}

/* A field's name ends in its unit. */
static struct metric metric_of_field(const char *path)
{
    struct metric metric = METRIC_FIELD(path, "", path);
    if (g_str_has_suffix(path, "_per_s"))
        return metric;
    metric.lower_is_better = true;
    metric.unit = g_str_has_suffix(path, "_s")       ? "s"
                  : g_str_has_suffix(path, "_bytes") ? "B"
                  : strstr(path, "_us")              ? "us"
                                                     : "";
    return metric;
}

struct metric selection_metric(const struct cases *cases, const json_t *question)
{
    const char *typed = field_text(question, "metric");
    if (!*typed)
        return *cases_main_metric(cases);
    FOR_EACH_METRIC (metric, cases) {
        g_autofree char *in_full = g_strjoin(" ", metric->phase, metric->name, NULL);
        g_autofree char *as_shown = format_metric(metric);
        if (text_same_name(typed, in_full) || text_same_name(typed, as_shown) ||
            (metric->ranks && text_same_name(typed, metric->phase)))
            return *metric;
    }
    FOR_EACH_METRIC (metric, cases)
        if (text_same_name(typed, metric->name) || text_same_name(typed, metric->phase))
            return *metric;
    return metric_of_field(typed);
}

static void selection_free(void *data)
{
    struct selection *selection = data;
    g_ptr_array_unref(selection->workloads);
    json_decref(selection->document);
    g_free(selection->name);
    g_free(selection);
}

static void add_selection(GPtrArray *selections, const json_t *document, const json_t *question,
                          const char *name, json_t *runs)
{
    struct selection *selection = g_new0(struct selection, 1);
    selection->name = g_strdup(name);
    selection->document = json_copy((json_t *)document);
    json_object_set(selection->document, "runs", runs);
    selection->workloads = cases_by_workload(selection->document);
    selection->cases = selection->workloads->pdata[0];
    selection->metric = selection_metric(selection->cases, question);
    if (group_contenders(selection->cases->headline, &selection->metric) > 0)
        g_ptr_array_add(selections, selection);
    else
        selection_free(selection);
}

/* Whether another workload ran on the case's engine. */
static bool serves_another(const GPtrArray *workloads, const struct result_case *item)
{
    for (size_t i = 0; i < workloads->len; i++)
        FOR_EACH_CASE (other, (const struct cases *)workloads->pdata[i])
            if (other->cases != item->cases &&
                identity_agree(item->identity, other->identity, "engine"))
                return true;
    return false;
}

/* An agreement is between engines, so there each engine has a selection of its own. */
static char *name_for(const GPtrArray *workloads, const struct result_case *item,
                      const json_t *question)
{
    const char *each = key_in(item->identity, field(question, "each"));
    bool by_engine = field_is(question, "ask", "agreement") && field(item->identity, "engine");
    bool name_workload = workloads->len > 1 && (!by_engine || serves_another(workloads, item));
    GString *name = g_string_new("");
    if (name_workload && strcmp(each, "workload") != 0)
        identity_append(name, "workload", field(item->identity, "workload"));
    if (by_engine && strcmp(each, "engine") != 0)
        identity_append(name, "engine", field(item->identity, "engine"));
    if (*each)
        identity_append(name, each, field(item->identity, each));
    return g_string_free(name, false);
}

/* The verdicts of one answer share one 5% chance of an error. Figures and cases that the question
 * leaves out take none of it. */
static void hold_to_question(const struct selection *selection, const json_t *question,
                             size_t selections)
{
    struct cases *cases = selection->cases;
    json_auto_t *levels = selection_levels(selection, selection_key(cases, field(question, "of")));
    size_t rivals = field(question, "of") ? json_array_size(levels)
                                          : group_contenders(cases->headline, &selection->metric);
    size_t pairs = field_is(question, "ask", "effect") ? rivals - 1 : rivals * (rivals - 1) / 2;
    cases->standard.comparisons = selections * (rivals > 1 ? pairs : 1);
}

/* Two directories on one type of filesystem are two values of the option, so they need labels. */
static void label_twins(json_t *runs, const char *target)
{
    json_auto_t *paths_by_type = json_object();
    size_t index;
    const json_t *run;
    json_array_foreach (runs, index, run)
        field_number_key(json_child_object(paths_by_type, field_text(field(run, target), "type")),
                         field_text(field(run, target), "path"));
    json_array_foreach (runs, index, run) {
        json_t *fs = field(run, target);
        const char *type = field_text(fs, "type");
        if (!fs || field(fs, "label") || json_object_size(json_object_get(paths_by_type, type)) < 2)
            continue;
        json_t *copy = json_copy((json_t *)run), *labelled = json_copy(fs);
        json_object_set_new(labelled, "label", json_sprintf("%s %s", type, field_text(fs, "path")));
        json_object_set_new(copy, target, labelled);
        json_array_set_new(runs, index, copy);
    }
}

GPtrArray *selections_for(const json_t *original, const json_t *question)
{
    json_auto_t *document = json_copy((json_t *)original);
    json_object_set_new(document, "runs", json_copy(field(original, "runs")));
    label_twins(field(document, "runs"), "fs");
    label_twins(field(document, "runs"), "journal_fs");
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    json_auto_t *runs_by_name = json_object();
    for (size_t i = 0; i < workloads->len; i++)
        FOR_EACH_CASE (item, (const struct cases *)workloads->pdata[i]) {
            g_autofree char *name = name_for(workloads, item, question);
            if (meets_all(workloads, item->identity, field(question, "where")))
                json_array_extend(json_child_array(runs_by_name, name), item->runs);
        }

    GPtrArray *selections = g_ptr_array_new_with_free_func(selection_free);
    const char *name;
    json_t *runs;
    json_object_foreach (runs_by_name, name, runs)
        add_selection(selections, document, question, name, runs);
    double round_s = 0; /* another repeat is one of the whole study */
    for (size_t i = 0; i < workloads->len; i++)
        round_s += ((const struct cases *)workloads->pdata[i])->round_s;
    for (size_t i = 0; i < selections->len; i++) {
        struct selection *selection = selections->pdata[i];
        selection->cases->round_s = round_s;
        hold_to_question(selection, question, selections->len);
    }
    return selections;
}

json_t *selection_levels(const struct selection *selection, const char *key)
{
    json_t *levels = json_array();
    json_auto_t *seen = json_object();
    FOR_EACH_CASE (item, selection->cases->headline) {
        json_t *level = json_object_get(item->identity, key);
        if (level && case_has(item, &selection->metric) && field_is_new(seen, level))
            json_array_append(levels, level);
    }
    return levels;
}
