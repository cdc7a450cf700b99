/* Tables are written as in Markdown, so that they can be pasted in and out. */
#include "tools/program/study/published.h"

#include "workloads/support/json.h"
#include "workloads/support/number.h"
#include "workloads/support/text.h"

#include <string.h>

static bool is_missing(const char *cell)
{
    return *cell == '\0' || strcmp(cell, "-") == 0 || strcmp(cell, "–") == 0;
}

/* 0.5, or a count such as 41,087 or 40M. */
static bool parse_figure(const char *cell, double *figure, struct failure *why)
{
    uint64_t count;
    if (!parse_count(cell, &count, why))
        return parse_real(cell, figure, why);
    *figure = (double)count;
    return true;
}

static bool add_row(json_t *table, char *const *cells, size_t count, struct failure *why)
{
    size_t columns = json_array_size(json_object_get(table, "columns"));
    if (count != 1 + columns)
        return failed(why, "this row has %zu figures, but the table has %zu columns", count - 1,
                      columns);
    json_t *row = json_object();
    json_array_append_new(json_child_array(table, "rows"), row);
    json_set_text(row, "label", cells[0]);
    for (size_t i = 1; i < count; i++) {
        double figure = 0;
        if (!is_missing(cells[i]) && !parse_figure(cells[i], &figure, why))
            return false;
        json_array_append_new(json_child_array(row, "values"),
                              is_missing(cells[i]) ? json_null() : json_real(figure));
    }
    return true;
}

bool published_add_line(json_t *table, const char *line, struct failure *why)
{
    if (strstr(line, "--") && line[strspn(line, "|-: \t")] == '\0')
        return true;
    g_auto(GStrv) cells = text_split(line + 1, '|');
    size_t count = g_strv_length(cells) - g_str_has_suffix(line, "|");
    bool valid = count >= 2 || failed(why, "a table needs a label and a figure in each line");
    if (valid && json_object_get(table, "columns"))
        valid = add_row(table, cells, count, why);
    else
        for (size_t i = 1; i < count; i++)
            json_array_append_new(json_child_array(table, "columns"), json_text(cells[i]));
    return valid;
}

bool published_finish(json_t *table, struct failure *why)
{
    if (!json_object_get(table, "rows"))
        return failed(why, "this table needs a line of headings and a row of figures");
    if (*json_get_text(table, "x") == '\0')
        return true;
    const json_t *columns = json_object_get(table, "columns");
    for (size_t i = 0; i < json_array_size(columns); i++) {
        double x;
        if (!parse_figure(json_string_value(json_array_get(columns, i)), &x, why))
            return failed_while(why, "in a table with an x, the headings are numbers");
        json_array_append_new(json_child_array(table, "x_values"), json_real(x));
    }
    return true;
}
