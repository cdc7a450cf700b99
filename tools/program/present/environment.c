/* The tables that record where and how the runs were made: machine, targets, settings, counters. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"

#include <stdlib.h>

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
        return text_copy(json_is_true(fact) ? "yes" : "no");
    return identity_value(key, fact);
}

/* A row for each fact and a column for each subject. Takes `subjects`: flat objects by name. */
static void facts_table(struct page page, const char *title, enum fact_kind kind, json_t *subjects)
{
    struct table *table = table_new(title);
    table_column(table, "fact", TABLE_LEFT);
    json_t *keys = json_object();
    const char *name;
    json_t *facts;
    json_object_foreach (subjects, name, facts) {
        table_column(table, name, kind == COUNTER ? TABLE_RIGHT : TABLE_LEFT);
        json_object_update_missing(keys, facts);
    }

    const char *key;
    const json_t *unused;
    json_object_foreach (keys, key, unused) {
        table_cell(table, "%s", key);
        json_object_foreach (subjects, name, facts) {
            char *value = fact_text(kind, key, json_object_get(facts, key));
            table_cell(table, "%s", value);
            free(value);
        }
    }
    table_print(table, page.out, page.style);
    json_decref(keys);
    json_decref(subjects);
}

static void add_subject(json_t *subjects, const char *name, const json_t *facts)
{
    if (facts && !json_object_get(subjects, name))
        field_flatten(json_child_object(subjects, name), "", facts);
}

static void add_origin(json_t *origins, const json_t *document, const json_t *run)
{
    static const char *const keys[] = {"command", "started", "version", "build_type", "compiler"};
    const char *name = field(run, "source") ? field_text(run, "source") : "value";
    json_t *facts = json_child_object(origins, name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(facts, keys[i], field_inherited(document, run, keys[i]));
    field_flatten(facts, "", field_inherited(document, run, "machine"));
}

static void add_target(json_t *targets, const json_t *run, const json_t *target)
{
    const char *host = field_text(run, "machine.hostname");
    char *name = text_format("%s%s%s", host, *host ? " " : "",
                             field_text(target, field(target, "label") ? "label" : "path"));
    add_subject(targets, name, target);
    free(name);
}

void section_environment(struct page page, const struct cases *cases)
{
    json_t *origins = json_object();
    json_t *targets = json_object();
    json_t *settings = json_object();
    json_t *counters = json_object();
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
        if (case_is_headline(cases, item))
            add_subject(counters, item->label, field(item->run, "counters"));
    }
    facts_table(page, "Program and machine", PROPERTY, origins);
    facts_table(page, "Filesystems and devices", PROPERTY, targets);
    char *settings_title = text_format("Settings%s", typical_run_remark(cases));
    char *counters_title = text_format("Counters%s", typical_run_remark(cases));
    facts_table(page, settings_title, SETTING, settings);
    facts_table(page, counters_title, COUNTER, counters);
    free(counters_title);
    free(settings_title);
}
