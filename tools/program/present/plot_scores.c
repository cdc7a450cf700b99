/* Plots the ranked metrics: as bars, and as lines against a setting that was swept. */
#include "tools/program/present/plots.h"

#include "tools/program/present/bars.h"
#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SWEEP_VALUES_MIN 3

/* The one metric that all ranked ones are phases of, or NULL. */
static const struct metric *common_metric(const struct cases *cases)
{
    const struct metric *common = NULL;
    FOR_EACH_METRIC (metric, cases) {
        if (metric->ranks && common && strcmp(metric->name, common->name) != 0)
            return NULL;
        common = metric->ranks ? metric : common;
    }
    return common;
}

static const char *workload_title(const json_t *run)
{
    return run_is_collatz(run) ? "3n+1" : field_text(run, "workload");
}

/* The length of a bar with its interval, which is cut short if it would dwarf the bars. */
static double reach(struct estimate median)
{
    return fmin(fmax(median.value, median.high), 2 * median.value);
}

/* With no rival to stand against, a case's phases are compared with each other, on one scale. */
static void add_lone_case(struct bars *bars, const struct cases *cases,
                          const struct result_case *item)
{
    double most = 0;
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks)
            most = fmax(most, reach(case_median(item, metric)));
    bars_section(bars, item->series_label, most);
    FOR_EACH_METRIC (metric, cases) {
        struct estimate median = case_median(item, metric);
        if (metric->ranks && !isnan(median.value))
            bars_bar(bars, metric->phase, median, format_quantity(median.value, metric->unit).text);
    }
}

/* `metric` ranks; `shown` is what the bars measure, which for 3n+1 is the more telling time. */
static void add_section(struct bars *bars, const struct cases *cases, const struct metric *metric,
                        const struct metric *shown)
{
    double most = 0;
    FOR_EACH_CASE (item, cases)
        if (case_is_headline(cases, item))
            most = fmax(most, reach(case_median(item, shown)));
    char *heading = text_copy(metric->phase);
    if (!common_metric(cases)) {
        char *name = format_heading(metric->name, metric->unit);
        text_append(&heading, "%s%s, %s is better", *heading ? ": " : "", name,
                    metric->lower_is_better ? "lower" : "higher");
        free(name);
    }
    bars_section(bars, heading, most);
    free(heading);

    FOR_EACH_CASE (item, cases) {
        if (!case_is_headline(cases, item) || !case_has(item, metric))
            continue;
        struct estimate median = case_median(item, shown);
        const struct result_case *baseline = cases_baseline(cases, item, metric);
        char *text = text_copy(format_quantity(median.value, shown->unit).text);
        if (item != baseline)
            text_append(&text, "  (%s)",
                        format_quantity(case_speedup(item, baseline, metric).value, "x").text);
        bars_bar(bars, item->series_label, median, text);
        free(text);
    }
}

static void add_published_row(struct bars *bars, const json_t *columns, const json_t *row)
{
    size_t index;
    const json_t *value;
    double most = 0;
    json_array_foreach (field(row, "values"), index, value)
        most = fmax(most, json_number_value(value));
    bars_section(bars, field_text(row, "label"), most);

    json_array_foreach (field(row, "values"), index, value) {
        char *name = identity_value("", json_array_get(columns, index));
        bars_bar(bars, name, (struct estimate){json_number_value(value), NAN, NAN},
                 format_published(value).text);
        free(name);
    }
}

static void add_published(struct bars *bars, const json_t *document)
{
    size_t index;
    const json_t *published;
    json_array_foreach (field(document, "study.published"), index, published) {
        const json_t *rows = field(published, "rows");
        if (*field_text(published, "x") || json_array_size(rows) == 0)
            continue;
        char *note = text_format("Published: %s", field_text(published, "title"));
        bars_panel(bars, note);
        free(note);
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_published_row(bars, field(published, "columns"), json_array_get(rows, i));
    }
}

/* `common` is what all the bars measure, or NULL. */
static char *bars_note(const struct cases *cases, const struct metric *common, size_t contenders)
{
    char *note = text_copy(!common                   ? "Measured"
                           : common->lower_is_better ? "Lower is better"
                                                     : "Higher is better");
    if (cases_are_repeated(cases))
        text_append(&note, "; median, 95%% interval");
    if (contenders > 1)
        text_append(&note, "; (2×) is twice as %s as the first",
                    common && metric_is_speed(common) ? "fast" : "good");
    return note;
}

static void plot_bars(struct canvas *canvas)
{
    const struct cases *cases = canvas->cases;
    const struct result_case *example = NULL;
    size_t contenders = 0;
    bool cut_short = false;
    FOR_EACH_CASE (item, cases)
        if (case_is_headline(cases, item)) {
            example = item;
            contenders++;
            cut_short = cut_short || field_is_true(item->run, "time_limited");
        }
    size_t scores = 0;
    FOR_EACH_METRIC (metric, cases)
        scores += metric->ranks;
    bool by_phase = contenders == 1 && scores > 1 && common_metric(cases);
    /* A bar with nothing beside it says no more than its number. */
    if (!example || (contenders == 1 && !by_phase && !field(cases->document, "study")))
        return;

    bool collatz = run_is_collatz(example->run);
    const struct metric *timed = collatz && !cut_short ? &metric_total_s : NULL;
    const struct metric *common = timed ? timed : common_metric(cases);
    char *measure = common ? format_heading(common->name, common->unit) : text_copy("scores");
    char *heading =
        text_format("%s%s: %s", collatz ? "3n+1 at " : "",
                    field_text(example->identity, collatz ? "range" : "workload"), measure);
    if (scores > 1 && !by_phase)
        text_append(&heading, ", each %sto its own scale", common ? "phase " : "");
    char *note = bars_note(cases, common, contenders);
    char *name = canvas_name(canvas, "scores", "");
    struct bars *bars = bars_new(canvas->directory, name, heading);
    bars_panel(bars, note);
    if (by_phase)
        add_lone_case(bars, cases, example);
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks && !by_phase)
            add_section(bars, cases, metric, timed ? timed : metric);
    add_published(bars, cases->document);

    struct failure why;
    canvas_note(canvas, bars_draw(bars, &why), &why);
    free(name);
    free(note);
    free(heading);
    free(measure);
}

/* The numeric setting that takes the most values, if they are enough for a line. */
static const char *swept_setting(const struct cases *cases)
{
    const char *swept = NULL;
    size_t most_values = SWEEP_VALUES_MIN - 1;
    const char *key;
    const json_t *unused;
    json_object_foreach (cases->items->identity, key, unused) {
        json_t *values = json_array();
        FOR_EACH_CASE (item, cases) {
            const json_t *value = json_object_get(item->identity, key);
            if (case_is_headline(cases, item) && json_is_number(value) && *key != IDENTITY_DETAIL)
                field_intern(values, value);
        }
        if (json_array_size(values) > most_values) {
            most_values = json_array_size(values);
            swept = key;
        }
        json_decref(values);
    }
    return swept;
}

static void add_sweep_lines(struct lines *lines, const struct cases *cases, const char *key,
                            const struct metric *metric)
{
    struct text_list labels = {0};
    FOR_EACH_CASE (item, cases)
        text_list_take(&labels, cases_label(cases, item, key));

    struct text_list drawn = {0};
    for (size_t first = 0; first < cases->count; first++) {
        const char *label = labels.items[first];
        if (text_list_contains(&drawn, label))
            continue;
        text_list_add(&drawn, label);
        lines_line(lines, label);
        for (size_t i = first; i < cases->count; i++)
            if (case_is_headline(cases, &cases->items[i]) && strcmp(labels.items[i], label) == 0)
                lines_point(lines, field_number(cases->items[i].identity, key),
                            case_median(&cases->items[i], metric));
    }
    text_list_free(&drawn);
    text_list_free(&labels);
}

static void plot_sweep(struct canvas *canvas, const char *key, const struct metric *metric)
{
    bool positive = true;
    FOR_EACH_CASE (item, canvas->cases)
        positive = positive && field_number(item->identity, key) != 0;

    char *setting = identity_name(key);
    char *heading = text_format("%s%s%s: %s against %s", workload_title(canvas->cases->items->run),
                                *metric->phase ? ", " : "", metric->phase, metric->name, setting);
    char *y_label = format_heading(metric->name, metric->unit);
    text_append(&y_label, ", %s is better", metric->lower_is_better ? "lower" : "higher");
    char *word = text_format("by-%s", setting);
    const char *x_unit = text_ends_with(key, "_bytes") ? "B" : "";

    struct lines *lines =
        lines_new(heading, (struct axis){*x_unit ? setting : key, x_unit, positive},
                  (struct axis){y_label, metric->unit, false});
    lines_tics_at_points(lines);
    lines_panel(lines, cases_are_repeated(canvas->cases) ? "Measured: median and 95% interval"
                                                         : "Measured: one run for each point");
    add_sweep_lines(lines, canvas->cases, key, metric);
    canvas_add_published(canvas, lines, key, metric);
    canvas_draw_lines(canvas, lines, word, metric->phase);
    free(word);
    free(y_label);
    free(heading);
    free(setting);
}

void plot_scores(struct canvas *canvas)
{
    plot_bars(canvas);
    const char *key = swept_setting(canvas->cases);
    FOR_EACH_METRIC (metric, canvas->cases)
        if (key && metric->ranks)
            plot_sweep(canvas, key, metric);
}
