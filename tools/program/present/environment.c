/* The tables that record where and how the runs were made: machine, targets, settings, counters. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"

enum fact_kind {
    PROPERTY, /* "yes" */
    SETTING,  /* "on", as on the command line */
    COUNTER,  /* "1,442,451" */
};

static char *fact_text(enum fact_kind kind, const char *key, const json_t *fact)
{
    if (kind == COUNTER)
        return format_whole(fact);
    if (kind == PROPERTY && json_is_boolean(fact))
        return g_strdup(json_is_true(fact) ? "yes" : "no");
    return identity_value(key, fact);
}

static bool is_zero_everywhere(json_t *subjects, const char *key)
{
    const char *name;
    const json_t *facts;
    json_object_foreach (subjects, name, facts)
        if (json_number_value(json_object_get(facts, key)) != 0)
            return false;
    return true;
}

/* A row for each fact and a column for each subject. `subjects` holds flat objects by name. */
static void facts_table(struct page page, const char *title, const char *remark,
                        enum fact_kind kind, json_t *subjects)
{
    struct table *table = table_new(NULL);
    table_title(table, "%s%s", title, remark);
    table_column(table, "fact", TABLE_LEFT);
    json_auto_t *keys = json_object();
    const char *name;
    json_t *facts;
    json_object_foreach (subjects, name, facts) {
        table_column(table, name, kind == COUNTER ? TABLE_RIGHT : TABLE_LEFT);
        json_object_update_missing(keys, facts);
    }

    const char *key;
    const json_t *unused;
    json_object_foreach (keys, key, unused) {
        if (kind == COUNTER && is_zero_everywhere(subjects, key))
            continue;
        table_cell(table, "%s", key);
        json_object_foreach (subjects, name, facts) {
            g_autofree char *value = fact_text(kind, key, json_object_get(facts, key));
            table_cell(table, "%s", value);
        }
    }
    table_print(table, page.out, page.style);
}

static void add_subject(json_t *subjects, const char *name, const json_t *facts)
{
    if (facts && !json_object_get(subjects, name))
        field_flatten(json_child_object(subjects, name), "", facts);
}

static void add_origin(json_t *origins, const json_t *document, const json_t *run)
{
    static const char *const keys[] = {"command", "started",    "version",
                                       "commit",  "build_type", "compiler"};
    const char *name = field(run, "source") ? field_text(run, "source") : "value";
    json_t *facts = json_child_object(origins, name);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(facts, keys[i], field_inherited(document, run, keys[i]));
    field_flatten(facts, "", field_inherited(document, run, "machine"));
}

static void add_target(json_t *targets, const json_t *run, const json_t *target)
{
    const char *host = field_text(run, "machine.hostname");
    g_autofree char *name =
        g_strdup_printf("%s%s%s", host, *host ? " " : "",
                        field_text(target, field(target, "label") ? "label" : "path"));
    add_subject(targets, name, target);
}

void section_environment(struct page page, const struct cases *cases)
{
    json_auto_t *origins = json_object();
    json_auto_t *targets = json_object();
    json_auto_t *settings = json_object();
    json_auto_t *counters = json_object();
    FOR_EACH_CASE (item, cases) {
        size_t index;
        const json_t *run;
        json_array_foreach (item->runs, index, run)
            add_origin(origins, cases->document, run);
        add_target(targets, item->run, field(item->run, "fs"));
        add_target(targets, item->run, field(item->run, "journal_fs"));
        add_subject(settings, item->series_label, field(item->run, "settings"));
        json_object_set(json_object_get(settings, item->series_label), "engine_version",
                        field(item->run, "engine_version"));
    }
    FOR_EACH_CASE (item, cases->headline)
        if (case_is_scored(item))
            add_subject(counters, item->label, field(item->run, "counters"));
    facts_table(page, "Program and machine", "", PROPERTY, origins);
    facts_table(page, "Filesystems and devices", "", PROPERTY, targets);
    facts_table(page, "Settings", typical_run_remark(cases), SETTING, settings);
    facts_table(page, "Counters that are not zero", typical_run_remark(cases), COUNTER, counters);
}
