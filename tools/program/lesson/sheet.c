#include "tools/program/lesson/sheet.h"

#include "tools/program/present/format.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void sheet_add(struct sheet *sheet, const char *name, double swept,
               const double values[SHEET_COLUMNS])
{
    assert(sheet->row_count < SHEET_ROWS);
    size_t row = sheet->row_count++;
    snprintf(sheet->names[row].text, sizeof sheet->names[row].text, "%s", name);
    sheet->swept[row] = swept;
    memcpy(sheet->values[row], values, sizeof sheet->values[row]);
}

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A round that had nothing to measure is left out. */
static double median_of(const struct sheet *sheet, size_t row, size_t column)
{
    double values[SHEET_ROUNDS];
    size_t count = 0;
    for (size_t round = 0; round < sheet->round_count; round++)
        if (!isnan(sheet->rounds[round][row][column]))
            values[count++] = sheet->rounds[round][row][column];
    qsort(values, count, sizeof *values, compare_values);
    return count > 0 ? values[count / 2] : NAN;
}

void sheet_end_round(struct sheet *sheet)
{
    memcpy(sheet->rounds[sheet->round_count++], sheet->values, sizeof sheet->values);
    for (size_t row = 0; row < sheet->row_count; row++)
        for (size_t column = 0; column < SHEET_COLUMNS; column++)
            sheet->values[row][column] = median_of(sheet, row, column);
}

struct formatted sheet_text(const struct sheet *sheet, size_t row, size_t column)
{
    return format_quantity(sheet->values[row][column], sheet->form->columns[column].unit);
}

struct spread sheet_spread(const struct sheet *sheet, size_t row, size_t column)
{
    struct spread spread = {NAN, NAN};
    for (size_t round = 0; round < sheet->round_count; round++) {
        spread.least = fmin(spread.least, sheet->rounds[round][row][column]);
        spread.most = fmax(spread.most, sheet->rounds[round][row][column]);
    }
    return spread;
}

/* If two rows are really alike, five rounds of one all beat five of the other once in 126 times. */
struct formatted sheet_compare(const struct sheet *sheet, size_t column, size_t row, size_t other)
{
    const double margin = 1.2;
    bool are_alike = true;
    for (size_t round = 0; round < sheet->round_count; round++)
        are_alike &=
            fabs(log(sheet->rounds[round][row][column] / sheet->rounds[round][other][column])) <
            log(margin);
    if (are_alike)
        return (struct formatted){"about as fast as"};

    struct spread ours = sheet_spread(sheet, row, column),
                  theirs = sheet_spread(sheet, other, column);
    if (!(ours.least > theirs.most || theirs.least > ours.most))
        return (struct formatted){"not clearly faster or slower than"};
    double ratio = sheet->values[row][column] / sheet->values[other][column];
    double factor = fmax(ratio, 1 / ratio);
    struct formatted words;
    snprintf(words.text, sizeof words.text, "%.*f times %s",
             factor<10, factor, ratio> 1 ? "as fast as" : "slower than");
    return words;
}

size_t sheet_column_count(const struct sheet *sheet)
{
    size_t count = 0;
    while (count < SHEET_COLUMNS && sheet->form->columns[count].heading)
        count++;
    return count;
}
