/* Lays out a table for a terminal, as Markdown or as HTML. */
#include "tools/program/present/table.h"

#include "tools/program/cli/terminal.h"
#include "tools/program/present/format.h"

#include <stdarg.h>
#include <string.h>

#define GAP 2           /* between the columns of a text table */
#define PIPED_WIDTH 120 /* when the output is no terminal */
#define PROSE_WIDTH 100 /* longer lines are hard to read */

struct column {
    enum table_align align;
    size_t width; /* 0 if it has no text, and so is left out */
};

struct table {
    char *title;
    struct column *columns;
    size_t column_count;
    GPtrArray *cells; /* row by row; the headings are row 0 */
};

struct table *table_new(const char *title)
{
    struct table *table = g_new0(struct table, 1);
    table->title = title ? format_plain(title) : NULL;
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void table_title(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(table->title);
    table->title = format_plain(title);
}

void table_column(struct table *table, const char *heading, enum table_align align)
{
    table->columns = g_renew(struct column, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = (struct column){align, 0};
    g_ptr_array_add(table->cells, format_plain(heading));
}

void table_cell(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(table->cells, format_plain(text));
}

static size_t row_count(const struct table *table)
{
    return table->column_count ? table->cells->len / table->column_count : 0;
}

static const char *cell(const struct table *table, size_t row, size_t column)
{
    return table->cells->pdata[row * table->column_count + column];
}

/* Returns how many columns have text. */
static size_t measure_columns(struct table *table)
{
    size_t shown = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        size_t widest = 0;
        for (size_t row = row_count(table); row-- > 0;) {
            size_t width = format_width(cell(table, row, column));
            if (width > widest && (row > 0 || widest > 0))
                widest = width;
        }
        table->columns[column].width = widest;
        shown += widest > 0;
    }
    return shown;
}

size_t table_line_width(FILE *out)
{
    return terminal_width(out) ? terminal_width(out) : PIPED_WIDTH;
}

/* Spaces are owed, not printed, so that no line ends in them. */
static void print_aligned(const struct table *table, FILE *out, size_t row, size_t column,
                          size_t *owed)
{
    const struct column *layout = &table->columns[column];
    const char *text = cell(table, row, column);
    size_t padding = layout->width - format_width(text);
    size_t before = layout->align == TABLE_RIGHT ? padding : 0;
    *owed += before;
    if (*text) {
        fprintf(out, "%*s%s", (int)*owed, "", text);
        *owed = 0;
    }
    *owed += padding - before + GAP;
}

/* Prints the first column, then those from `from` up to `to`. */
static void print_fold(const struct table *table, FILE *out, size_t from, size_t to, size_t width)
{
    for (size_t row = 0; row < row_count(table); row++) {
        size_t owed = 0;
        for (size_t column = 0; column < to; column++)
            if (table->columns[column].width && (column == 0 || column >= from))
                print_aligned(table, out, row, column, &owed);
        fputc('\n', out);
        for (size_t i = 0; row == 0 && i <= width; i++)
            fputc(i < width ? '-' : '\n', out);
    }
    fputc('\n', out);
}

/* The column after the last that fits in `room` beside the first, starting at `from`. */
static size_t fold_end(const struct table *table, size_t from, size_t room, size_t *width)
{
    *width = table->columns[0].width;
    size_t column = from;
    for (; column < table->column_count; column++) {
        size_t needed = table->columns[column].width ? GAP + table->columns[column].width : 0;
        if (needed && *width + needed > room && *width > table->columns[0].width)
            break;
        *width += needed;
    }
    return column;
}

static size_t fold_count(const struct table *table, size_t room)
{
    size_t count = 0;
    size_t width;
    for (size_t from = 1; from < table->column_count; from = fold_end(table, from, room, &width))
        count++;
    return count;
}

static void print_text(const struct table *table, FILE *out)
{
    /* Narrowing while it costs no fold evens the folds out, so that no column stands alone. */
    size_t room = table_line_width(out);
    size_t folds = fold_count(table, room);
    while (folds > 1 && room > 1 && fold_count(table, room - 1) == folds)
        room--;

    size_t from = 1;
    do {
        size_t width;
        size_t to = fold_end(table, from, room, &width);
        print_fold(table, out, from, to, width);
        from = to;
    } while (from < table->column_count);
}

static void print_markdown_text(FILE *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        /* Inside a word, as in sync_io, an underscore is no markup. */
        bool inside = c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        if (strchr("\\`*[]<>|&~$#", *c) || (*c == '_' && !inside))
            fputc('\\', out);
        fputc(*c, out);
    }
}

static void print_markdown(const struct table *table, FILE *out)
{
    for (size_t row = 0; row < row_count(table); row++) {
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].width) {
                fputs("| ", out);
                print_markdown_text(out, cell(table, row, column));
                fputc(' ', out);
            }
        fputs("|\n", out);
        if (row > 0)
            continue;
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].width)
                fputs(table->columns[column].align == TABLE_RIGHT ? "|--:" : "|---", out);
        fputs("|\n", out);
    }
    fputc('\n', out);
}

static void print_html(const struct table *table, FILE *out)
{
    fputs("<div class=\"scroll\"><table>\n", out);
    for (size_t row = 0; row < row_count(table); row++) {
        const char *tag = row ? "td" : "th";
        fputs("<tr>", out);
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].width) {
                fprintf(out, "<%s%s>", tag,
                        table->columns[column].align == TABLE_RIGHT ? " class=\"number\"" : "");
                format_html(out, cell(table, row, column));
                fprintf(out, "</%s>", tag);
            }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void print_prose(FILE *out, enum table_style style, const char *text, bool is_title)
{
    if (style == TABLE_HTML) {
        fputs(is_title ? "<h3>" : "<p>", out);
        format_html(out, text);
        fputs(is_title ? "</h3>\n" : "</p>\n", out);
    } else if (style == TABLE_MARKDOWN) {
        fputs(is_title ? "**" : "", out);
        print_markdown_text(out, text);
        fputs(is_title ? "**\n\n" : "\n\n", out);
    } else {
        size_t width = table_line_width(out) < PROSE_WIDTH ? table_line_width(out) : PROSE_WIDTH;
        terminal_wrap(out, text, 0, 0, (unsigned)width);
        fputs(is_title ? "" : "\n", out);
    }
}

void table_print(struct table *table, FILE *out, enum table_style style)
{
    size_t needed = table->column_count > 1 ? 2 : 1; /* names of rows alone say nothing */
    if (measure_columns(table) >= needed) {
        if (table->title)
            print_prose(out, style, table->title, true);
        if (style == TABLE_HTML)
            print_html(table, out);
        else if (style == TABLE_MARKDOWN)
            print_markdown(table, out);
        else
            print_text(table, out);
    }
    g_ptr_array_unref(table->cells);
    g_free(table->columns);
    g_free(table->title);
    g_free(table);
}

void table_paragraph(FILE *out, enum table_style style, const char *text)
{
    g_autofree char *plain = format_plain(text);
    print_prose(out, style, plain, false);
}

void page_say(struct page page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_paragraph(page.out, page.style, text);
}
