/* The tables of figures that are shown as they are: answers, MPI ranks and published figures. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"

void section_answers(struct page page, const struct cases *cases)
{
    struct table *table = table_new("Answer");
    FOR_EACH_COLUMN (column, cases->display->answer)
        table_column(table, column->heading, TABLE_RIGHT);

    json_auto_t *shown = json_object();
    FOR_EACH_CASE (item, cases) {
        const json_t *verified = field(item->run, "verified");
        json_auto_t *answer = json_array();
        bool whole = field_is(item->run, "status", "ok") && !json_is_false(verified);
        FOR_EACH_COLUMN (column, cases->display->answer)
            whole &= json_array_append(answer, field(item->run, column->field)) == 0;
        if (!whole || !field_is_new(shown, answer))
            continue;
        for (size_t i = 0; i < json_array_size(answer); i++) {
            g_autofree char *text = format_whole(json_array_get(answer, i));
            table_cell(table, "%s", text);
        }
    }
    table_print(table, page.out, page.style);
}

void section_ranks(struct page page, const struct cases *cases)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct metric));
    g_array_append_vals(columns, &METRIC_FIELD("elapsed", "s", "elapsed_s"), 1);
    g_array_append_vals(columns, &METRIC_FIELD("close", "s", "close_s"), 1);
    FOR_EACH_COLUMN (column, cases->display->columns)
        if (column->is_rate)
            g_array_append_vals(columns, &METRIC_COLUMN(column), 1);
    const struct metric *metrics = (void *)columns->data;

    struct table *table = table_new(NULL);
    table_title(table, "MPI ranks%s", typical_run_remark(cases));
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "rank", TABLE_RIGHT);
    table_column(table, "host", TABLE_LEFT);
    table_column(table, "status", TABLE_LEFT);
    for (size_t i = 0; i < columns->len; i++)
        table_column(table, metrics[i].name, TABLE_RIGHT);

    FOR_EACH_CASE (item, cases) {
        size_t index;
        const json_t *rank;
        json_array_foreach (field(item->run, "ranks"), index, rank) {
            table_cell(table, "%s", item->label);
            table_cell(table, "%zu", index);
            table_cell(table, "%s", field_text(rank, "hostname"));
            table_cell(table, "%s", field_text(rank, "status"));
            for (size_t i = 0; i < columns->len; i++)
                table_cell(table, "%s",
                           format_quantity(metric_value(&metrics[i], rank), metrics[i].unit).text);
        }
    }
    table_print(table, page.out, page.style);
}

static void published_table(struct page page, const json_t *published)
{
    struct table *table = table_new(NULL);
    table_title(table, "Published: %s", field_text(published, "title"));
    const json_t *columns = field(published, "columns");
    table_column(table, "case", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        g_autofree char *heading = identity_value("", json_array_get(columns, i));
        table_column(table, heading, TABLE_RIGHT);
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
    if (index > 0 && field(document, "study.source"))
        page_say(page, "The published figures are shapes to compare with, not targets. Source: %s",
                 field_text(document, "study.source"));
}
