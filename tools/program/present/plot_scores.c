/* Plots the ranked metrics: as bars, and as lines against a setting that was swept. */
#include "tools/program/present/plots.h"

#include "tools/program/present/format.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"

#include <math.h>

#define SWEEP_VALUES_MIN 3

/* With no rival to stand against, a case's phases are compared with each other, on one scale. */
static void add_lone_case(struct bars *bars, const struct cases *cases,
                          const struct result_case *item)
{
    double most = 0;
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks)
            most = fmax(most, bars_reach(case_median(item, metric)));
    bars_section(bars, item->series_label, most);
    FOR_EACH_METRIC (metric, cases) {
        struct estimate median = case_median(item, metric);
        if (metric->ranks && !isnan(median.value))
            bars_bar(bars, metric->phase, median, format_quantity(median.value, metric->unit).text);
    }
}

/* `metric` ranks; `shown` is what the bars measure, which may be the more telling time. */
static void add_section(struct bars *bars, const struct cases *cases, const struct metric *metric,
                        const struct metric *shown)
{
    double most = 0;
    FOR_EACH_CASE (item, cases->headline)
        most = fmax(most, bars_reach(case_median(item, shown)));
    g_autofree char *name = format_metric(metric);
    g_autofree char *with_unit = format_heading(name, metric->unit);
    g_autofree char *heading = g_strdup_printf("%s, %s is better", with_unit,
                                               metric->lower_is_better ? "lower" : "higher");
    const struct result_case *baseline = group_baseline(cases->headline, metric);
    if (!baseline)
        return;
    bars_section(bars, common_metric(cases) ? metric->phase : heading, most);

    FOR_EACH_CASE (item, cases->headline) {
        if (!case_has(item, metric))
            continue;
        struct estimate median = case_median(item, shown);
        double ratio = case_verdict(item, baseline, metric).ratio.value;
        g_autoptr(GString) text = g_string_new(format_quantity(median.value, shown->unit).text);
        if (item != baseline && !isnan(ratio))
            g_string_append_printf(text, "  (%s)", format_quantity(ratio, "x").text);
        bars_bar(bars, item->series_label, median, text->str);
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
        g_autofree char *name = identity_value("", json_array_get(columns, index));
        bars_bar(bars, name, (struct estimate){json_number_value(value), NAN, NAN},
                 format_published(value).text);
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
        g_autofree char *note = g_strdup_printf("Published: %s", field_text(published, "title"));
        bars_panel(bars, note);
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_published_row(bars, field(published, "columns"), json_array_get(rows, i));
    }
}

/* `common` is what all the bars measure, or NULL. */
static char *bars_note(const struct cases *cases, const struct metric *common, size_t contenders)
{
    GString *note = g_string_new(!common                   ? "Measured"
                                 : common->lower_is_better ? "Lower is better"
                                                           : "Higher is better");
    g_string_append(note, cases->repeated ? "; median, 95% interval" : "; one run each");
    if (contenders > 1)
        g_string_append_printf(note, "; (2×) is twice as %s as the first",
                               common && metric_is_speed(common) ? "fast" : "good");
    return g_string_free(note, false);
}

static void plot_bars(struct canvas *canvas)
{
    const struct cases *cases = canvas->cases;
    const struct result_case *example = NULL;
    size_t contenders = 0;
    bool cut_short = false;
    FOR_EACH_CASE (item, cases->headline)
        if (case_is_scored(item)) {
            example = item;
            contenders++;
            for (size_t i = 0; i < json_array_size(item->scored); i++)
                cut_short |= field_is_true(json_array_get(item->scored, i), "time_limited");
        }
    size_t scores = 0;
    FOR_EACH_METRIC (metric, cases)
        scores += metric->ranks;
    bool by_phase = contenders == 1 && scores > 1 && common_metric(cases);
    /* A bar with nothing beside it says no more than its number. */
    if (!example || (contenders == 1 && !by_phase && !field(cases->document, "study")))
        return;

    const struct metric *timed =
        cases->display->range_score && scores == 1 && !cut_short ? &metric_total_s : NULL;
    const struct metric *common = timed ? timed : common_metric(cases);
    const char *range = field_text(example->identity, "range");
    g_autofree char *measure =
        common ? format_heading(common->name, common->unit) : g_strdup("scores");
    g_autoptr(GString) heading = g_string_new("");
    g_string_printf(heading, "%s%s%s: %s", canvas->title, *range ? " at " : "", range, measure);
    if (scores > 1 && !by_phase)
        g_string_append_printf(heading, ", each %sto its own scale", common ? "phase " : "");
    g_autofree char *note = bars_note(cases, common, contenders);
    g_autofree char *name = canvas_name(canvas, "scores", "");
    struct bars *bars = bars_new(canvas->directory, name, heading->str);
    bars_panel(bars, note);
    if (by_phase)
        add_lone_case(bars, cases, example);
    FOR_EACH_METRIC (metric, cases)
        if (metric->ranks && !by_phase)
            add_section(bars, cases, metric, timed ? timed : metric);
    add_published(bars, cases->document);
    canvas_draw_bars(canvas, bars);
}

/* The numeric setting that takes the most values, if they are enough for a line. */
static const char *swept_setting(const struct cases *cases)
{
    const char *swept = NULL;
    size_t most_values = SWEEP_VALUES_MIN - 1;
    const char *key;
    const json_t *unused;
    json_object_foreach (cases->varying, key, unused) {
        json_auto_t *seen = json_object();
        size_t values = 0;
        FOR_EACH_CASE (item, cases->headline) {
            const json_t *value = json_object_get(item->identity, key);
            values += case_is_scored(item) && json_is_number(value) && field_is_new(seen, value);
        }
        if (values > most_values && *key != IDENTITY_DETAIL) {
            most_values = values;
            swept = key;
        }
    }
    return swept;
}

/* `labels` name the cases without that setting, so that those of one line share a name. */
static void plot_sweep(struct canvas *canvas, const char *key, GStrv labels,
                       const struct metric *metric)
{
    const struct cases *cases = canvas->cases;
    bool positive = true;
    FOR_EACH_CASE (item, cases)
        positive = positive && field_number(item->identity, key) != 0;

    g_autofree char *setting = identity_name(key);
    g_autofree char *name = format_metric(metric);
    g_autofree char *heading = g_strdup_printf("%s: %s against %s", canvas->title, name, setting);
    g_autofree char *measure = format_heading(metric->name, metric->unit);
    g_autofree char *y_label =
        g_strdup_printf("%s, %s is better", measure, metric->lower_is_better ? "lower" : "higher");
    g_autofree char *word = g_strdup_printf("by-%s", setting);
    const char *x_unit = g_str_has_suffix(key, "_bytes") ? "B" : "";

    struct lines *lines =
        lines_new(heading, (struct axis){*x_unit ? setting : key, x_unit, positive},
                  (struct axis){y_label, metric->unit, false});
    lines_tics_at_points(lines);
    const char *range = field_text(cases->headline->items->identity, "range");
    g_autofree char *note =
        g_strdup_printf("Measured%s%s: %s", *range ? " at " : "", range,
                        cases->repeated ? "median and 95% interval" : "one run for each point");
    lines_panel(lines, note);
    FOR_EACH_CASE (item, cases->headline) {
        lines_line(lines, labels[item - cases->items]);
        lines_point(lines, field_number(item->identity, key), case_median(item, metric));
    }
    canvas_add_published(canvas, lines, key, metric);
    canvas_draw_lines(canvas, lines, word, metric->phase);
}

void plot_scores(struct canvas *canvas)
{
    plot_bars(canvas);
    const char *key = swept_setting(canvas->cases);
    g_auto(GStrv) labels = key ? cases_labels(canvas->cases, key) : NULL;
    if (key)
        canvas_mark_unsafe(canvas->cases, labels);
    FOR_EACH_METRIC (metric, canvas->cases)
        if (key && metric->ranks)
            plot_sweep(canvas, key, labels, metric);
}
