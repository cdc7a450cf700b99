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

const char *canvas_danger(const struct result_case *item)
{
    return item->safety.verdict == SAFETY_CORRUPTS        ? "corrupts"
           : item->safety.verdict == SAFETY_LOSES_COMMITS ? "loses commits"
                                                          : "at risk";
}

static bool has_safe_case(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        if (case_is_scored(item) && case_is_acceptable(item))
            return true;
    return false;
}

void canvas_mark_unsafe(const struct cases *cases, GStrv labels)
{
    if (!has_safe_case(cases))
        return;
    g_autoptr(GHashTable) dangers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_CASE (item, cases)
        if (case_is_scored(item) && !case_is_acceptable(item))
            g_hash_table_insert(dangers, g_strdup(labels[item - cases->items]),
                                (void *)canvas_danger(item));
    for (char **label = labels; *label; label++)
        if (g_hash_table_contains(dangers, *label)) {
            g_autofree char *plain = *label;
            *label = g_strdup_printf("%s (%s)", plain, (char *)g_hash_table_lookup(dangers, plain));
        }
}

static int safe_first(const void *left, const void *right, void *unused)
{
    (void)unused;
    return case_is_acceptable(right) - case_is_acceptable(left);
}

/* Plots take the cases in order and under their labels, so this serves them all. */
static void set_unsafe_apart(struct cases *cases)
{
    FOR_EACH_GROUP (group, cases)
        g_qsort_with_data(group->items, (int)group->count, sizeof *group->items, safe_first, NULL);
    GStrv labels = g_new0(char *, cases->count + 1);
    for (size_t i = 0; i < cases->count; i++)
        labels[i] = cases->items[i].series_label;
    canvas_mark_unsafe(cases, labels);
    for (size_t i = 0; i < cases->count; i++)
        cases->items[i].series_label = labels[i];
    g_free(labels);
}

static char *foot_of(const struct cases *cases, const char *caveats)
{
    size_t unscored = 0;
    FOR_EACH_CASE (item, cases)
        unscored += !case_is_scored(item);
    GString *foot = g_string_new(caveats);
    if (unscored > 0)
        g_string_append_printf(foot, " Cases without a score: %zu.", unscored);
    if (!has_safe_case(cases))
        g_string_append(foot, " No case is safe in a power cut.");
    else if (group_differs_in_safety(cases->headline))
        g_string_append(foot, " The cases are not equally safe in a power cut.");
    return g_strstrip(g_string_free(foot, false));
}

const char *plots_title(const struct cases *cases)
{
    return cases->display->title ? cases->display->title : cases->workload;
}

bool plots_draw(const json_t *document, const char *directory, struct failure *why)
{
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    g_autofree char *caveats = caveats_brief(document);
    struct canvas canvas = {.directory = directory, .caveats = caveats};
    plot_ranking(&canvas, document, workloads);
    plot_agreement(&canvas, document);
    for (size_t i = 0; i < workloads->len; i++) {
        struct cases *cases = workloads->pdata[i];
        g_autofree char *foot = foot_of(cases, caveats);
        canvas.cases = cases;
        canvas.foot = foot;
        canvas.title = plots_title(cases);
        plot_safety(&canvas);
        set_unsafe_apart(cases);
        plot_ranges(&canvas);
        plot_scores(&canvas);
        plot_over_time(&canvas);
        plot_details(&canvas);
        plot_timeline(&canvas);
    }
    *why = canvas.why;
    return !canvas.failed;
}
