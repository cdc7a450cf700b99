/* Collects the points of a line chart, and hands them to plots/lines.gp with axes that fit. */
#include "tools/program/present/lines.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/present/gnuplot.h"
#include "tools/program/results/field.h"

#include <math.h>

#define LABEL_CHARACTERS_MAX 72
#define KEY_CHARACTER_PIXELS 9.5
#define KEY_SAMPLE_PIXELS 70
#define KEY_ROW_PIXELS 24
#define SHAPES_PER_LINE 12 /* more points than this get a shape only now and then */
#define LINES_MAX 35       /* of a panel: as many as plots/style.gp has colours and dashes for */
#define BANDS_MAX 200
#define STYLES 128 /* of plots/style.gp; as many again are their thin forms */
#define RULES_MAX 8
#define RULES_ALIKE 1.2 /* rules of one name are one if neither lies this many times as far out */

/* Each line's bands lie in a lane along the top. These are shares of the graph. */
#define LANE_HEIGHT 0.05
#define LANES_HEIGHT_MAX 0.2
#define BAND_CHARACTER_WIDTH 0.0105

struct point {
    double x;
    struct estimate y;
};

struct band {
    double from, to;
    const char *name;
};

struct rule {
    double x;
    size_t style; /* 0 if several lines share it */
    char name[80];
};

struct line {
    char *label;
    size_t style;
    GArray *points, *thin_points, *bands, *marks;
};

struct panel {
    char *note;
    GPtrArray *lines;
    GHashTable *by_label;
};

struct lines {
    char *heading;
    struct axis x, y;
    bool tics_at_points;
    GPtrArray *panels;
    json_t *labels; /* numbered, for their styles */
    struct line *latest;
    struct rule rules[RULES_MAX];
    size_t rule_count;
};

static void line_free(void *data)
{
    struct line *line = data;
    g_array_unref(line->points);
    g_array_unref(line->thin_points);
    g_array_unref(line->bands);
    g_array_unref(line->marks);
    g_free(line->label);
    g_free(line);
}

static void panel_free(void *data)
{
    struct panel *panel = data;
    g_ptr_array_unref(panel->lines);
    g_hash_table_unref(panel->by_label);
    g_free(panel->note);
    g_free(panel);
}

struct lines *lines_new(const char *heading, struct axis x, struct axis y)
{
    struct lines *lines = g_new(struct lines, 1);
    *lines = (struct lines){.heading = g_strdup(heading),
                            .x = x,
                            .y = y,
                            .panels = g_ptr_array_new_with_free_func(panel_free),
                            .labels = json_object()};
    return lines;
}

void lines_panel(struct lines *lines, const char *note)
{
    struct panel *panel = g_new(struct panel, 1);
    *panel = (struct panel){g_strdup(note), g_ptr_array_new_with_free_func(line_free),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(lines->panels, panel);
}

void lines_extend_note(struct lines *lines, const char *words)
{
    struct panel *panel = lines->panels->pdata[lines->panels->len - 1];
    g_autofree char *note = panel->note;
    panel->note = g_strconcat(note, words, NULL);
}

void lines_line(struct lines *lines, const char *label)
{
    struct panel *panel = lines->panels->pdata[lines->panels->len - 1];
    lines->latest = g_hash_table_lookup(panel->by_label, label);
    if (lines->latest)
        return;
    lines->latest = g_new(struct line, 1);
    *lines->latest = (struct line){g_strdup(label),
                                   field_number_key(lines->labels, label) + 1,
                                   g_array_new(false, false, sizeof(struct point)),
                                   g_array_new(false, false, sizeof(struct point)),
                                   g_array_new(false, false, sizeof(struct band)),
                                   g_array_new(false, false, sizeof(double))};
    g_ptr_array_add(panel->lines, lines->latest);
    g_hash_table_insert(panel->by_label, lines->latest->label, lines->latest);
}

static bool fits(const struct axis *axis, double value)
{
    return axis->logarithmic ? value > 1e-100 && value < 1e100 : fabs(value) < 1e100;
}

void lines_point(struct lines *lines, double x, struct estimate y)
{
    if (!fits(&lines->y, y.low) || !fits(&lines->y, y.high))
        y.low = y.high = NAN;
    if (fits(&lines->x, x) && fits(&lines->y, y.value))
        g_array_append_vals(lines->latest->points, &(struct point){x, y}, 1);
}

void lines_thin_point(struct lines *lines, double x, double y)
{
    if (fits(&lines->x, x) && fits(&lines->y, y))
        g_array_append_vals(lines->latest->thin_points, &(struct point){x, {y, NAN, NAN}}, 1);
}

void lines_rule(struct lines *lines, double x, const char *name)
{
    for (struct rule *rule = lines->rules; rule < lines->rules + lines->rule_count; rule++)
        if (g_str_equal(rule->name, name) && fmax(x / rule->x, rule->x / x) < RULES_ALIKE) {
            rule->style = 0;
            return;
        }
    if (fits(&lines->x, x) && lines->rule_count < RULES_MAX) {
        struct rule *rule = &lines->rules[lines->rule_count++];
        *rule = (struct rule){.x = x, .style = lines->latest->style};
        g_strlcpy(rule->name, name, sizeof rule->name);
    }
}

void lines_band(struct lines *lines, double from, double to, const char *name)
{
    if (fits(&lines->x, from) && fits(&lines->x, to))
        g_array_append_vals(lines->latest->bands, &(struct band){from, to, name}, 1);
}

void lines_mark(struct lines *lines, double x)
{
    g_array_append_val(lines->latest->marks, x);
}

void lines_tics_at_points(struct lines *lines)
{
    lines->tics_at_points = true;
}

static int left_to_right(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* Leaves only what will be drawn, and says so if that is not all. Returns whether any is left. */
static bool tidy_panel(struct panel *panel)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func(line_free);
    size_t drawable = 0;
    for (size_t i = 0; i < panel->lines->len; i++) {
        struct line *line = panel->lines->pdata[i];
        g_array_sort(line->points, left_to_right);
        g_array_sort(line->thin_points, left_to_right);
        if (line->points->len > 0 && ++drawable <= LINES_MAX)
            g_ptr_array_add(kept, line);
        else
            line_free(line);
    }
    g_free(g_ptr_array_free(panel->lines, false));
    panel->lines = kept;
    if (drawable > LINES_MAX) {
        g_autofree char *note = panel->note;
        panel->note = g_strdup_printf("%s; the first %d of %zu lines", note, LINES_MAX, drawable);
    }
    return drawable > 0;
}

/* What one panel holds. */
struct extent {
    size_t widest_label;
    double lanes_height;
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

static void extend_to_points(struct extent *extent, const struct lines *lines, const GArray *points)
{
    for (size_t i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        extent->least_x = fmin(extent->least_x, point->x);
        extent->most_x = fmax(extent->most_x, point->x);
        /* Two repeats can give an interval so wide that it would flatten all the lines. */
        extent->least_y =
            fmin(extent->least_y, fmax(fmin(point->y.low, point->y.value), point->y.value / 3));
        extent->most_y =
            fmax(extent->most_y, fmin(fmax(point->y.high, point->y.value), point->y.value * 3));
        add_point_tic(&extent->at_points, &lines->x, point->x);
    }
}

static void extend(struct extent *extent, const struct lines *lines, const struct line *line)
{
    g_autofree char *label = format_shortened(line->label, LABEL_CHARACTERS_MAX, line->style);
    size_t width = gnuplot_width(label);
    extent->widest_label = MAX(extent->widest_label, width);
    extend_to_points(extent, lines, line->points);
    extend_to_points(extent, lines, line->thin_points);
    for (size_t i = 0; i < line->bands->len; i++) {
        extent->least_x = fmin(extent->least_x, g_array_index(line->bands, struct band, i).from);
        extent->most_x = fmax(extent->most_x, g_array_index(line->bands, struct band, i).to);
    }
}

/* `names` are the script's arrays of low ends, high ends, tics, their texts and their panels. */
static void give_scale(struct figure *figure, const char *const names[5], const struct scale *scale,
                       size_t panel)
{
    figure_append_number(figure, names[0], scale->low);
    figure_append_number(figure, names[1], scale->high);
    for (size_t i = 0; i < scale->count; i++) {
        const char *text = scale->texts[i].text;
        g_autofree char *format = g_strconcat(text, g_str_has_suffix(text, "%") ? "%" : "", NULL);
        figure_append_number(figure, names[2], scale->tics[i]);
        figure_append_text(figure, names[3], format);
        figure_append_number(figure, names[4], (double)panel);
    }
}

/* Returns the width of the x axis. */
static double give_scales(struct figure *figure, const struct lines *lines, struct extent *extent,
                          size_t panel)
{
    static const char *const x_names[] = {"x_low", "x_high", "x_tic", "x_text", "x_panel"};
    static const char *const y_names[] = {"y_low", "y_high", "y_tic", "y_text", "y_panel"};
    struct scale x = axis_scale(&lines->x, extent->least_x, extent->most_x);
    struct scale y =
        axis_scale(&lines->y, extent->least_y, extent->most_y * (lines->y.logarithmic ? 1 : 1.05));
    double stretch = 1 / (1 - extent->lanes_height);
    y.high = lines->y.logarithmic ? y.low * pow(y.high / y.low, stretch)
                                  : y.low + (y.high - y.low) * stretch;
    if (lines->tics_at_points && extent->at_points.count < AXIS_TICS_MAX) {
        extent->at_points.low = lines->x.logarithmic ? extent->least_x / 1.15 : x.low;
        extent->at_points.high = lines->x.logarithmic ? extent->most_x * 1.15 : x.high;
        x = extent->at_points;
    }
    give_scale(figure, x_names, &x, panel);
    give_scale(figure, y_names, &y, panel);
    return x.high - x.low;
}

static void give_points(struct figure *figure, const GArray *points, const char *label,
                        size_t style)
{
    figure_append_text(figure, "label", label);
    figure_append_number(figure, "style", (double)style);
    figure_append_number(figure, "shape_every", MAX(1, points->len / SHAPES_PER_LINE));
    for (size_t i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        FIGURE_ROW(figure, point->x, point->y.value, point->y.low, point->y.high);
    }
}

/* Returns how many lines the script gets: two, if there is a thin one. */
static int give_line(struct figure *figure, const struct line *line)
{
    g_autofree char *shortened = format_shortened(line->label, LABEL_CHARACTERS_MAX, line->style);
    size_t style = (line->style - 1) % STYLES + 1;
    figure_block(figure, line->label);
    give_points(figure, line->points, shortened, style);
    if (line->thin_points->len == 0)
        return 1;
    figure_block(figure, "its thin line");
    give_points(figure, line->thin_points, "", STYLES + style);
    return 2;
}

static void give_rules(struct figure *figure, const struct lines *lines)
{
    for (const struct rule *rule = lines->rules; rule < lines->rules + lines->rule_count; rule++) {
        double lane =
            0; /* the rightmost has the highest, so that its name passes over the others */
        for (const struct rule *other = lines->rules; other < lines->rules + lines->rule_count;
             other++)
            lane += other->x > rule->x || (other->x == rule->x && other < rule);
        figure_append_number(figure, "rule_x", rule->x);
        figure_append_number(figure, "rule_top", 1 - lane * LANE_HEIGHT);
        figure_append_number(figure, "rule_style", (double)rule->style);
        figure_append_text(figure, "rule_name", rule->name);
    }
}

static double lanes_height(const struct panel *panel)
{
    for (size_t i = 0; i < panel->lines->len; i++)
        if (((const struct line *)panel->lines->pdata[i])->bands->len > 0)
            return fmin(LANE_HEIGHT * panel->lines->len, LANES_HEIGHT_MAX);
    return 0;
}

/* A band bears its name where there is room for it. */
static void give_bands(struct figure *figure, const struct panel *panel, double axis_width)
{
    double height = lanes_height(panel) / panel->lines->len;
    size_t given = 0;
    figure_number(figure, "lane_height", height);
    for (size_t lane = 0; lane < panel->lines->len; lane++) {
        const struct line *line = panel->lines->pdata[lane];
        for (size_t i = 0; i < line->bands->len && given++ < BANDS_MAX; i++) {
            const struct band *band = &g_array_index(line->bands, struct band, i);
            bool has_room = height > 0.9 * LANE_HEIGHT &&
                            (band->to - band->from) / axis_width >
                                BAND_CHARACTER_WIDTH * (double)gnuplot_width(band->name);
            figure_append_number(figure, "band_from", band->from);
            figure_append_number(figure, "band_to", band->to);
            figure_append_number(figure, "band_lane", (double)lane);
            figure_append_number(figure, "band_style", (double)line->style);
            figure_append_text(figure, "band_name", has_room ? band->name : "");
        }
    }
}

static void give_marks(struct figure *figure, const struct panel *panel)
{
    double count = 0;
    figure_block(figure, "marks: x and style");
    for (size_t i = 0; i < panel->lines->len; i++) {
        const struct line *line = panel->lines->pdata[i];
        for (size_t j = 0; j < line->marks->len; j++, count++)
            FIGURE_ROW(figure, g_array_index(line->marks, double, j), (double)line->style);
    }
    figure_number(figure, "marks", count);
}

static void give_panels(struct figure *figure, const struct lines *lines)
{
    int panel_pixels = lines->panels->len > 1 ? 680 : 960;
    double lines_given = 0;
    double key_rows = 1;
    for (size_t number = 1; number <= lines->panels->len; number++) {
        const struct panel *panel = lines->panels->pdata[number - 1];
        struct extent extent = {
            .least_x = INFINITY, .least_y = INFINITY, .lanes_height = lanes_height(panel)};
        figure_append_number(figure, "first_line", lines_given + 1);
        for (size_t i = 0; i < panel->lines->len; i++) {
            extend(&extent, lines, panel->lines->pdata[i]);
            lines_given += give_line(figure, panel->lines->pdata[i]);
        }
        figure_append_number(figure, "last_line", lines_given);
        for (size_t i = 0; number == 1 && i < lines->rule_count; i++) {
            extent.least_x = fmin(extent.least_x, lines->rules[i].x);
            extent.lanes_height += LANE_HEIGHT;
        }
        figure_append_text(figure, "note", panel->note);
        double axis_width = give_scales(figure, lines, &extent, number);
        if (number == 1)
            give_bands(figure, panel, axis_width);

        double entry = KEY_SAMPLE_PIXELS + KEY_CHARACTER_PIXELS * (double)extent.widest_label;
        key_rows = fmax(key_rows, ceil(panel->lines->len / fmax(1, floor(panel_pixels / entry))));
    }
    give_marks(figure, lines->panels->pdata[0]);
    give_rules(figure, lines);
    figure_number(figure, "key_rows", key_rows);
    figure_size(figure, panel_pixels * (int)lines->panels->len,
                580 + KEY_ROW_PIXELS * (int)key_rows);
}

bool lines_draw(struct lines *lines, const char *directory, const char *name, const char *foot,
                struct failure *why)
{
    for (guint i = lines->panels->len; i-- > 0;)
        if (!tidy_panel(lines->panels->pdata[i]))
            g_ptr_array_remove_index(lines->panels, i);
    bool drawn = true;
    if (lines->panels->len > 0) {
        struct figure *figure = figure_new(directory, name, "lines");
        figure_text(figure, "heading", lines->heading);
        figure_foot(figure, foot);
        figure_text(figure, "x_label", lines->x.label);
        figure_text(figure, "y_label", lines->y.label);
        figure_number(figure, "x_log", lines->x.logarithmic);
        figure_number(figure, "y_log", lines->y.logarithmic);
        give_panels(figure, lines);
        drawn = figure_draw(figure, why);
    }
    g_ptr_array_unref(lines->panels);
    json_decref(lines->labels);
    g_free(lines->heading);
    g_free(lines);
    return drawn;
}
