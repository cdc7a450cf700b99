/* Prints a study for the terminal. */
#include "tools/program/present/study_page.h"

#include "tools/program/cli/terminal.h"
#include "tools/program/present/answer.h"
#include "tools/program/present/digest.h"
#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/present/selection.h"
#include "tools/program/results/field.h"

#include <string.h>

#define ROWS_MAX 24
#define LINES_OF_NOTES 14
#define PROSE_WIDTH 100

/* The figures that the questions ask about, each once. */
static GArray *asked_metrics(const struct cases *cases)
{
    GArray *metrics = g_array_new(false, false, sizeof(struct metric));
    size_t index;
    const json_t *question;
    json_array_foreach (field(cases->document, "study.questions"), index, question) {
        struct metric metric = selection_metric(cases, question);
        bool known = false;
        for (size_t i = 0; i < metrics->len; i++)
            known |= metric_equal(&metric, &g_array_index(metrics, struct metric, i));
        if (!known)
            g_array_append_val(metrics, metric);
    }
    return metrics;
}

static void print_figures(struct page page, const struct cases *cases)
{
    struct group rows =
        cases->count <= ROWS_MAX ? (struct group){cases->items, cases->count} : *cases->headline;
    if (rows.count > ROWS_MAX) {
        page_say(page, "The figures of all %zu cases of %s are in the report.", cases->count,
                 cases->workload);
        return;
    }
    g_autoptr(GArray) asked = asked_metrics(cases);
    const struct metric *metrics = (void *)asked->data;
    struct table *table = table_new(NULL);
    table_title(table, "%s: %s", cases->workload,
                cases->repeated ? "medians, with 95% intervals" : "one run each");
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);
    for (size_t i = 0; i < asked->len; i++) {
        g_autofree char *name = format_metric(&metrics[i]);
        g_autofree char *heading = format_heading(name, metrics[i].unit);
        table_column(table, heading, TABLE_RIGHT);
    }
    table_column(table, "safety", TABLE_LEFT);
    FOR_EACH_CASE (item, &rows) {
        table_cell(table, "%s", item->label);
        table_cell(table, "%s", unscored_reason(item));
        for (size_t i = 0; i < asked->len; i++)
            table_cell(table, "%s",
                       format_estimate(case_median(item, &metrics[i]), metrics[i].unit).text);
        table_cell(table, "%s",
                   item->safety.verdict == SAFETY_UNTESTED ? ""
                                                           : safety_name(item->safety.verdict));
    }
    table_print(table, page.out, page.style);
}

static void print_notes(struct page page, const json_t *document, const GPtrArray *workloads)
{
    json_auto_t *blocks = digest_of_caveats(document, workloads);
    digest_fit(blocks, NULL, LINES_OF_NOTES);
    double left_out = 0;
    size_t index, place;
    const json_t *block, *sentence;
    json_array_foreach (blocks, index, block) {
        json_array_foreach (field(block, "sentences"), place, sentence)
            page_say(page, "%s", json_string_value(sentence));
        left_out += field_number(block, "left_out");
    }
    if (left_out > 0)
        page_say(page, "The report has %.0f more note%s.", left_out, left_out == 1 ? "" : "s");
}

/* On a terminal, the sentences hang from their lead-in. */
static void print_line(struct page page, const char *lead_in, unsigned indent, const char *sentence)
{
    unsigned width = (unsigned)MIN(table_line_width(page.out), PROSE_WIDTH);
    g_autofree char *plain = format_plain(sentence);
    if (page.style != TABLE_TEXT) {
        page_say(page, "%s%s%s", lead_in + strspn(lead_in, " "), *lead_in ? " " : "", plain);
        return;
    }
    fprintf(page.out, "%-*s", (int)indent, lead_in);
    terminal_wrap(page.out, plain, indent, indent, width);
}

void study_page_answers(struct page page, const json_t *document)
{
    const unsigned indent = strlen("  Published: ");
    json_auto_t *answers = answers_of(document);
    size_t index, place;
    const json_t *answer, *sentence;
    json_array_foreach (answers, index, answer) {
        print_line(page, "", 0, field_text(answer, "question"));
        json_array_foreach (field(answer, "here"), place, sentence)
            print_line(page, place ? "" : "  Here:", indent, json_string_value(sentence));
        if (field(answer, "published"))
            print_line(page, "  Published:", indent, field_text(answer, "published"));
        fputs(page.style == TABLE_TEXT ? "\n" : "", page.out);
    }
}

void study_page_lead_in(struct page page, const json_t *document, const GPtrArray *workloads)
{
    for (size_t i = 0; i < workloads->len; i++)
        print_figures(page, workloads->pdata[i]);
    print_notes(page, document, workloads);
}
