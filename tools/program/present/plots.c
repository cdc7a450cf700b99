/* Draws all the plots of a document, and holds what the kinds of plot share. */
#include "tools/program/present/plots.h"

#include "tools/program/results/field.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LENGTH_MAX 100

char *canvas_name(const struct canvas *canvas, const char *word, const char *detail)
{
    const json_t *run = canvas->cases->items->run;
    char *name = text_format("%s-%s-%s", run_is_collatz(run) ? "" : field_text(run, "workload"),
                             word, detail);

    /* Words from a result file become a file name: only letters and digits survive. */
    size_t length = 0;
    for (const char *c = name; *c && length < NAME_LENGTH_MAX; c++)
        if (isalnum((unsigned char)*c))
            name[length++] = (char)tolower((unsigned char)*c);
        else if (length > 0 && name[length - 1] != '-')
            name[length++] = '-';
    name[length - (length > 0 && name[length - 1] == '-')] = '\0';
    return name;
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
    char *name = canvas_name(canvas, word, detail);
    canvas_note(canvas, lines_draw(lines, canvas->directory, name, &why), &why);
    free(name);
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
        char *note = text_format("Published: %s", field_text(published, "title"));
        lines_panel(lines, note);
        free(note);
        const json_t *rows = field(published, "rows");
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_published_row(lines, field(published, "x_values"), json_array_get(rows, i));
    }
}

bool plots_draw(const json_t *document, const char *directory, struct failure *why)
{
    struct canvas canvas = {.directory = directory};
    json_t *parts = cases_split_workloads(document);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct cases cases = cases_from(json_array_get(parts, i));
        canvas.cases = &cases;
        if (cases.metric_count > 0) {
            if (run_is_collatz(cases.items->run))
                plot_ranges(&canvas);
            plot_scores(&canvas);
            plot_details(&canvas);
            plot_timeline(&canvas);
        }
        cases_free(&cases);
    }
    json_decref(parts);
    *why = canvas.why;
    return !canvas.failed;
}
