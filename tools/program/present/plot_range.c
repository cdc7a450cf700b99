/*
 * A workload's curves against the last integer. Where several ranges were run, each point is a run
 * of its own. Otherwise the points are the moments at which one run passed round numbers.
 *
 * A rate that is averaged from the start falls only slowly when the database outgrows memory. So a
 * thin line beside it has the rate of the last stretch alone, and rules mark where that happened.
 */
#include "tools/program/present/plots.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"

#include <math.h>

#define EARLIEST_MOMENT 1e-3 /* of the range; before it, a run shows only its start-up */
#define STRETCH 0.2 /* of what is done: the rate at a point is that of this much before it */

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

/* Two totals of a run at one moment. */
struct pair {
    double known, wanted;
};

static void narrow(struct pair around[2], struct pair moment, double known)
{
    if (isnan(moment.wanted))
        return;
    if (moment.known <= known && moment.known > around[0].known)
        around[0] = moment;
    if (moment.known >= known && !(moment.known >= around[1].known))
        around[1] = moment;
}

/* The total `wanted` when the total `key` reached `known`, between the nearest moments that the
 * run recorded. `end` has both at its end. NaN if it never got there. */
static double total_when(const json_t *run, const char *wanted, const char *key, double known,
                         struct pair end)
{
    struct pair around[2] = {{0, 0}, {NAN, NAN}};
    for (int list = 0; list < 2; list++) {
        size_t index;
        const json_t *moment;
        json_array_foreach (field(run, list ? "samples" : "milestones"), index, moment)
            narrow(around, (struct pair){field_number(moment, key), field_number(moment, wanted)},
                   known);
    }
    narrow(around, end, known);
    if (around[0].known == known)
        return around[0].wanted;
    double share = (known - around[0].known) / (around[1].known - around[0].known);
    return around[0].wanted + share * (around[1].wanted - around[0].wanted);
}

static double growth_in_stretch(const json_t *run, const struct range_plot *plot, const char *total,
                                double done)
{
    const struct pair no_end = {NAN, NAN}; /* the last sample is the end */
    return total_when(run, total, plot->count, done, no_end) -
           total_when(run, total, plot->count, done * (1 - STRETCH), no_end);
}

/* The median over the repeats. */
static double rate_at(const struct result_case *item, const struct range_plot *plot, double done)
{
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(double));
    size_t index;
    const json_t *run;
    json_array_foreach (item->scored, index, run) {
        double rate = growth_in_stretch(run, plot, plot->curve->count, done) /
                      growth_in_stretch(run, plot, "t_s", done);
        if (isfinite(rate))
            g_array_append_val(rates, rate);
    }
    return stats_median((void *)rates->data, rates->len).value;
}

/* Goes back from the end, stretch by stretch, as far as the samples are dense enough to tell. */
static void add_rates(struct lines *lines, const struct result_case *item,
                      const struct range_plot *plot, double offset)
{
    double done = run_range_done(item->run);
    double first_sample = field_number(json_array_get(field(item->run, "samples"), 0), plot->count);
    double earliest = plot->separate_runs ? done : fmax(first_sample, done * EARLIEST_MOMENT);
    do {
        lines_thin_point(lines, offset + done, rate_at(item, plot, done));
        done *= 1 - STRETCH;
    } while (done * (1 - STRETCH) >= earliest && done >= 1);
}

static void add_outgrown(struct lines *lines, const json_t *run, const struct range_plot *plot,
                         double offset, const char *what, double bytes)
{
    struct pair end = {field_number(run, "database_bytes"), run_range_done(run)};
    g_autofree char *name =
        g_strdup_printf("database outgrows %s, %s", what, format_quantity(bytes, "B").text);
    if (bytes > 0 && end.known > bytes && !field(run, "ranks"))
        lines_rule(lines, offset + total_when(run, plot->count, "database_bytes", bytes, end),
                   name);
}

static double offset_of(const struct result_case *item, const struct range_plot *plot)
{
    return plot->from_zero ? 0 : field_number(item->run, "first") - 1;
}

static void add_limits(struct lines *lines, const struct cases *cases,
                       const struct result_case *item, const struct range_plot *plot)
{
    const json_t *run = item->run;
    double machine_bytes =
        json_number_value(field_inherited(cases->document, run, "machine.memory_bytes"));
    double cap_bytes = field_number(item->identity, "memory_bytes");
    add_outgrown(lines, run, plot, offset_of(item, plot), "the pool",
                 field_number(run, "settings.buffers_bytes"));
    add_outgrown(lines, run, plot, offset_of(item, plot), "memory",
                 cap_bytes > 0 ? cap_bytes : machine_bytes);
}

static void add_case(struct lines *lines, const struct result_case *item,
                     const struct range_plot *plot)
{
    double offset = offset_of(item, plot);
    double all = run_range_done(item->run);
    size_t index;
    const json_t *moment;
    json_array_foreach (moments_of(item->run), index, moment) {
        double done = field_number(moment, plot->count);
        if (!plot->separate_runs && done >= all * EARLIEST_MOMENT && done < all)
            lines_point(lines, offset + done, at_moment(item, plot, done));
    }
    lines_point(lines, offset + all, case_median(item, &METRIC_FIELD("", "", plot->curve->field)));
    if (plot->curve->count)
        add_rates(lines, item, plot, offset);
}

static void plot_range(struct canvas *canvas, const struct range_plot *plot)
{
    const struct display_curve *curve = plot->curve;
    g_autofree char *heading =
        g_strdup_printf("%s: %s%s", canvas->title, curve->heading,
                        curve->count ? ", so far (thick) and at each point (thin)" : "");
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
            add_limits(lines, canvas->cases, item, plot);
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
