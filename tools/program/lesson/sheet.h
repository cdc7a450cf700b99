/* A lesson's results: a row for each value of the thing that it changes. */
#ifndef TOOLS_LESSON_SHEET_H
#define TOOLS_LESSON_SHEET_H

#include "tools/program/lesson/lesson.h"

enum {
    SHEET_ROWS = 8,
    SHEET_COLUMNS = 6,
};

enum sheet_use {
    LISTED,
    DRAWN, /* as well as listed */
};

struct sheet {
    const char *varied; /* heading of the rows' names */
    struct sheet_column {
        const char *heading; /* NULL ends the columns */
        const char *unit;    /* as format_quantity takes it */
        enum sheet_use use;
    } columns[SHEET_COLUMNS];

    size_t row_count;
    struct formatted names[SHEET_ROWS];
    double values[SHEET_ROWS][SHEET_COLUMNS];
};

void sheet_add(struct sheet *sheet, const char *name, const double values[SHEET_COLUMNS]);
#define SHEET_ADD(sheet, name, ...) sheet_add(sheet, name, (double[SHEET_COLUMNS]){__VA_ARGS__})

/* One cell, with its unit. */
struct formatted sheet_text(const struct sheet *sheet, size_t row, size_t column);

/* Prints the table, and draws the columns that ask for it as bars. */
void sheet_show(const struct sheet *sheet, struct classroom *classroom);

#endif
