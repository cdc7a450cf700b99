/* Collects the points of a line chart, and hands them to plots/lines.gp with axes that fit. */
#include "tools/program/present/lines.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LABEL_CHARACTERS_MAX 64
#define KEY_CHARACTER_PIXELS 9.5
#define KEY_SAMPLE_PIXELS 70
#define KEY_ROW_PIXELS 24
#define SHAPES_PER_LINE 12 /* more points than this get a shape only now and then */

struct point {
    double x;
    struct estimate y;
};

struct line {
    char *label;
    size_t panel;
    struct point *points;
    size_t count;
    json_t *marks;
};

struct lines {
    char *heading;
    struct axis x, y;
    bool tics_at_points;
    struct text_list notes; /* one for each panel */
    struct line *items;
    size_t count;
};

struct lines *lines_new(const char *heading, struct axis x, struct axis y)
{
    struct lines *lines = memory_allocate(1, sizeof *lines);
    *lines = (struct lines){.heading = text_copy(heading), .x = x, .y = y};
    return lines;
}

void lines_panel(struct lines *lines, const char *note)
{
    text_list_add(&lines->notes, note);
}

void lines_extend_note(struct lines *lines, const char *words)
{
    text_append(&lines->notes.items[lines->notes.count - 1], "%s", words);
}

void lines_line(struct lines *lines, const char *label)
{
    lines->items = memory_resize(lines->items, lines->count + 1, sizeof *lines->items);
    lines->items[lines->count++] = (struct line){
        .label = text_copy(label), .panel = lines->notes.count - 1, .marks = json_array()};
}

static bool fits(const struct axis *axis, double value)
{
    return value < 1e100 && (axis->logarithmic ? value > 1e-100 : value >= 0);
}

void lines_point(struct lines *lines, double x, struct estimate y)
{
    if (!fits(&lines->x, x) || !fits(&lines->y, y.value))
        return;
    if (!fits(&lines->y, y.low) || !fits(&lines->y, y.high))
        y.low = y.high = NAN;

    struct line *line = &lines->items[lines->count - 1];
    line->points = memory_resize(line->points, line->count + 1, sizeof *line->points);
    size_t place = line->count++;
    for (; place > 0 && line->points[place - 1].x > x; place--)
        line->points[place] = line->points[place - 1];
    line->points[place] = (struct point){x, y};
}

void lines_mark(struct lines *lines, double x)
{
    json_array_append_new(lines->items[lines->count - 1].marks, json_real(x));
}

void lines_tics_at_points(struct lines *lines)
{
    lines->tics_at_points = true;
}

/* What one panel holds. */
struct extent {
    size_t line_count;
    size_t widest_label;
    double least_x, most_x, least_y, most_y;
    struct scale at_points;
};

static void add_point_tic(struct scale *scale, const struct axis *axis, double x)
{
    for (size_t i = 0; i < scale->count; i++)
        if (scale->tics[i] == x)
            return;
    if (scale->count < AXIS_TICS_MAX) {
        scale->tics[scale->count] = x;
        scale->texts[scale->count++] = format_quantity(x, axis->unit);
    }
}

static struct extent extent_of(const struct lines *lines, size_t panel)
{
    struct extent extent = {.least_x = INFINITY, .least_y = INFINITY};
    for (const struct line *line = lines->items; line != END_OF(lines->items, lines->count);
         line++) {
        if (line->panel != panel || line->count == 0)
            continue;
        extent.line_count++;
        size_t width = (size_t)fmin((double)format_width(line->label), LABEL_CHARACTERS_MAX);
        extent.widest_label = width > extent.widest_label ? width : extent.widest_label;
        for (const struct point *point = line->points; point != END_OF(line->points, line->count);
             point++) {
            extent.least_x = fmin(extent.least_x, point->x);
            extent.most_x = fmax(extent.most_x, point->x);
            /* Two repeats can give an interval so wide that it would flatten all the lines. */
            double low = fmax(fmin(point->y.low, point->y.value), point->y.value / 3);
            double high = fmin(fmax(point->y.high, point->y.value), point->y.value * 3);
            extent.least_y = fmin(extent.least_y, low);
            extent.most_y = fmax(extent.most_y, high);
            add_point_tic(&extent.at_points, &lines->x, point->x);
        }
    }
    return extent;
}

/* `names` are the script's arrays of low ends, high ends, tics, their texts and their panels. */
static void give_scale(struct figure *figure, const char *const names[5], const struct scale *scale,
                       size_t panel)
{
    figure_append_number(figure, names[0], scale->low);
    figure_append_number(figure, names[1], scale->high);
    for (size_t i = 0; i < scale->count; i++) {
        const char *text = scale->texts[i].text;
        char *format = text_format("%s%s", text, text_ends_with(text, "%") ? "%" : "");
        figure_append_number(figure, names[2], scale->tics[i]);
        figure_append_text(figure, names[3], format);
        figure_append_number(figure, names[4], (double)panel);
        free(format);
    }
}

static void give_scales(struct figure *figure, const struct lines *lines, struct extent *extent,
                        size_t panel)
{
    static const char *const x_names[] = {"x_low", "x_high", "x_tic", "x_text", "x_panel"};
    static const char *const y_names[] = {"y_low", "y_high", "y_tic", "y_text", "y_panel"};
    double headroom = lines->y.logarithmic ? 1 : 1.05; /* for the marks along the top */
    struct scale x = axis_scale(&lines->x, extent->least_x, extent->most_x);
    struct scale y = axis_scale(&lines->y, extent->least_y, extent->most_y * headroom);
    if (lines->tics_at_points && extent->at_points.count < AXIS_TICS_MAX) {
        extent->at_points.low = lines->x.logarithmic ? extent->least_x / 1.15 : x.low;
        extent->at_points.high = lines->x.logarithmic ? extent->most_x * 1.15 : x.high;
        x = extent->at_points;
    }
    give_scale(figure, x_names, &x, panel);
    give_scale(figure, y_names, &y, panel);
}

static void give_line(struct figure *figure, const struct line *line, json_t *labels, size_t panel)
{
    json_t *label = json_text(line->label);
    double style = (double)(field_intern(labels, label) % 128 + 1);
    json_decref(label);

    char *shortened = format_shortened(line->label, LABEL_CHARACTERS_MAX);
    figure_append_text(figure, "label", shortened);
    free(shortened);
    figure_append_number(figure, "style", style);
    figure_append_number(figure, "shape_every",
                         fmax(1, floor((double)line->count / SHAPES_PER_LINE)));
    figure_block(figure, line->label);
    for (const struct point *point = line->points; point != END_OF(line->points, line->count);
         point++)
        FIGURE_ROW(figure, point->x, point->y.value, point->y.low, point->y.high);

    for (size_t i = 0; i < json_array_size(line->marks); i++) {
        figure_append_number(figure, "mark", json_number_value(json_array_get(line->marks, i)));
        figure_append_number(figure, "mark_style", style);
        figure_append_number(figure, "mark_panel", (double)panel);
    }
}

/* Returns the number of panels that have something to show. */
static size_t give_panels(struct figure *figure, const struct lines *lines)
{
    size_t panels = 0;
    for (size_t i = 0; i < lines->notes.count; i++)
        panels += extent_of(lines, i).line_count > 0;
    int panel_pixels = panels > 1 ? 680 : 960;

    json_t *labels = json_array();
    size_t panel = 0;
    size_t lines_given = 0;
    double key_rows = 1;
    for (size_t i = 0; i < lines->notes.count; i++) {
        struct extent extent = extent_of(lines, i);
        if (extent.line_count == 0)
            continue;
        figure_append_text(figure, "note", lines->notes.items[i]);
        give_scales(figure, lines, &extent, ++panel);
        figure_append_number(figure, "first_line", (double)lines_given + 1);
        lines_given += extent.line_count;
        figure_append_number(figure, "last_line", (double)lines_given);
        for (const struct line *line = lines->items; line != END_OF(lines->items, lines->count);
             line++)
            if (line->panel == i && line->count > 0)
                give_line(figure, line, labels, panel);

        double entry = KEY_SAMPLE_PIXELS + KEY_CHARACTER_PIXELS * (double)extent.widest_label;
        double columns = fmax(1, floor(panel_pixels / entry));
        key_rows = fmax(key_rows, ceil((double)extent.line_count / columns));
    }
    json_decref(labels);
    figure_number(figure, "key_rows", key_rows);
    figure_size(figure, panel_pixels * (int)panels, 580 + KEY_ROW_PIXELS * (int)key_rows);
    return panels;
}

static void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        free(lines->items[i].label);
        free(lines->items[i].points);
        json_decref(lines->items[i].marks);
    }
    text_list_free(&lines->notes);
    free(lines->items);
    free(lines->heading);
    free(lines);
}

bool lines_draw(struct lines *lines, const char *directory, const char *name, struct failure *why)
{
    struct figure *figure = figure_new(directory, name, "lines");
    figure_text(figure, "heading", lines->heading);
    figure_text(figure, "x_label", lines->x.label);
    figure_text(figure, "y_label", lines->y.label);
    figure_number(figure, "x_log", lines->x.logarithmic);
    figure_number(figure, "y_log", lines->y.logarithmic);
    size_t panels = give_panels(figure, lines);
    lines_free(lines);
    if (panels > 0)
        return figure_draw(figure, why);
    figure_discard(figure);
    return true;
}
