/* Lays out a bar chart row by row, for plots/bars.gp. */
#include "tools/program/present/bars.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>

#define NAME_CHARACTERS_MAX 56
#define CHARACTER_PIXELS 9.5
#define ROW_PIXELS 32
#define HEIGHT_MAX 8000 /* cairo refuses pictures much taller */

struct bars {
    struct figure *figure;
    json_t *names; /* a name's place is its colour */
    size_t panels;
    size_t bar_count;
    size_t row, most_rows;
    double most;
    double names_width, widest_names, values_width;
    bool has_legend;
};

struct bars *bars_new(const char *directory, const char *name, const char *heading)
{
    struct bars *bars = memory_allocate(1, sizeof *bars);
    bars->figure = figure_new(directory, name, "bars");
    bars->names = json_array();
    figure_text(bars->figure, "heading", heading);
    return bars;
}

static void finish_panel(struct bars *bars)
{
    if (bars->panels > 0)
        figure_append_number(bars->figure, "names_width", bars->names_width);
    bars->widest_names = fmax(bars->widest_names, bars->names_width);
    bars->most_rows = bars->row > bars->most_rows ? bars->row : bars->most_rows;
    bars->row = 0;
    bars->names_width = 0;
}

void bars_panel(struct bars *bars, const char *note)
{
    finish_panel(bars);
    bars->panels++;
    figure_append_text(bars->figure, "note", note);
    figure_block(bars->figure, note);
}

/* Returns its width in pixels. */
static double add_text(struct bars *bars, const char *kind, const char *text, double x)
{
    char *shortened = format_shortened(text, NAME_CHARACTERS_MAX);
    figure_append_text(bars->figure, "words", shortened);
    figure_append_text(bars->figure, "text_kind", kind);
    figure_append_number(bars->figure, "text_x", x);
    figure_append_number(bars->figure, "text_row", (double)bars->row);
    figure_append_number(bars->figure, "text_panel", (double)bars->panels);
    double pixels = CHARACTER_PIXELS * (double)format_width(shortened);
    free(shortened);
    return pixels;
}

void bars_section(struct bars *bars, const char *heading, double most)
{
    bars->most = most > 0 ? most : 1;
    if (*heading) {
        add_text(bars, "heading", heading, 0);
        bars->row++;
    }
}

static void finish_row(struct bars *bars, const char *name)
{
    bars->names_width = fmax(bars->names_width, add_text(bars, "name", name, 0));
    bars->row++;
    bars->bar_count++;
}

void bars_bar(struct bars *bars, const char *name, struct estimate length, const char *text)
{
    json_t *key = json_text(name);
    double colour = (double)field_intern(bars->names, key) + 1;
    json_decref(key);

    double end = length.value / bars->most;
    double high = isnan(length.high) ? NAN : fmin(length.high / bars->most, 1);
    FIGURE_ROW(bars->figure, (double)bars->row, 0, end, length.low / bars->most, high, colour);
    bars->values_width =
        fmax(bars->values_width, add_text(bars, "value", text, fmax(0, fmax(end, high))));
    finish_row(bars, name);
}

void bars_stacked(struct bars *bars, const char *name, const double *pieces, size_t count)
{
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
    double height = (bars->has_legend ? 135 : 100) + ROW_PIXELS * (double)bars->most_rows;
    figure_number(bars->figure, "rows", (double)bars->most_rows);
    figure_number(bars->figure, "values_width", values_width);
    figure_size(bars->figure, (int)panel_width * (int)bars->panels, (int)fmin(height, HEIGHT_MAX));

    bool drawn = true;
    if (bars->bar_count > 0)
        drawn = figure_draw(bars->figure, why);
    else
        figure_discard(bars->figure);
    json_decref(bars->names);
    free(bars);
    return drawn;
}
