/* Shows a plan before it runs, and for --dry-run. */
#include "tools/program/run/plan.h"

#include "tools/program/present/table.h"
#include "tools/program/results/results.h"
#include "tools/program/run/forecast.h"

#include <stdlib.h>

/* A size that the user gave is echoed in bytes too, to show how it was understood. */
static char *shown_value(const struct plan *plan, const struct run_case *run_case, const char *name)
{
    const char *text = json_get_text(run_case->identity, name);
    for (enum case_part part = 0; part < CASE_PARTS; part++) {
        const struct setting *setting = setting_find(case_table(run_case, part), name);
        struct failure ignored;
        uint64_t bytes;
        if (setting && setting->kind == SETTING_SIZE && run_options_include(plan->options, name) &&
            parse_size(text, &bytes, &ignored))
            return g_strdup_printf("%s (%s bytes)", text, format_uint128(bytes).text);
    }
    return g_strdup(text);
}

static char *describe_shared(const struct plan *plan)
{
    const struct run_options *options = plan->options;
    GString *text = g_string_new("");
    g_string_printf(text, "Plan: %zu case%s", plan->case_count, plan->case_count > 1 ? "s" : "");
    if (options->repeats == 0)
        g_string_append_printf(text,
                               ", repeated until the verdicts are settled to within %g%%, or "
                               "another round would pass %s",
                               options->tolerance_percent, format_seconds(options->budget_s).text);
    else if (options->repeats > 1)
        g_string_append_printf(text, ", %s times each", format_count(options->repeats).text);
    if (options->warmup)
        g_string_append_printf(text, ", after %s to warm up", format_count(options->warmup).text);

    json_t *told = json_copy(plan->varying);
    const char *name, *separator = ". With ";
    json_t *unused;
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        json_object_foreach (one->identity, name, unused) {
            if (json_object_get(told, name))
                continue;
            g_autofree char *value = shown_value(plan, one, name);
            g_string_append_printf(text, "%s%s=%s", separator, name, value);
            json_set_bool(told, name, true);
            separator = " ";
        }
    }
    json_decref(told);
    return g_string_free(text, false);
}

/* Of all rounds; with --repeat auto, of one. */
static double guessed_s(const struct plan *plan)
{
    const struct run_options *options = plan->options;
    double round_s = 0;
    for (size_t i = 0; i < plan->case_count; i++)
        round_s += plan->cases[i].guessed_s;
    return round_s * (options->repeats ? (double)(options->warmup + options->repeats) : 1);
}

static void print_time(struct page page, const struct plan *plan)
{
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Time: %s %s, at a guess.", forecast_format(guessed_s(plan)).text,
                    plan->options->repeats ? "in all" : "a round");
    if (plan->turn_takers)
        g_string_append_printf(text, " %zu cases stay open together, and take short turns.",
                               plan->turn_takers);
    if (plan->turns_obstacle)
        g_string_append_printf(text, " The cases take no short turns, since %s.",
                               plan->turns_obstacle);
    table_paragraph(page.out, page.style, text->str);
}

void plan_print(FILE *out, const struct plan *plan, enum table_style style)
{
    g_autofree char *shared = describe_shared(plan);
    table_paragraph(out, style, shared);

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
            g_autofree char *value = shown_value(plan, &plan->cases[i], name);
            table_cell(table, "%s", value);
        }
        table_cell(table, "%s", format_size(space->database_bytes + space->journal_bytes).text);
        table_cell(table, "%s", space->journal_bytes ? format_size(space->journal_bytes).text : "");
        table_cell(table, "%s", format_size(space->memory_bytes).text);
    }
    table_print(table, out, style);
    if (guessed_s(plan) > 0) /* or the plan was refused */
        print_time((struct page){out, style}, plan);
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *document = json_pack("{si}", "schema", RESULTS_SCHEMA);
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        json_t *entry = case_to_json(one);
        json_set_count(entry, "disk_bytes", one->space.database_bytes + one->space.journal_bytes);
        json_set_count(entry, "memory_bytes", one->space.memory_bytes);
        json_set_real(entry, "estimated_s", one->guessed_s);
        json_set_bool(entry, "takes_turns", one->takes_turns);
        json_array_append_new(json_child_array(document, "cases"), entry);
    }
    if (plan->options->repeats)
        json_set_real(document, "estimated_s", guessed_s(plan));
    json_t *notes = json_child_array(document, "notes");
    for (size_t i = 0; plan->notes[i]; i++)
        json_array_append_new(notes, json_text(plan->notes[i]));
    return document;
}
