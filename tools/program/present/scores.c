/* The tables of what was measured: answers, scores, MPI ranks and published figures. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void section_answers(struct page page, const struct cases *cases)
{
    static const char *const keys[] = {"first", "last", "longest", "longest_start", "highest"};
    static const char *const headings[] = {"first", "last", "most steps", "from", "highest number"};
    struct table *table = table_new("Answer");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        table_column(table, headings[i], TABLE_RIGHT);

    json_t *shown = json_array();
    FOR_EACH_CASE (item, cases) {
        if (!field(item->run, "longest") || strcmp(field_text(item->run, "status"), "ok") != 0)
            continue;
        json_t *answer = json_array();
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            json_array_append(answer, field(item->run, keys[i]));
        size_t known = json_array_size(shown);
        bool is_new = field_intern(shown, answer) == known;
        for (size_t i = 0; is_new && i < COUNT_OF(keys); i++) {
            char *text = format_whole(field(item->run, keys[i]));
            table_cell(table, "%s", text);
            free(text);
        }
        json_decref(answer);
    }
    json_decref(shown);
    table_print(table, page.out, page.style);
}

/* The cell under "speed". It stays empty where a case has nothing to be compared with. */
static void relative_cell(struct table *table, const struct cases *cases,
                          const struct result_case *item, const struct metric *score)
{
    size_t rivals = 0;
    FOR_EACH_CASE (other, cases)
        rivals += score && other->group == item->group && case_has(other, score);
    if (rivals < 2) {
        table_cell(table, "%s", "");
        return;
    }
    const struct result_case *baseline = cases_baseline(cases, item, score);
    struct estimate speedup =
        item == baseline ? (struct estimate){1, NAN, NAN} : case_speedup(item, baseline, score);
    table_cell(table, "%s", format_estimate(speedup, "x").text);
}

/* Why a case has no score. */
static const char *unscored_reason(const struct result_case *item)
{
    if (json_array_size(item->scored) > 0)
        return "";
    if (strcmp(field_text(item->run, "status"), "ok") != 0)
        return field_text(item->run, "status");
    return field_is_true(item->run, "resumed") ? "resumed" : "not verified";
}

static void collatz_scores(struct page page, const struct cases *cases)
{
    const struct metric columns[] = {
        METRIC_FIELD("elapsed", "s", "elapsed_s"),
        METRIC_FIELD("close", "s", "close_s"),
        METRIC_FIELD("reads/s", "", "reads_per_s"),
        METRIC_FIELD("updates/s", "", "updates_per_s"),
        METRIC_FIELD("database", "B", "database_bytes"),
        METRIC_FIELD("journal", "B", "journal_bytes"),
    };
    struct table *table =
        table_new(cases_are_repeated(cases) ? "Results: medians, with 95% intervals"
                                            : "Results: one run each");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(table, columns[i].name, TABLE_RIGHT);
    table_column(table, "speed", TABLE_RIGHT);

    FOR_EACH_CASE (item, cases) {
        table_cell(table, "%s", item->label);
        if (json_array_size(item->scored) > 0 && field_is_true(item->run, "time_limited"))
            table_cell(table, "stopped at %s", format_brief(field_number(item->run, "last")).text);
        else
            table_cell(table, "%s", unscored_reason(item));
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            struct estimate median = case_median(item, &columns[i]);
            if (i > 0) /* the rates' intervals only mirror the time's */
                median.low = NAN;
            table_cell(table, "%s", format_estimate(median, columns[i].unit).text);
        }
        relative_cell(table, cases, item, &metric_starts_per_s);
    }
    table_print(table, page.out, page.style);
}

/* The metrics of one phase, in the order in which the workload gave them. */
struct phase {
    const char *name;
    const struct metric **metrics;
    size_t count;
    const struct metric *score;
};

static size_t collect_phases(const struct cases *cases, struct phase *phases)
{
    size_t count = 0;
    FOR_EACH_METRIC (metric, cases) {
        struct phase *phase = phases;
        while (phase != END_OF(phases, count) && strcmp(phase->name, metric->phase) != 0)
            phase++;
        if (phase == phases + count) {
            count++;
            phase->name = metric->phase;
            phase->metrics = memory_allocate(cases->metric_count, sizeof(const struct metric *));
        }
        phase->metrics[phase->count++] = metric;
        if (metric->ranks && !phase->score)
            phase->score = metric;
    }
    return count;
}

static const struct metric *phase_metric(const struct phase *phase, const char *name)
{
    for (size_t i = 0; i < phase->count; i++)
        if (strcmp(phase->metrics[i]->name, name) == 0)
            return phase->metrics[i];
    return NULL;
}

/* Phases that are scored alike share a table. */
static bool alike(const struct phase *a, const struct phase *b)
{
    return a == b || (a->score && b->score && strcmp(a->score->name, b->score->name) == 0);
}

static void phase_rows(struct table *table, const struct cases *cases, const struct phase *phase,
                       const struct text_list *columns, bool name_phase)
{
    FOR_EACH_CASE (item, cases) {
        bool measured = false;
        for (size_t i = 0; i < phase->count; i++)
            measured = measured || case_has(item, phase->metrics[i]);
        if (!measured && json_array_size(item->scored) > 0)
            continue;

        if (!name_phase)
            table_cell(table, "%s", item->label);
        else if (cases->count == 1)
            table_cell(table, "%s", phase->name);
        else
            table_cell(table, "%s: %s", phase->name, item->label);
        table_cell(table, "%s", unscored_reason(item));
        for (size_t i = 0; i < columns->count; i++) {
            const struct metric *metric = phase_metric(phase, columns->items[i]);
            struct estimate median = {NAN, NAN, NAN};
            if (metric)
                median = case_median(item, metric);
            if (metric && !metric->ranks)
                median.low = NAN;
            table_cell(table, "%s", format_estimate(median, metric ? metric->unit : "").text);
        }
        relative_cell(table, cases, item, phase->score);
    }
}

static void phase_table(struct page page, const struct cases *cases, const struct phase *phases,
                        size_t count)
{
    bool named = count == 1 && *phases->name;
    char *title = text_format("%s%s%s%s", field_text(cases->items->run, "workload"),
                              named ? ", " : "", named ? phases->name : "",
                              cases_are_repeated(cases) ? ": medians, with 95% intervals" : "");
    struct table *table = table_new(title);
    free(title);
    table_column(table, count > 1 ? "phase" : "case", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);

    struct text_list columns = {0};
    for (const struct phase *phase = phases; phase != END_OF(phases, count); phase++)
        for (size_t i = 0; i < phase->count; i++) {
            const struct metric *metric = phase->metrics[i];
            if (text_list_contains(&columns, metric->name))
                continue;
            text_list_add(&columns, metric->name);
            char *heading = format_heading(metric->name, metric->unit);
            table_column(table, heading, TABLE_RIGHT);
            free(heading);
        }
    const struct metric *score = phases->score;
    char *relative = score && !metric_is_speed(score)
                         ? text_format("%s: times as good", score->name)
                         : text_copy("speed");
    table_column(table, relative, TABLE_RIGHT);
    free(relative);

    for (size_t i = 0; i < count; i++)
        phase_rows(table, cases, &phases[i], &columns, count > 1);
    table_print(table, page.out, page.style);
    text_list_free(&columns);
}

void section_scores(struct page page, const struct cases *cases)
{
    if (cases->count > 0 && run_is_collatz(cases->items->run)) {
        collatz_scores(page, cases);
        return;
    }
    struct phase *phases = memory_allocate(cases->metric_count + 1, sizeof *phases);
    size_t count = collect_phases(cases, phases);
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && alike(&phases[from], &phases[to]))
            to++;
        phase_table(page, cases, &phases[from], to - from);
    }
    for (size_t i = 0; i < count; i++)
        free((void *)phases[i].metrics);
    free(phases);
}

void section_ranks(struct page page, const struct cases *cases)
{
    const struct metric columns[] = {
        METRIC_FIELD("elapsed", "s", "elapsed_s"),
        METRIC_FIELD("close", "s", "close_s"),
        METRIC_FIELD("reads/s", "", "reads_per_s"),
        METRIC_FIELD("updates/s", "", "updates_per_s"),
    };
    struct table *table = table_new("MPI ranks");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "rank", TABLE_RIGHT);
    table_column(table, "host", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(table, columns[i].name, TABLE_RIGHT);

    FOR_EACH_CASE (item, cases) {
        size_t index;
        const json_t *rank;
        json_array_foreach (field(item->run, "ranks"), index, rank) {
            table_cell(table, "%s", item->label);
            table_cell(table, "%zu", index);
            table_cell(table, "%s", field_text(rank, "hostname"));
            table_cell(table, "%s", field_text(rank, "status"));
            for (size_t i = 0; i < COUNT_OF(columns); i++)
                table_cell(table, "%s",
                           format_quantity(metric_value(&columns[i], rank), columns[i].unit).text);
        }
    }
    table_print(table, page.out, page.style);
}

static void published_table(struct page page, const json_t *published)
{
    char *title = text_format("Published: %s", field_text(published, "title"));
    struct table *table = table_new(title);
    free(title);
    const json_t *columns = field(published, "columns");
    table_column(table, "case", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        char *heading = identity_value("", json_array_get(columns, i));
        table_column(table, heading, TABLE_RIGHT);
        free(heading);
    }

    size_t index;
    const json_t *row;
    json_array_foreach (field(published, "rows"), index, row) {
        table_cell(table, "%s", field_text(row, "label"));
        for (size_t i = 0; i < json_array_size(columns); i++)
            table_cell(table, "%s", format_published(json_array_get(field(row, "values"), i)).text);
    }
    table_print(table, page.out, page.style);
}

void section_published(struct page page, const json_t *document)
{
    size_t index;
    const json_t *published;
    json_array_foreach (field(document, "study.published"), index, published)
        published_table(page, published);
    if (index > 0 && field(document, "study.source")) {
        char *text = text_format("The published figures are shapes to compare with, not targets. "
                                 "Source: %s",
                                 field_text(document, "study.source"));
        table_paragraph(page.out, page.style, text);
        free(text);
    }
}
