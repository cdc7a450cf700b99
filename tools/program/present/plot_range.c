/*
 * A workload's curves against the last integer. Where several ranges were run, each point is a run
 * of its own. Otherwise the points are the moments at which one run passed round numbers.
 */
#include "tools/program/present/plots.h"

#include "tools/program/results/field.h"

#include <math.h>

#define EARLIEST_MOMENT 1e-3 /* of the range; before it, a run shows only its start-up */

struct range_plot {
    const struct display_curve *curve;
    const char *count; /* the key under which a moment says how much of the range is done */
    bool from_zero;    /* x is that count, not the last integer */
    bool separate_runs;
};

/* A narrow range high up, such as one near 2^64, would be a single dot against its last integer. */
static bool has_narrow_range(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        if (field_number(item->run, "first") > 1 &&
            field_number(item->run, "last") < 2 * field_number(item->run, "first"))
            return true;
    return false;
}

static const json_t *moments_of(const json_t *run)
{
    return field(run, json_array_size(field(run, "milestones")) ? "milestones" : "samples");
}

/* The median over the repeats that passed `done`. */
static struct estimate at_moment(const struct result_case *item, const struct range_plot *plot,
                                 double done)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (size_t run = 0; run < json_array_size(item->scored); run++) {
        size_t index;
        const json_t *moment;
        json_array_foreach (moments_of(json_array_get(item->scored, run)), index, moment) {
            double t_s = field_number(moment, "t_s");
            double value =
                plot->curve->count ? field_number(moment, plot->curve->count) / t_s : t_s;
            if (field_number(moment, plot->count) == done && isfinite(value)) {
                g_array_append_val(values, value);
                break;
            }
        }
    }
    return stats_median((void *)values->data, values->len);
}

static void add_case(struct lines *lines, const struct result_case *item,
                     const struct range_plot *plot)
{
    double offset = plot->from_zero ? 0 : field_number(item->run, "first") - 1;
    double all = run_range_done(item->run);
    size_t index;
    const json_t *moment;
    json_array_foreach (moments_of(item->run), index, moment) {
        double done = field_number(moment, plot->count);
        if (!plot->separate_runs && done >= all * EARLIEST_MOMENT && done < all)
            lines_point(lines, offset + done, at_moment(item, plot, done));
    }
    lines_point(lines, offset + all, case_median(item, &METRIC_FIELD("", "", plot->curve->field)));
}

static void plot_range(struct canvas *canvas, const struct range_plot *plot)
{
    const struct display_curve *curve = plot->curve;
    g_autofree char *heading = g_strdup_printf("%s: %s", canvas->title, curve->heading);
    g_autofree char *x_label =
        plot->from_zero ? g_strdup_printf("number of %s", plot->count) : g_strdup("last integer");
    struct lines *lines = lines_new(heading, (struct axis){x_label, "", true},
                                    (struct axis){curve->axis, curve->unit, true});
    lines_panel(lines, plot->separate_runs ? "Each point is a separate run"
                                           : "Points are moments within one run");
    if (canvas->cases->repeated)
        lines_extend_note(lines, ": median and 95% interval of the repeats");
    FOR_EACH_CASE (item, canvas->cases)
        if (case_is_scored(item)) {
            lines_line(lines, item->series_label);
            add_case(lines, item, plot);
        }
    canvas_add_published(canvas, lines, "last", &METRIC_FIELD("", "", curve->field));
    canvas_draw_lines(canvas, lines, curve->name, "");
}

static bool has_several_ranges(const struct cases *cases)
{
    g_autoptr(GHashTable) series = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_CASE (item, cases)
        if (case_is_scored(item) && !g_hash_table_add(series, item->series_label))
            return true;
    return false;
}

void plot_ranges(struct canvas *canvas)
{
    const struct cases *cases = canvas->cases;
    struct range_plot plot = {cases->display->curves, cases->display->range_count,
                              has_narrow_range(cases), has_several_ranges(cases)};
    for (; plot.curve && plot.curve->name; plot.curve++)
        plot_range(canvas, &plot);
}
