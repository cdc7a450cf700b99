/*
 * The three plots of 3n+1 against the last integer. Where several ranges were run, each point is
 * a run of its own. Otherwise the points are the moments at which one run passed round numbers.
 */
#include "tools/program/present/plots.h"

#include "tools/program/results/field.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>

#define EARLIEST_MOMENT 1e-3 /* of the starts; before it, a run shows only its start-up */

struct range_plot {
    const char *name;
    const char *heading;
    struct axis y;
    const char *field;   /* of a whole run */
    const char *counter; /* of a moment within it; NULL for the time itself */
};

static const struct range_plot range_plots[] = {
    {"elapsed",
     "3n+1: elapsed time",
     {"elapsed time (lower is better)", "s", true},
     "elapsed_s",
     NULL},
    {"reads", "3n+1: reads per second", {"reads per second", "", true}, "reads_per_s", "reads"},
    {"updates",
     "3n+1: updates per second",
     {"updates per second", "", true},
     "updates_per_s",
     "updates"},
};

/* A narrow range high up, such as one near 2^64, would be a single dot against its last integer. */
static bool counts_starts(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        if (field_number(item->run, "first") > 1 &&
            field_number(item->run, "last") < 2 * field_number(item->run, "first"))
            return true;
    return false;
}

static double position(const struct cases *cases, const json_t *run, double starts)
{
    return counts_starts(cases) ? starts : field_number(run, "first") - 1 + starts;
}

static const json_t *moments_of(const json_t *run)
{
    return field(run, json_array_size(field(run, "milestones")) ? "milestones" : "samples");
}

/* The median over the repeats that passed `starts`. */
static struct estimate at_moment(const struct result_case *item, const struct range_plot *plot,
                                 double starts)
{
    double *values = memory_allocate(json_array_size(item->scored), sizeof *values);
    size_t count = 0;
    for (size_t run = 0; run < json_array_size(item->scored); run++) {
        size_t index;
        const json_t *moment;
        json_array_foreach (moments_of(json_array_get(item->scored, run)), index, moment) {
            double t_s = field_number(moment, "t_s");
            double value = plot->counter ? field_number(moment, plot->counter) / t_s : t_s;
            if (field_number(moment, "starts") == starts && isfinite(value)) {
                values[count++] = value;
                break;
            }
        }
    }
    struct estimate median = stats_median(values, count);
    free(values);
    return median;
}

static void add_case(struct lines *lines, const struct cases *cases, const struct result_case *item,
                     const struct range_plot *plot, bool with_moments)
{
    double all_starts = run_starts(item->run);
    size_t index;
    const json_t *moment;
    json_array_foreach (moments_of(item->run), index, moment) {
        double starts = field_number(moment, "starts");
        if (with_moments && starts >= all_starts * EARLIEST_MOMENT && starts < all_starts)
            lines_point(lines, position(cases, item->run, starts), at_moment(item, plot, starts));
    }
    lines_point(lines, position(cases, item->run, all_starts),
                case_median(item, &METRIC_FIELD("", "", plot->field)));
}

static bool has_several_ranges(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        for (const struct result_case *earlier = cases->items; earlier < item; earlier++)
            if (earlier->series == item->series && json_array_size(earlier->scored) > 0 &&
                json_array_size(item->scored) > 0)
                return true;
    return false;
}

static void plot_range(struct canvas *canvas, const struct range_plot *plot)
{
    const struct cases *cases = canvas->cases;
    bool separate_runs = has_several_ranges(cases);
    struct axis x = {counts_starts(cases) ? "number of starts" : "last integer", "", true};
    struct lines *lines = lines_new(plot->heading, x, plot->y);

    char *note = text_format("%s%s",
                             separate_runs ? "Each point is a separate run"
                                           : "Points are moments within one run",
                             cases_are_repeated(canvas->cases) ? ": median and 95% interval" : "");
    lines_panel(lines, note);
    free(note);
    for (size_t series = 0; series < cases->series_count; series++) {
        bool begun = false;
        FOR_EACH_CASE (item, cases) {
            if (item->series != series || json_array_size(item->scored) == 0)
                continue;
            if (!begun)
                lines_line(lines, item->series_label);
            begun = true;
            add_case(lines, cases, item, plot, !separate_runs);
        }
    }
    canvas_add_published(canvas, lines, "last", &METRIC_FIELD("", "", plot->field));
    canvas_draw_lines(canvas, lines, plot->name, "");
}

void plot_ranges(struct canvas *canvas)
{
    for (size_t i = 0; i < COUNT_OF(range_plots); i++)
        plot_range(canvas, &range_plots[i]);
}
