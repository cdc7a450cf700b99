/* Shows a lesson's results as a table and as bars. */
#include "tools/program/lesson/sheet.h"

#include "tools/program/present/bars.h"
#include "tools/program/present/format.h"
#include "tools/program/present/table.h"

#include <assert.h>
#include <math.h>
#include <string.h>

void sheet_add(struct sheet *sheet, const char *name, const double values[SHEET_COLUMNS])
{
    assert(sheet->row_count < SHEET_ROWS);
    size_t row = sheet->row_count++;
    snprintf(sheet->names[row].text, sizeof sheet->names[row].text, "%s", name);
    memcpy(sheet->values[row], values, sizeof sheet->values[row]);
}

struct formatted sheet_text(const struct sheet *sheet, size_t row, size_t column)
{
    return format_quantity(sheet->values[row][column], sheet->columns[column].unit);
}

static size_t count_columns(const struct sheet *sheet)
{
    size_t count = 0;
    while (count < SHEET_COLUMNS && sheet->columns[count].heading)
        count++;
    return count;
}

static void print(const struct sheet *sheet)
{
    struct table *table = table_new(NULL);
    table_column(table, sheet->varied, TABLE_LEFT);
    for (size_t column = 0; column < count_columns(sheet); column++)
        table_column(table, sheet->columns[column].heading, TABLE_RIGHT);
    for (size_t row = 0; row < sheet->row_count; row++) {
        table_cell(table, "%s", sheet->names[row].text);
        for (size_t column = 0; column < count_columns(sheet); column++)
            table_cell(table, "%s", sheet_text(sheet, row, column).text);
    }
    table_print(table, stdout, TABLE_TEXT);
}

static void draw_column(const struct sheet *sheet, size_t column, struct bars *bars)
{
    double most = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        most = fmax(most, sheet->values[row][column]);
    bars_section(bars, sheet->columns[column].heading, most > 0 ? most : 1);
    for (size_t row = 0; row < sheet->row_count; row++)
        bars_bar(bars, sheet->names[row].text,
                 (struct estimate){sheet->values[row][column], NAN, NAN},
                 sheet_text(sheet, row, column).text);
}

void sheet_show(const struct sheet *sheet, struct classroom *classroom)
{
    print(sheet);
    if (!classroom->pictures)
        return;
    const struct command *command = &classroom->lesson->command;
    struct bars *bars = bars_new(classroom->pictures, command->name, command->summary);
    char note[80];
    snprintf(note, sizeof note, "by %s; one short run of each", sheet->varied);
    bars_panel(bars, note);
    g_autofree char *caveat = present_caveat_here();
    bars_foot(bars, caveat);
    for (size_t column = 0; column < count_columns(sheet); column++)
        if (sheet->columns[column].use == DRAWN)
            draw_column(sheet, column, bars);
    struct failure why;
    lesson_drew(classroom, bars_draw(bars, &why), command->name, &why);
}
