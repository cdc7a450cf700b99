/* Sets each case's speed against what a power cut loses, in a column for each kind of loss. */
#include "tools/program/present/plots.h"

#include "tools/program/present/format.h"
#include "tools/program/present/scatter.h"
#include "tools/program/present/short_names.h"
#include "workloads/store.h"

#include <math.h>
#include <string.h>

#define NAME_CHARACTERS_MAX 64
#define NAME_PIXELS 7.6
#define COLUMN_PIXELS_MIN 200

/* From the least harm to the most. */
enum loss {
    LOSS_NONE,
    LOSS_ALLOWED,
    LOSS_UNKNOWN,
    LOSS_FEARED,
    LOSS_OF_COMMITS,
    LOSS_OF_DATABASE,
    LOSSES,
};

static const struct {
    const char *name;
    enum colour colour;
} losses[LOSSES] = {
    [LOSS_NONE] = {"nothing", COLOUR_GREEN},
    [LOSS_ALLOWED] = {"recent commits, as set", COLOUR_BLUE},
    [LOSS_UNKNOWN] = {"not known", COLOUR_BLACK},
    [LOSS_FEARED] = {"at risk: synced data", COLOUR_ORANGE},
    [LOSS_OF_COMMITS] = {"durable commits", COLOUR_RED},
    [LOSS_OF_DATABASE] = {"the database", COLOUR_RED},
};

static enum loss loss_of(const struct result_case *item)
{
    switch (item->safety.verdict) {
    case SAFETY_CORRUPTS:
        return LOSS_OF_DATABASE;
    case SAFETY_LOSES_COMMITS:
        return LOSS_OF_COMMITS;
    case SAFETY_AT_RISK:
        return LOSS_FEARED;
    default:
        if (!*item->crash_loses)
            return LOSS_UNKNOWN;
        return strcmp(item->crash_loses, STORE_LOSES_NOTHING) == 0 ? LOSS_NONE : LOSS_ALLOWED;
    }
}

/* "xfs (lost 31 commits)" */
static char *point_name(const json_t *short_names, const struct result_case *item)
{
    g_autofree char *brief = short_names_apply(short_names, item->series_label);
    const struct safety *safety = &item->safety;
    g_autofree char *label =
        format_shortened(brief, NAME_CHARACTERS_MAX, (size_t)(item - item->cases->items) + 1);
    if (safety->verdict == SAFETY_CORRUPTS)
        return g_strdup_printf("%s (%s of %s cuts failed)", label,
                               format_count(safety->failed_cuts).text,
                               format_count(safety->cuts).text);
    if (safety->most_commits_lost > 0)
        return g_strdup_printf("%s (lost %s commits)", label,
                               format_brief(safety->most_commits_lost).text);
    return g_steal_pointer(&label);
}

static const char *note_on(const struct group *group)
{
    size_t scored = 0, cut = 0;
    FOR_EACH_CASE (item, group) {
        scored += case_is_scored(item);
        cut += case_is_scored(item) && item->safety.cuts > 0;
    }
    return cut == 0       ? "The power was not cut: the columns follow from settings and evidence"
           : cut < scored ? "Cuts are evidence, not proof, and some cases had none"
                          : "Cuts are evidence, not proof; they test the filesystem, not the drive";
}

/* An axis in pixels, with a column for each kind of loss that needs some. */
static struct scale loss_columns(const double pixels[LOSSES], double places[LOSSES])
{
    struct scale scale = {.low = -COLUMN_PIXELS_MIN / 3.0};
    for (enum loss loss = LOSS_NONE; loss < LOSSES; loss++)
        if (pixels[loss] > 0) {
            places[loss] = scale.tics[scale.count] = scale.high;
            g_strlcpy(scale.texts[scale.count++].text, losses[loss].name, sizeof(struct formatted));
            scale.high += pixels[loss];
        }
    return scale;
}

void plot_safety(struct canvas *canvas)
{
    const struct cases *cases = canvas->cases;
    const struct metric *metric = cases_main_metric(cases);
    json_auto_t *short_names = short_names_of(cases->document);
    bool cut = false;
    double most = 0, pixels[LOSSES] = {[LOSS_NONE] = COLUMN_PIXELS_MIN};
    FOR_EACH_CASE (item, cases->headline)
        if (case_has(item, metric)) {
            struct estimate score = case_median(item, metric);
            g_autofree char *name = point_name(short_names, item);
            cut |= item->safety.cuts > 0;
            most = fmax(most, fmin(fmax(score.value, score.high), 1.3 * score.value));
            pixels[loss_of(item)] = fmax(fmax(pixels[loss_of(item)], COLUMN_PIXELS_MIN),
                                         40 + NAME_PIXELS * (double)format_width(name));
        }
    if (!(most > 0) || !(cut || group_differs_in_safety(cases->headline)))
        return;

    double places[LOSSES] = {0};
    g_autofree char *measure = format_metric(metric);
    g_autofree char *with_unit = format_heading(measure, metric->unit);
    g_autofree char *y_label =
        g_strdup_printf("%s%s", with_unit, metric->lower_is_better ? ", lower is better" : "");
    struct scatter_panel panel = {
        .note = note_on(cases->headline),
        .x_label = "what a power cut loses",
        .y_label = y_label,
        .x = loss_columns(pixels, places),
        .y = axis_scale(&(struct axis){"", metric->unit, false}, 0, 1.03 * most)};
    g_autofree char *name = canvas_name(canvas, "safety", "");
    g_autofree char *heading = g_strdup_printf("%s: speed against safety", canvas->title);
    struct scatter *scatter = scatter_new(canvas->directory, name, heading, canvas->caveats,
                                          (int)fmax(960, 150 + panel.x.high - panel.x.low));
    scatter_panel(scatter, &panel);
    FOR_EACH_CASE (item, cases->headline)
        if (case_has(item, metric)) {
            g_autofree char *label = point_name(short_names, item);
            scatter_point(scatter, label, (struct estimate){places[loss_of(item)], NAN, NAN},
                          case_median(item, metric), losses[loss_of(item)].colour);
        }
    struct failure why;
    canvas_note(canvas, scatter_draw(scatter, &why), &why);
}
