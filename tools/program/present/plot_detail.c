/*
 * Plots that look inside a run: over time, by percentile, and where the time went. Each shows the
 * cases of the headline group, by their runs with the median score.
 */
#include "tools/program/present/plots.h"

#include "tools/program/present/bars.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIME_AXIS ((struct axis){"time since the start", "s", false})

static struct estimate exactly(double value)
{
    return (struct estimate){value, NAN, NAN};
}

/* Returns how many epochs it marked. */
static size_t mark_epochs(struct lines *lines, const json_t *run)
{
    size_t marked = 0;
    size_t index;
    const json_t *member;
    json_array_foreach (field(run, "epochs"), index, member) {
        lines_mark(lines, field_number(member, "start_s"));
        marked++;
    }
    if (marked > 0)
        return marked;

    const json_t *samples = field(run, "samples");
    for (size_t i = 1; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        if (field_number(sample, "epochs") >
            field_number(json_array_get(samples, i - 1), "epochs")) {
            lines_mark(lines, field_number(sample, "t_s"));
            marked++;
        }
    }
    return marked;
}

struct time_plot {
    const char *name;
    const char *heading;
    const char *samples; /* the run's array */
    const char *key;     /* of each sample */
    bool is_total;       /* since the start, so that its rate is drawn */
    struct axis y;
};

/* Of those that share a name, the first that the samples allow is drawn. */
static const struct time_plot time_plots[] = {
    {"throughput",
     "Throughput over time",
     "samples",
     "operations",
     true,
     {"operations per second", "", false}},
    {"throughput",
     "Throughput over time",
     "samples",
     "updates",
     true,
     {"updates per second", "", false}},
    {"throughput",
     "Throughput over time",
     "samples",
     "bytes",
     true,
     {"bytes per second", "B/s", false}},
    {"latency-over-time",
     "Worst latency over time",
     "samples",
     "max_us",
     false,
     {"slowest operation in each interval", "us", true}},
    {"device",
     "Writes to the device over time",
     "system.samples",
     "write_bytes_per_s",
     false,
     {"bytes per second", "B/s", false}},
    {"iowait",
     "I/O wait over time",
     "system.samples",
     "iowait_percent",
     false,
     {"share of the CPUs' time", "%", false}},
};

static bool can_draw(const struct result_case *item, const struct time_plot *plot)
{
    size_t usable = 0;
    size_t index;
    const json_t *sample;
    json_array_foreach (field(item->run, plot->samples), index, sample)
        usable += field_number(sample, plot->key) > 0;
    return usable >= 2;
}

static void add_samples(struct lines *lines, const json_t *run, const struct time_plot *plot)
{
    const json_t *samples = field(run, plot->samples);
    double before_s = 0;
    double total_before = 0;
    size_t index;
    const json_t *sample;
    json_array_foreach (samples, index, sample) {
        double t_s = field_number(sample, "t_s");
        double value = field_number(sample, plot->key);
        if (!plot->is_total) {
            lines_point(lines, t_s, exactly(value));
            continue;
        }
        /* A sliver of an interval, as at a run's end, would give a wild rate. */
        if (isnan(value) || t_s - before_s <= 0.25 * t_s / (double)(index + 1))
            continue;
        lines_point(lines, t_s, exactly((value - total_before) / (t_s - before_s)));
        before_s = t_s;
        total_before = value;
    }
}

static char *detail_note(const struct canvas *canvas)
{
    const char *range = "";
    FOR_EACH_CASE (item, canvas->cases)
        if (case_is_headline(canvas->cases, item))
            range =
                field_text(item->identity, field(item->identity, "range") ? "range" : "workload");
    return text_format("%s%s", range, typical_run_remark(canvas->cases));
}

/*
 * The machine is sampled from before a workload loads its data, but epochs are timed from after.
 * Only 3n+1, which loads nothing, has the two clocks nearly in step.
 */
static bool shares_clock_with_epochs(const struct time_plot *plot, const json_t *run)
{
    return strcmp(plot->samples, "samples") == 0 || run_is_collatz(run);
}

static bool plot_over_time(struct canvas *canvas, const struct time_plot *plot)
{
    bool possible = false;
    FOR_EACH_CASE (item, canvas->cases)
        possible = possible || (case_is_headline(canvas->cases, item) && can_draw(item, plot));
    if (!possible)
        return false;

    char *note = detail_note(canvas);
    struct lines *lines = lines_new(plot->heading, TIME_AXIS, plot->y);
    lines_panel(lines, note);
    size_t epochs = 0;
    FOR_EACH_CASE (item, canvas->cases)
        if (case_is_headline(canvas->cases, item)) {
            lines_line(lines, item->series_label);
            add_samples(lines, item->run, plot);
            if (shares_clock_with_epochs(plot, item->run))
                epochs += mark_epochs(lines, item->run);
        }
    if (epochs > 0)
        lines_extend_note(lines, "; triangles mark epochs");
    canvas_draw_lines(canvas, lines, plot->name, "");
    free(note);
    return true;
}

static void plot_latency(struct canvas *canvas, const char *operation)
{
    char *heading = text_format("Latency distribution: %s", operation);
    char *note = detail_note(canvas);
    struct lines *lines =
        lines_new(heading, (struct axis){"share of operations", AXIS_PERCENTILES, true},
                  (struct axis){"that took at most", "us", true});
    lines_panel(lines, note);
    FOR_EACH_CASE (item, canvas->cases) {
        if (!case_is_headline(canvas->cases, item))
            continue;
        const json_t *latency = json_object_get(field(item->run, "latency_us"), operation);
        lines_line(lines, item->series_label);
        for (size_t i = 0; i < PERCENTILE_COUNT; i++)
            lines_point(lines, percentiles[i].one_in > 0 ? percentiles[i].one_in : AXIS_MAXIMUM,
                        exactly(percentile_us(latency, &percentiles[i])));
    }
    canvas_draw_lines(canvas, lines, "latency", operation);
    free(note);
    free(heading);
}

static void plot_latencies(struct canvas *canvas)
{
    struct text_list operations = {0};
    FOR_EACH_CASE (item, canvas->cases) {
        const char *operation;
        const json_t *latency;
        json_object_foreach (field(item->run, "latency_us"), operation, latency)
            if (field(latency, "max") && !text_list_contains(&operations, operation))
                text_list_add(&operations, operation);
    }
    for (size_t i = 0; i < operations.count; i++)
        plot_latency(canvas, operations.items[i]);
    text_list_free(&operations);
}

static void plot_time_split(struct canvas *canvas)
{
    char *name = canvas_name(canvas, "time-split", "");
    char *note = detail_note(canvas);
    struct bars *bars = bars_new(canvas->directory, name, "Where the workers' time went");
    bars_panel(bars, note);
    bars_section(bars, "", 100);
    for (size_t part = 0; part < TIME_PART_COUNT; part++)
        bars_legend(bars, time_parts[part].name);
    FOR_EACH_CASE (item, canvas->cases) {
        double percent[TIME_PART_COUNT];
        if (case_is_headline(canvas->cases, item) && time_split_of(item, percent))
            bars_stacked(bars, item->series_label, percent, TIME_PART_COUNT);
    }
    struct failure why;
    canvas_note(canvas, bars_draw(bars, &why), &why);
    free(note);
    free(name);
}

void plot_details(struct canvas *canvas)
{
    struct text_list drawn = {0};
    for (const struct time_plot *plot = time_plots; plot < time_plots + COUNT_OF(time_plots);
         plot++)
        if (!text_list_contains(&drawn, plot->name) && plot_over_time(canvas, plot))
            text_list_add(&drawn, plot->name);
    text_list_free(&drawn);
    plot_latencies(canvas);
    plot_time_split(canvas);
}
