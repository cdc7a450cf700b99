/* Lays out a bar chart row by row, for plots/bars.gp. */
#include "tools/program/present/bars.h"

#include "tools/program/present/format.h"
#include "tools/program/present/gnuplot.h"
#include "tools/program/results/field.h"

#include <math.h>

#define NAME_CHARACTERS_MAX 72
#define CHARACTER_PIXELS 9.5
#define ROW_PIXELS 32
#define ROWS_MAX 120 /* of a panel; nobody reads more, and cairo refuses twice as many */

struct bars {
    struct figure *figure;
    json_t *names; /* numbered, for their colours */
    size_t panels;
    size_t bar_count;
    size_t row, most_rows;
    size_t left_out; /* bars of this panel for which there was no row */
    double most;
    double names_width, widest_names, values_width;
    bool has_legend;
    enum colour colour; /* 0 while each name has its own */
};

struct bars *bars_new(const char *directory, const char *name, const char *heading)
{
    struct bars *bars = g_new0(struct bars, 1);
    bars->figure = figure_new(directory, name, "bars");
    bars->names = json_object();
    figure_text(bars->figure, "heading", heading);
    return bars;
}

void bars_foot(struct bars *bars, const char *text)
{
    figure_foot(bars->figure, text);
}

/* Returns its width in pixels. */
static double add_text(struct bars *bars, const char *kind, const char *text, double x)
{
    figure_append_text(bars->figure, "words", text);
    figure_append_text(bars->figure, "text_kind", kind);
    figure_append_number(bars->figure, "text_x", x);
    figure_append_number(bars->figure, "text_row", (double)bars->row);
    figure_append_number(bars->figure, "text_panel", (double)bars->panels);
    return CHARACTER_PIXELS * (double)gnuplot_width(text);
}

static void finish_panel(struct bars *bars)
{
    if (bars->left_out > 0) {
        g_autofree char *text =
            g_strdup_printf("%zu more bars are not drawn: see the tables", bars->left_out);
        add_text(bars, "heading", text, 0);
        bars->row++;
    }
    if (bars->panels > 0)
        figure_append_number(bars->figure, "names_width", bars->names_width);
    bars->widest_names = fmax(bars->widest_names, bars->names_width);
    bars->most_rows = MAX(bars->row, bars->most_rows);
    bars->row = bars->left_out = 0;
    bars->names_width = 0;
}

void bars_panel(struct bars *bars, const char *note)
{
    finish_panel(bars);
    bars->panels++;
    figure_append_text(bars->figure, "note", note);
    figure_block(bars->figure, note);
}

void bars_section(struct bars *bars, const char *heading, double most)
{
    bars->most = most > 0 ? most : 1;
    if (*heading && bars->row < ROWS_MAX) {
        add_text(bars, "heading", heading, 0);
        bars->row++;
    }
}

static bool has_room(struct bars *bars)
{
    bars->left_out += bars->row >= ROWS_MAX;
    return bars->row < ROWS_MAX;
}

static void finish_row(struct bars *bars, const char *name)
{
    g_autofree char *shortened =
        format_shortened(name, NAME_CHARACTERS_MAX, field_number_key(bars->names, name) + 1);
    bars->names_width = fmax(bars->names_width, add_text(bars, "name", shortened, 0));
    bars->row++;
    bars->bar_count++;
}

double bars_reach(struct estimate length)
{
    return fmin(fmax(length.value, length.high), 2 * length.value);
}

void bars_colour(struct bars *bars, enum colour colour)
{
    bars->colour = colour;
}

void bars_bar(struct bars *bars, const char *name, struct estimate length, const char *text)
{
    if (!has_room(bars))
        return;
    double end = length.value / bars->most;
    double high = length.high / bars->most;
    FIGURE_ROW(bars->figure, (double)bars->row, 0, end, length.low / bars->most, high,
               bars->colour ? bars->colour : (double)field_number_key(bars->names, name) + 1);
    bars->values_width =
        fmax(bars->values_width, add_text(bars, "value", text, fmin(fmax(0, fmax(end, high)), 1)));
    finish_row(bars, name);
}

void bars_stacked(struct bars *bars, const char *name, const double *pieces, size_t count)
{
    if (!has_room(bars))
        return;
    double start = 0;
    for (size_t i = 0; i < count; i++)
        if (pieces[i] > 0) {
            double end = fmin(start + pieces[i] / bars->most, 1);
            FIGURE_ROW(bars->figure, (double)bars->row, start, end, NAN, NAN, (double)i + 1);
            start = end;
        }
    finish_row(bars, name);
}

void bars_legend(struct bars *bars, const char *piece_name)
{
    figure_append_text(bars->figure, "legend", piece_name);
    bars->has_legend = true;
}

bool bars_draw(struct bars *bars, struct failure *why)
{
    finish_panel(bars);
    double values_width = bars->values_width + 30;
    double panel_width =
        fmax(bars->panels > 1 ? 680 : 960, bars->widest_names + values_width + 330);
    figure_number(bars->figure, "rows", (double)bars->most_rows);
    figure_number(bars->figure, "values_width", values_width);
    figure_number(bars->figure, "colours",
                  bars->has_legend || bars->colour ? 0 : (double)json_object_size(bars->names));
    figure_size(bars->figure, (int)panel_width * (int)bars->panels,
                (bars->has_legend ? 135 : 100) + ROW_PIXELS * (int)bars->most_rows);

    bool drawn = true;
    if (bars->bar_count > 0)
        drawn = figure_draw(bars->figure, why);
    else
        figure_discard(bars->figure);
    json_decref(bars->names);
    g_free(bars);
    return drawn;
}
