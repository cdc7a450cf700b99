/* A lesson's results: a row for each value of the thing that it changes, measured in several
 * rounds. */
#ifndef TOOLS_PROGRAM_LESSON_SHEET_H
#define TOOLS_PROGRAM_LESSON_SHEET_H

#include "workloads/support/number.h"

#include <stddef.h>

enum {
    SHEET_ROWS = 10,
    SHEET_COLUMNS = 6,
    SHEET_ROUNDS = 5,
};

enum sheet_use {
    LISTED,
    DRAWN, /* as well as listed */
};

struct sheet_form {
    const char *varied;     /* heading of the rows' names */
    const char *swept_unit; /* if what is varied is a number: its unit. It is then drawn as lines */
    bool is_logarithmic;    /* that number's axis */
    struct sheet_column {
        const char *heading; /* NULL ends the columns */
        const char *unit;    /* as format_quantity takes it */
        enum sheet_use use;
    } columns[SHEET_COLUMNS];
};

struct sheet {
    const struct sheet_form *form;
    size_t row_count;
    struct formatted names[SHEET_ROWS];
    double swept[SHEET_ROWS];
    double values[SHEET_ROWS][SHEET_COLUMNS]; /* of the round in hand; at the end, the medians */

    size_t round_count; /* that are complete */
    double rounds[SHEET_ROUNDS][SHEET_ROWS][SHEET_COLUMNS];
};

void sheet_add(struct sheet *sheet, const char *name, double swept,
               const double values[SHEET_COLUMNS]);
#define SHEET_ADD(sheet, name, ...) sheet_add(sheet, name, 0, (double[SHEET_COLUMNS]){__VA_ARGS__})
#define SHEET_ADD_AT(sheet, name, swept, ...)                                                      \
    sheet_add(sheet, name, swept, (double[SHEET_COLUMNS]){__VA_ARGS__})

void sheet_end_round(struct sheet *sheet);

/* One cell, with its unit. */
struct formatted sheet_text(const struct sheet *sheet, size_t row, size_t column);

/* The least and the most of a cell, over the rounds. */
struct spread {
    double least, most;
};

struct spread sheet_spread(const struct sheet *sheet, size_t row, size_t column);

/* How the rate in one row stands to that in another: "3.2 times as fast as", "3.2 times slower
 * than", "about as fast as" or, if the rounds disagree, "not clearly faster or slower than". */
struct formatted sheet_compare(const struct sheet *sheet, size_t column, size_t row, size_t other);

size_t sheet_column_count(const struct sheet *sheet);

#endif
