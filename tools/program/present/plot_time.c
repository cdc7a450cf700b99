/*
 * Plots over time, of the typical runs of the headline group.
 *
 * A run has two clocks. Its samples and epochs count only the timed phases, while the machine is
 * sampled all along. Its "spans" say when each phase ran by the machine's clock, so everything is
 * drawn on that one, set to 0 where timing begins. The load then lies to the left of 0.
 */
#include "tools/program/present/plots.h"

#include "tools/program/results/field.h"

#include <math.h>

struct time_plot {
    const char *name;
    const char *heading;
    const char *key; /* of each sample */
    bool of_machine; /* from system.samples */
    bool is_total;   /* since the start, so that its rate is drawn */
    struct axis y;
};

/* Of those that share a name, the first that the samples allow is drawn. */
static const struct time_plot time_plots[] = {
    {"throughput", "Throughput over time", "operations", .is_total = true,
     .y = {"operations per second", "", false}},
    {"throughput", "Throughput over time", "updates", .is_total = true,
     .y = {"updates per second", "", false}},
    {"throughput", "Throughput over time", "bytes", .is_total = true,
     .y = {"bytes per second", "B/s", false}},
    {"latency-over-time", "Worst latency over time", "max_us",
     .y = {"slowest operation in each interval", "us", true}},
    {"device", "Writes to the device over time", "write_bytes_per_s", .of_machine = true,
     .y = {"bytes per second", "B/s", false}},
    {"iowait", "I/O wait over time", "iowait_percent", .of_machine = true,
     .y = {"share of the CPUs' time", "%", false}},
};

static const json_t *samples_of(const json_t *run, const struct time_plot *plot)
{
    return field(run, plot->of_machine ? "system.samples" : "samples");
}

/* When timing began, by the machine's clock. NaN for an older run, which has no spans. */
static double origin_s(const json_t *run)
{
    size_t index;
    const json_t *span;
    json_array_foreach (field(run, "spans"), index, span)
        if (field_is_true(span, "timed"))
            return field_number(span, "start_s");
    return NAN;
}

/* Where a moment of the timed phases falls on the plot: later by the untimed gaps before it. */
static double place_of(const json_t *run, double timed_s)
{
    const double slack_s = 1e-3; /* a phase's last sample belongs to it, not to the next */
    double place = timed_s;
    double passed_s = 0;
    size_t index;
    const json_t *span;
    json_array_foreach (field(run, "spans"), index, span)
        if (field_is_true(span, "timed") && timed_s > passed_s + slack_s) {
            place = field_number(span, "start_s") - origin_s(run) + timed_s - passed_s;
            passed_s += field_number(span, "end_s") - field_number(span, "start_s");
        }
    return place;
}

static bool can_draw(const struct result_case *item, const struct time_plot *plot)
{
    size_t usable = 0;
    size_t index;
    const json_t *sample;
    json_array_foreach (samples_of(item->run, plot), index, sample)
        usable += field_number(sample, plot->key) > 0;
    return case_is_scored(item) && usable >= 2;
}

static void add_samples(struct lines *lines, const json_t *run, const struct time_plot *plot,
                        bool one_clock)
{
    double before_s = 0;
    double total_before = 0;
    size_t index;
    const json_t *sample;
    json_array_foreach (samples_of(run, plot), index, sample) {
        double t_s = field_number(sample, "t_s");
        double value = field_number(sample, plot->key);
        if (plot->is_total) {
            /* A sliver of an interval, as at a run's end, would give a wild rate. */
            if (isnan(value) || t_s - before_s <= 0.25 * t_s / (double)(index + 1))
                continue;
            double rate = (value - total_before) / (t_s - before_s);
            before_s = t_s;
            total_before = value;
            value = rate;
        }
        double x = !plot->of_machine ? place_of(run, t_s) : one_clock ? t_s - origin_s(run) : t_s;
        lines_point(lines, x, (struct estimate){value, NAN, NAN});
    }
}

/* Returns whether there is any. Without a list of them, the samples' counts tell. */
static bool mark_epochs(struct lines *lines, const json_t *run)
{
    const json_t *epochs = field(run, "epochs");
    for (size_t i = 0; i < json_array_size(epochs); i++)
        lines_mark(lines, place_of(run, field_number(json_array_get(epochs, i), "start_s")));
    if (json_array_size(epochs) > 0)
        return true;

    bool marked = false;
    const json_t *samples = field(run, "samples");
    for (size_t i = 1; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        if (field_number(sample, "epochs") >
            field_number(json_array_get(samples, i - 1), "epochs")) {
            lines_mark(lines, place_of(run, field_number(sample, "t_s")));
            marked = true;
        }
    }
    return marked;
}

static void mark_untimed(struct lines *lines, const json_t *run)
{
    size_t index;
    const json_t *span;
    json_array_foreach (field(run, "spans"), index, span)
        if (!field_is_true(span, "timed"))
            lines_band(lines, field_number(span, "start_s") - origin_s(run),
                       field_number(span, "end_s") - origin_s(run), field_text(span, "name"));
}

/* A band too short for its name is still named here. */
static char *time_label(const struct group *group)
{
    GString *label = g_string_new("time since timing began");
    json_auto_t *seen = json_object();
    FOR_EACH_CASE (item, group) {
        size_t index;
        const json_t *span;
        json_array_foreach (field(item->run, "spans"), index, span)
            if (!field_is_true(span, "timed") && field(span, "name") &&
                field_is_new(seen, field(span, "name")))
                g_string_append_printf(label, "%s%s",
                                       json_object_size(seen) > 1 ? ", " : "; bands mark ",
                                       field_text(span, "name"));
    }
    return g_string_free(label, false);
}

/* False if no case has samples for it. */
static bool draw(struct canvas *canvas, const struct time_plot *plot)
{
    bool possible = false;
    bool one_clock = true;
    FOR_EACH_CASE (item, canvas->cases->headline) {
        possible |= can_draw(item, plot);
        one_clock &= !plot->of_machine || !case_is_scored(item) || !isnan(origin_s(item->run));
    }
    if (!possible)
        return false;

    g_autofree char *label = time_label(canvas->cases->headline);
    struct axis x = {one_clock ? label : "time since the start, any load included", "s", false};
    struct lines *lines = lines_new(plot->heading, x, plot->y);
    g_autofree char *note = canvas_typical_note(canvas);
    lines_panel(lines, note);
    bool has_epochs = false;
    FOR_EACH_CASE (item, canvas->cases->headline) {
        if (!case_is_scored(item))
            continue;
        lines_line(lines, item->series_label);
        add_samples(lines, item->run, plot, one_clock);
        if (one_clock) {
            has_epochs |= mark_epochs(lines, item->run);
            mark_untimed(lines, item->run);
        }
    }
    if (has_epochs)
        lines_extend_note(lines, "; triangles mark epochs");
    canvas_draw_lines(canvas, lines, plot->name, "");
    return true;
}

void plot_over_time(struct canvas *canvas)
{
    const char *drawn = "";
    for (size_t i = 0; i < G_N_ELEMENTS(time_plots); i++)
        if (!g_str_equal(drawn, time_plots[i].name) && draw(canvas, &time_plots[i]))
            drawn = time_plots[i].name;
}
