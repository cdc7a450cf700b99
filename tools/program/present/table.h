/* A table of text, printed for a terminal, as Markdown or as HTML. Cells are always plain text. */
#ifndef TOOLS_PRESENT_TABLE_H
#define TOOLS_PRESENT_TABLE_H

#include "tools/program/present/present.h"

enum table_align {
    TABLE_LEFT,
    TABLE_RIGHT,
};

struct table;

/* The title may be NULL. */
struct table *table_new(const char *title);

/* Gives the table a title that has to be formatted. */
void table_title(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* Declare the columns, then give the cells row by row. A column with no text is left out. */
void table_column(struct table *table, const char *heading, enum table_align align);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* Prints and frees the table. One too wide for a terminal is folded, repeating its first column. */
void table_print(struct table *table, FILE *out, enum table_style style);

/* The columns that plain text may take on `out`. */
size_t table_line_width(FILE *out);

/* Prints a paragraph of plain text in the same style. */
void table_paragraph(FILE *out, enum table_style style, const char *text);

/* Where tables and paragraphs go. */
struct page {
    FILE *out;
    enum table_style style;
};

void page_say(struct page page, const char *format, ...) PRINTF_LIKE(2);

#endif
