/* Finds a free place for each point's name, and hands it all to plots/scatter.gp. */
#include "tools/program/present/scatter.h"

#include "tools/program/present/gnuplot.h"

#include <math.h>

/* In pixels. The margins are those of the script. */
#define SIDE_MARGINS 150
#define TOP_AND_BOTTOM_MARGINS 165
#define GRAPH_HEIGHT 340
#define CHARACTER_WIDTH 7.6
#define NAME_HEIGHT 16
#define NAME_DISTANCE 14
#define POINT_SIZE 10

/* In pixels from the graph's lower left corner. */
struct box {
    double left, width, middle, height;
};

struct named_point {
    char *name;
    struct estimate x, y;
    enum colour colour;
};

struct scatter {
    struct figure *figure;
    int panel_pixels, panels;
    struct scale x, y; /* of the latest panel, as are the points */
    GArray *points;
};

struct scatter *scatter_new(const char *directory, const char *name, const char *heading,
                            const char *foot, int panel_pixels)
{
    struct scatter *scatter = g_new0(struct scatter, 1);
    scatter->figure = figure_new(directory, name, "scatter");
    scatter->panel_pixels = panel_pixels;
    scatter->points = g_array_new(false, false, sizeof(struct named_point));
    figure_text(scatter->figure, "heading", heading);
    figure_foot(scatter->figure, foot);
    return scatter;
}

static double graph_width(const struct scatter *scatter)
{
    return scatter->panel_pixels - SIDE_MARGINS;
}

static double share_of(const struct scale *scale, double value)
{
    return (value - scale->low) / (scale->high - scale->low);
}

static struct box box_of(const struct scatter *scatter, const struct named_point *point)
{
    return (struct box){
        share_of(&scatter->x, point->x.value) * graph_width(scatter) - POINT_SIZE / 2.0, POINT_SIZE,
        share_of(&scatter->y, point->y.value) * GRAPH_HEIGHT, POINT_SIZE};
}

static bool is_free(const GArray *taken, struct box box)
{
    for (size_t i = 0; i < taken->len; i++) {
        const struct box *other = &g_array_index(taken, struct box, i);
        if (box.left < other->left + other->width && other->left < box.left + box.width &&
            fabs(box.middle - other->middle) < (box.height + other->height) / 2)
            return false;
    }
    return box.middle >= NAME_HEIGHT / 2.0 && box.middle <= GRAPH_HEIGHT;
}

/* The nearest free place towards the graph's middle, or else beyond the point; false if none is. */
static bool find_place(const GArray *taken, struct box *name)
{
    double wanted = name->middle, inwards = wanted < GRAPH_HEIGHT / 2.0 ? 1 : -1;
    for (int step = 0; step < 2 * GRAPH_HEIGHT; step++) {
        name->middle = wanted + inwards * (step < GRAPH_HEIGHT ? step : GRAPH_HEIGHT - step);
        if (is_free(taken, *name))
            return true;
    }
    return false;
}

static void give_point(const struct scatter *scatter, const struct named_point *point,
                       GArray *taken)
{
    struct box dot = box_of(scatter, point);
    struct box name = {dot.left + POINT_SIZE / 2.0 + NAME_DISTANCE,
                       CHARACTER_WIDTH * (double)gnuplot_width(point->name), dot.middle,
                       NAME_HEIGHT};
    bool on_left = name.left + name.width > graph_width(scatter) + 25;
    name.left -= on_left ? 2 * NAME_DISTANCE + name.width : 0;
    bool placed = find_place(taken, &name);
    if (placed)
        g_array_append_val(taken, name);

    struct figure *figure = scatter->figure;
    FIGURE_ROW(figure, point->x.value, point->y.value, fmin(point->x.low, point->x.value),
               fmax(point->x.high, point->x.value), fmin(point->y.low, point->y.value),
               fmax(point->y.high, point->y.value), point->colour);
    figure_append_text(figure, "words", point->name);
    figure_append_number(figure, "text_panel", placed ? scatter->panels : 0);
    figure_append_number(figure, "text_on_left", on_left);
    figure_append_number(figure, "text_x",
                         (name.left + (on_left ? name.width : 0)) / graph_width(scatter));
    figure_append_number(figure, "text_y", name.middle / GRAPH_HEIGHT);
    figure_append_number(figure, "point_x", point->x.value);
    figure_append_number(figure, "point_y", point->y.value);
}

/* Names that are placed from the edges inwards keep the order of their points. */
static int outermost_first(const void *left, const void *right, void *scale)
{
    const struct named_point *a = left, *b = right;
    double a_out = fabs(share_of(scale, a->y.value) - 0.5),
           b_out = fabs(share_of(scale, b->y.value) - 0.5);
    return (a_out < b_out) - (a_out > b_out);
}

static void finish_panel(struct scatter *scatter)
{
    g_array_sort_with_data(scatter->points, outermost_first, &scatter->y);
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(struct box));
    const struct named_point *points = (void *)scatter->points->data;
    for (size_t i = 0; i < scatter->points->len; i++) {
        struct box dot = box_of(scatter, &points[i]);
        double from = share_of(&scatter->x, points[i].x.low),
               to = share_of(&scatter->x, points[i].x.high);
        struct box whisker = {from * graph_width(scatter), (to - from) * graph_width(scatter),
                              dot.middle, 1};
        g_array_append_val(taken, dot);
        g_array_append_val(taken, whisker); /* NaN, and so in nobody's way, without an interval */
    }
    for (size_t i = 0; i < scatter->points->len; i++) {
        give_point(scatter, &points[i], taken);
        g_free(points[i].name);
    }
    g_array_set_size(scatter->points, 0);
}

static void give_axis(const struct scatter *scatter, const char *const names[3], const char *label,
                      const struct scale *scale, bool vertical)
{
    struct figure *figure = scatter->figure;
    figure_append_text(figure, names[0], label);
    figure_append_number(figure, names[1], scale->low);
    figure_append_number(figure, names[2], scale->high);
    for (size_t i = 0; i < scale->count; i++) {
        figure_append_number(figure, "tic", scale->tics[i]);
        figure_append_text(figure, "tic_text", scale->texts[i].text);
        figure_append_number(figure, "tic_panel", scatter->panels);
        figure_append_number(figure, "tic_of_y", vertical);
    }
}

void scatter_panel(struct scatter *scatter, const struct scatter_panel *panel)
{
    finish_panel(scatter);
    scatter->panels++;
    scatter->x = panel->x;
    scatter->y = panel->y;
    figure_block(scatter->figure, panel->note);
    figure_append_text(scatter->figure, "note", panel->note);
    figure_append_number(scatter->figure, "diagonal", panel->diagonal);
    give_axis(scatter, (const char *[]){"x_label", "x_low", "x_high"}, panel->x_label, &panel->x,
              false);
    give_axis(scatter, (const char *[]){"y_label", "y_low", "y_high"}, panel->y_label, &panel->y,
              true);
}

void scatter_point(struct scatter *scatter, const char *name, struct estimate x, struct estimate y,
                   enum colour colour)
{
    g_array_append_vals(scatter->points, &(struct named_point){g_strdup(name), x, y, colour}, 1);
}

bool scatter_draw(struct scatter *scatter, struct failure *why)
{
    finish_panel(scatter);
    figure_size(scatter->figure, scatter->panel_pixels * scatter->panels,
                GRAPH_HEIGHT + TOP_AND_BOTTOM_MARGINS);
    bool drawn = figure_draw(scatter->figure, why);
    g_array_unref(scatter->points);
    g_free(scatter);
    return drawn;
}
