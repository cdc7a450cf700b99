/* Shows a plan before it runs, and for --dry-run. */
#include "tools/program/run/plan.h"

#include "tools/program/present/table.h"
#include "tools/program/results/results.h"
#include "workloads/support/memory.h"

#include <stdlib.h>

/* A size that the user gave is echoed in bytes too, to show how it was understood. */
static char *shown_value(const struct plan *plan, const struct run_case *run_case, const char *name)
{
    char *text = text_copy(json_get_text(run_case->identity, name));
    for (enum case_part part = 0; *text && part < CASE_PARTS; part++) {
        const struct setting *setting = setting_find(case_table(run_case, part), name);
        if (!setting || setting->kind != SETTING_SIZE)
            continue;
        struct failure ignored;
        struct text_list given = {0};
        const uint64_t *bytes = setting_field(setting, case_values(run_case, part));
        if (run_options_values(plan->options, setting, &given, &ignored) && given.count)
            text_append(&text, " (%s bytes)", format_uint128(*bytes).text);
        text_list_free(&given);
    }
    return text;
}

static char *describe_shared(const struct plan *plan)
{
    const struct run_options *options = plan->options;
    char *text = text_format("Plan: %zu case%s", plan->case_count, plan->case_count > 1 ? "s" : "");
    if (options->repeats == 0)
        text_append(&text, ", repeated until the intervals are within %g%% or %s have passed",
                    options->tolerance_percent, format_seconds(options->budget_s).text);
    else if (options->repeats > 1)
        text_append(&text, ", %s times each", format_count(options->repeats).text);
    if (options->warmup)
        text_append(&text, ", after %s to warm up", format_count(options->warmup).text);

    json_t *told = json_copy(plan->varying);
    const char *name, *separator = ". With ";
    json_t *unused;
    for (const struct run_case *one = plan->cases; one != END_OF(plan->cases, plan->case_count);
         one++) {
        json_object_foreach (one->identity, name, unused) {
            if (json_object_get(told, name))
                continue;
            char *value = shown_value(plan, one, name);
            text_append(&text, "%s%s=%s", separator, name, value);
            free(value);
            json_set_bool(told, name, true);
            separator = " ";
        }
    }
    json_decref(told);
    return text;
}

void plan_print(FILE *out, const struct plan *plan, enum table_style style)
{
    char *shared = describe_shared(plan);
    table_paragraph(out, style, shared);
    free(shared);

    const char *name;
    json_t *unused;
    struct table *table = table_new(NULL);
    table_column(table, "case", TABLE_RIGHT);
    json_object_foreach (plan->varying, name, unused)
        table_column(table, name, TABLE_LEFT);
    table_column(table, "disk", TABLE_RIGHT);
    table_column(table, "of it journal", TABLE_RIGHT);
    table_column(table, "memory", TABLE_RIGHT);
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct store_needs *space = &plan->cases[i].space;
        table_cell(table, "%zu", i + 1);
        json_object_foreach (plan->varying, name, unused) {
            char *value = shown_value(plan, &plan->cases[i], name);
            table_cell(table, "%s", value);
            free(value);
        }
        table_cell(table, "%s", format_size(space->database_bytes + space->journal_bytes).text);
        table_cell(table, "%s", space->journal_bytes ? format_size(space->journal_bytes).text : "");
        table_cell(table, "%s", format_size(space->memory_bytes).text);
    }
    table_print(table, out, style);
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *document = json_pack("{si}", "schema", RESULTS_SCHEMA);
    for (const struct run_case *one = plan->cases; one != END_OF(plan->cases, plan->case_count);
         one++) {
        json_t *entry = case_to_json(one);
        json_set_count(entry, "disk_bytes", one->space.database_bytes + one->space.journal_bytes);
        json_set_count(entry, "memory_bytes", one->space.memory_bytes);
        json_array_append_new(json_child_array(document, "cases"), entry);
    }
    json_t *notes = json_child_array(document, "notes");
    for (size_t i = 0; i < plan->notes.count; i++)
        json_array_append_new(notes, json_text(plan->notes.items[i]));
    return document;
}
