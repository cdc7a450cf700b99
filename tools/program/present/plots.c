/* Draws all the plots of a document, and holds what the kinds of plot share. */
#include "tools/program/present/plots.h"

#include "tools/program/present/sections.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"

#include <math.h>
#include <string.h>

#define NAME_LENGTH_MAX 100

char *canvas_name(const struct canvas *canvas, const char *word, const char *detail)
{
    const struct cases *cases = canvas->cases;
    char *name =
        g_strjoin("-", cases->display->plain_plot_names ? "" : cases->workload, word, detail, NULL);

    /* Words from a result file become a file name: only letters and digits survive. */
    size_t length = 0;
    for (const char *c = name; *c && length < NAME_LENGTH_MAX; c++)
        if (g_ascii_isalnum(*c))
            name[length++] = g_ascii_tolower(*c);
        else if (length > 0 && name[length - 1] != '-')
            name[length++] = '-';
    name[length - (length > 0 && name[length - 1] == '-')] = '\0';
    return name;
}

char *canvas_typical_note(const struct canvas *canvas)
{
    const struct cases *cases = canvas->cases;
    const char *range = field_text(cases->headline->items->identity, "range");
    return g_strconcat(*range ? range : cases->workload, typical_run_remark(cases), NULL);
}

void canvas_note(struct canvas *canvas, bool drawn, const struct failure *why)
{
    if (!drawn && !canvas->failed)
        canvas->why = *why;
    canvas->failed = canvas->failed || !drawn;
}

void canvas_draw_lines(struct canvas *canvas, struct lines *lines, const char *word,
                       const char *detail)
{
    struct failure why;
    g_autofree char *name = canvas_name(canvas, word, detail);
    canvas_note(canvas, lines_draw(lines, canvas->directory, name, canvas->foot, &why), &why);
}

void canvas_draw_bars(struct canvas *canvas, struct bars *bars)
{
    struct failure why;
    bars_foot(bars, canvas->foot);
    canvas_note(canvas, bars_draw(bars, &why), &why);
}

static bool is_published_metric(const json_t *published, const struct metric *metric)
{
    const char *name = field_text(published, "metric");
    if (metric->field)
        return strcmp(name, metric->field) == 0;
    return !*name || strcmp(name, metric->name) == 0 || strcmp(name, metric->phase) == 0 ||
           (strcmp(name, "elapsed_s") == 0 && strcmp(metric->unit, "s") == 0);
}

static void add_published_row(struct lines *lines, const json_t *x_values, const json_t *row)
{
    lines_line(lines, field_text(row, "label"));
    size_t index;
    const json_t *value;
    json_array_foreach (field(row, "values"), index, value)
        if (json_is_number(value))
            lines_point(lines, json_number_value(json_array_get(x_values, index)),
                        (struct estimate){json_number_value(value), NAN, NAN});
}

void canvas_add_published(const struct canvas *canvas, struct lines *lines, const char *x,
                          const struct metric *metric)
{
    size_t index;
    const json_t *published;
    json_array_foreach (field(canvas->cases->document, "study.published"), index, published) {
        if (strcmp(field_text(published, "x"), x) != 0 || !is_published_metric(published, metric))
            continue;
        g_autofree char *note = g_strdup_printf("Published: %s", field_text(published, "title"));
        lines_panel(lines, note);
        const json_t *rows = field(published, "rows");
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_published_row(lines, field(published, "x_values"), json_array_get(rows, i));
    }
}

static char *foot_of(const struct cases *cases)
{
    g_autofree char *caveats = caveats_brief(cases->document);
    size_t unscored = 0;
    FOR_EACH_CASE (item, cases)
        unscored += !case_is_scored(item);
    GString *foot = g_string_new(caveats);
    if (unscored > 0)
        g_string_append_printf(foot, " Cases without a score: %zu.", unscored);
    if (group_differs_in_safety(cases->headline))
        g_string_append(foot, " The cases are not equally safe in a power cut.");
    return g_strstrip(g_string_free(foot, false));
}

bool plots_draw(const GPtrArray *workloads, const char *directory, struct failure *why)
{
    struct canvas canvas = {.directory = directory};
    for (size_t i = 0; i < workloads->len; i++) {
        const struct cases *cases = canvas.cases = workloads->pdata[i];
        g_autofree char *foot = foot_of(cases);
        canvas.foot = foot;
        canvas.title = cases->display->title ? cases->display->title : cases->workload;
        plot_ranges(&canvas);
        plot_scores(&canvas);
        plot_over_time(&canvas);
        plot_details(&canvas);
        plot_timeline(&canvas);
    }
    *why = canvas.why;
    return !canvas.failed;
}
