#include "tools/program/lesson/display.h"

#include "tools/program/present/bars.h"
#include "tools/program/present/lines.h"
#include "tools/program/present/table.h"

#include <math.h>

void lesson_drew(struct classroom *classroom, bool drawn, const char *name,
                 const struct failure *why)
{
    g_autofree char *path = g_strdup_printf("%s/%s.png", classroom->pictures, name);
    if (!drawn)
        command_warning("%s", why->text);
    else if (blackboard_document())
        json_array_append_new(json_child_array(blackboard_document(), "pictures"), json_text(path));
    else
        printf("Picture: %s\n\n", path);
}

static void print(const struct sheet *sheet)
{
    struct table *table = table_new(NULL);
    if (sheet->round_count > 1)
        table_title(table, "Medians of %zu rounds", sheet->round_count);
    table_column(table, sheet->form->varied, TABLE_LEFT);
    for (size_t column = 0; column < sheet_column_count(sheet); column++)
        table_column(table, sheet->form->columns[column].heading, TABLE_RIGHT);
    for (size_t row = 0; row < sheet->row_count; row++) {
        table_cell(table, "%s", sheet->names[row].text);
        for (size_t column = 0; column < sheet_column_count(sheet); column++)
            table_cell(table, "%s", sheet_text(sheet, row, column).text);
    }
    table_print(table, stdout, TABLE_TEXT);
}

static void collect(const struct sheet *sheet, json_t *document)
{
    json_set_text(document, "varied", sheet->form->varied);
    json_set_count(document, "rounds", sheet->round_count);
    for (size_t row = 0; row < sheet->row_count; row++) {
        json_t *cells =
            json_child_object(json_child_object(document, "rows"), sheet->names[row].text);
        for (size_t column = 0; column < sheet_column_count(sheet); column++) {
            json_t *cell = json_child_object(cells, sheet->form->columns[column].heading);
            json_set_real(cell, "value", sheet->values[row][column]);
            json_set_real(cell, "least", sheet_spread(sheet, row, column).least);
            json_set_real(cell, "most", sheet_spread(sheet, row, column).most);
            json_set_text(cell, "unit", sheet->form->columns[column].unit);
        }
    }
}

static struct estimate estimate_of(const struct sheet *sheet, size_t row, size_t column)
{
    struct spread spread = sheet_spread(sheet, row, column);
    bool varies = spread.least < spread.most;
    return (struct estimate){sheet->values[row][column], varies ? spread.least : NAN,
                             varies ? spread.most : NAN};
}

static const char *method_of(const struct sheet *sheet)
{
    return sheet->round_count > 1 ? "the median of five rounds, with the least and the most"
                                  : "on the simulated disk";
}

static void draw_bars(const struct sheet *sheet, struct classroom *classroom, const char *caveat)
{
    const struct command *command = &classroom->lesson->command;
    struct bars *bars = bars_new(classroom->pictures, command->name, command->summary);
    g_autofree char *note = g_strdup_printf("by %s; %s", sheet->form->varied, method_of(sheet));
    bars_panel(bars, note);
    bars_foot(bars, caveat);
    for (size_t column = 0; column < sheet_column_count(sheet); column++) {
        if (sheet->form->columns[column].use != DRAWN)
            continue;
        double most = 0;
        for (size_t row = 0; row < sheet->row_count; row++)
            most = fmax(most, bars_reach(estimate_of(sheet, row, column)));
        bars_section(bars, sheet->form->columns[column].heading, most > 0 ? most : 1);
        for (size_t row = 0; row < sheet->row_count; row++)
            bars_bar(bars, sheet->names[row].text, estimate_of(sheet, row, column),
                     sheet_text(sheet, row, column).text);
    }
    struct failure why;
    lesson_drew(classroom, bars_draw(bars, &why), command->name, &why);
}

/* Each column has an axis of its own, and so a picture: NAME, NAME-2 and so on. */
static void draw_lines(const struct sheet *sheet, struct classroom *classroom, const char *caveat)
{
    const struct command *command = &classroom->lesson->command;
    const struct sheet_form *form = sheet->form;
    for (size_t column = 0, drawn = 0; column < sheet_column_count(sheet); column++) {
        if (form->columns[column].use != DRAWN)
            continue;
        struct lines *lines = lines_new(
            command->summary, (struct axis){form->varied, form->swept_unit, form->is_logarithmic},
            (struct axis){form->columns[column].heading, form->columns[column].unit, false});
        lines_panel(lines, method_of(sheet));
        lines_line(lines, form->columns[column].heading);
        for (size_t row = 0; row < sheet->row_count; row++)
            lines_point(lines, sheet->swept[row], estimate_of(sheet, row, column));
        lines_tics_at_points(lines);
        g_autofree char *name = ++drawn == 1 ? g_strdup(command->name)
                                             : g_strdup_printf("%s-%zu", command->name, drawn);
        struct failure why;
        lesson_drew(classroom, lines_draw(lines, classroom->pictures, name, caveat, &why), name,
                    &why);
    }
}

void sheet_show(const struct sheet *sheet, struct classroom *classroom)
{
    if (blackboard_document())
        collect(sheet, blackboard_document());
    else
        print(sheet);
    g_autofree char *caveat = present_caveat_here();
    if (classroom->pictures)
        (sheet->form->swept_unit ? draw_lines : draw_bars)(sheet, classroom, caveat);
}
