/* Plots that look inside the typical runs of the headline group: by percentile, and by kind of
 * wait. */
#include "tools/program/present/plots.h"

#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"

#include <math.h>

static void plot_latency(struct canvas *canvas, const char *operation, const char *note)
{
    g_autofree char *heading = g_strdup_printf("Latency distribution: %s", operation);
    struct lines *lines = lines_new(
        heading, (struct axis){"share of the operations that were timed", AXIS_PERCENTILES, true},
        (struct axis){"that took at most", "us", true});
    lines_panel(lines, note);
    FOR_EACH_CASE (item, canvas->cases->headline) {
        if (!case_is_scored(item))
            continue;
        const json_t *latency = json_object_get(field(item->run, "latency_us"), operation);
        lines_line(lines, item->series_label);
        for (size_t i = 0; i < PERCENTILE_COUNT; i++)
            lines_point(lines, percentiles[i].one_in > 0 ? percentiles[i].one_in : AXIS_MAXIMUM,
                        (struct estimate){percentile_us(latency, &percentiles[i]), NAN, NAN});
    }
    canvas_draw_lines(canvas, lines, "latency", operation);
}

static void plot_time_split(struct canvas *canvas, const char *note)
{
    g_autofree char *name = canvas_name(canvas, "time-split", "");
    struct bars *bars = bars_new(canvas->directory, name, "Where the workers' time went");
    bars_panel(bars, note);
    bars_section(bars, "", 100);
    for (size_t part = 0; part < TIME_PART_COUNT; part++)
        bars_legend(bars, time_parts[part].name);
    FOR_EACH_CASE (item, canvas->cases->headline) {
        double percent[TIME_PART_COUNT];
        if (time_split_of(item, percent))
            bars_stacked(bars, item->series_label, percent, TIME_PART_COUNT);
    }
    canvas_draw_bars(canvas, bars);
}

void plot_details(struct canvas *canvas)
{
    g_autofree char *note = canvas_typical_note(canvas);
    json_auto_t *operations = json_object();
    FOR_EACH_CASE (item, canvas->cases->headline)
        json_object_update_missing(operations, field(item->run, "latency_us"));
    const char *operation;
    const json_t *unused;
    json_object_foreach (operations, operation, unused)
        plot_latency(canvas, operation, note);
    plot_time_split(canvas, note);
}
