/* The writers' timeline: a bar for each file, cut into open, write, fsync and close. All cases
 * share one time axis, so the longest bar of a case is its total time. */
#include "tools/program/present/plots.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/present/gnuplot.h"
#include "tools/program/present/sections.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <math.h>

/* Heights, in pixels. */
#define HEADING_PIXELS 30.0
#define TARGET_PIXELS 22.0 /* at least, for the files of one target: its name needs them */
#define FILE_PIXELS 7.0
#define MARGIN_PIXELS 190.0
#define HEIGHT_MAX 7000.0 /* cairo refuses pictures much taller */

#define NAME_CHARACTERS_MAX 36
#define HEADING_CHARACTERS_MAX 90
#define CHARACTER_PIXELS 9.0

static const char *const steps[] = {"open", "write", "fsync", "close"};

struct timeline {
    struct figure *figure;
    double y; /* pixels from the top */
    double longest_s;
    double names_width;
    size_t named; /* cases and targets so far */
};

/* Returns when the file was closed. */
static double add_file(struct timeline *timeline, const json_t *file, double pixels)
{
    double moment_s = json_get_real(file, "start_s");
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        g_autofree char *field = g_strdup_printf("%s_s", steps[step]);
        double end_s = moment_s + json_get_real(file, field);
        FIGURE_ROW(timeline->figure, moment_s, end_s, timeline->y, timeline->y + pixels * 0.8,
                   (double)step + 1);
        moment_s = end_s;
    }
    timeline->y += pixels;
    timeline->longest_s = fmax(timeline->longest_s, moment_s);
    return moment_s;
}

/* The files of one target, with its name to their left and what it took to their right. */
static void add_target(struct timeline *timeline, const json_t *files, const char *target)
{
    double count = (double)json_array_size(files);
    double pixels = fmin(fmax(FILE_PIXELS * count, TARGET_PIXELS), FILE_PIXELS * 32);
    figure_append_number(timeline->figure, "target_y", timeline->y + pixels * 0.45);

    double end_s = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < json_array_size(files); i++) {
        end_s = fmax(end_s, add_file(timeline, json_array_get(files, i), pixels / count));
        bytes += json_get_count(json_array_get(files, i), "bytes");
    }
    timeline->y += 4;

    g_autofree char *name = format_shortened(target, NAME_CHARACTERS_MAX, ++timeline->named);
    g_autofree char *total =
        g_strdup_printf("%s in %s", format_size(bytes).text, format_seconds(end_s).text);
    figure_append_text(timeline->figure, "target_name", name);
    figure_append_text(timeline->figure, "target_total", total);
    figure_append_number(timeline->figure, "target_end", end_s);
    timeline->names_width =
        fmax(timeline->names_width, CHARACTER_PIXELS * (double)gnuplot_width(name));
}

static void add_case(struct timeline *timeline, const char *label, const json_t *files)
{
    g_autofree char *heading = format_shortened(label, HEADING_CHARACTERS_MAX, ++timeline->named);
    figure_append_text(timeline->figure, "case_name", heading);
    figure_append_number(timeline->figure, "case_y", timeline->y + HEADING_PIXELS * 0.55);
    timeline->y += HEADING_PIXELS;

    json_auto_t *by_target = json_object();
    size_t index;
    json_t *member;
    json_array_foreach (files, index, member)
        json_array_append(json_child_array(by_target, json_get_text(member, "target")), member);
    const char *target;
    json_object_foreach (by_target, target, member)
        add_target(timeline, member, target);
}

void plot_timeline(struct canvas *canvas)
{
    struct timeline timeline = {.figure =
                                    figure_new(canvas->directory, "timeline", "writers_timeline")};
    figure_block(timeline.figure, "from and to (s), top and bottom (pixels), step");
    size_t left_out = 0;
    FOR_EACH_CASE (item, canvas->cases) {
        const json_t *files = json_object_get(item->run, "timeline");
        if (!case_is_scored(item) || json_array_size(files) == 0)
            continue;
        if (timeline.y > HEIGHT_MAX)
            left_out++;
        else
            add_case(&timeline, item->label, files);
    }
    if (timeline.longest_s <= 0) {
        figure_discard(timeline.figure);
        return;
    }

    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++)
        figure_append_text(timeline.figure, "step_name", steps[step]);
    g_autoptr(GString) heading = g_string_new("Each writer's file, from open to close");
    g_string_append(heading, typical_run_remark(canvas->cases));
    g_autoptr(GString) foot = g_string_new(canvas->foot);
    if (left_out > 0)
        g_string_append_printf(foot, " %zu more cases are not drawn.", left_out);
    figure_text(timeline.figure, "heading", heading->str);
    figure_foot(timeline.figure, foot->str);
    figure_number(timeline.figure, "longest", timeline.longest_s);
    figure_number(timeline.figure, "bottom", timeline.y);
    figure_number(timeline.figure, "names_width", timeline.names_width);
    figure_size(timeline.figure, 1060, (int)(fmin(timeline.y, HEIGHT_MAX) + MARGIN_PIXELS));
    struct failure why;
    canvas_note(canvas, figure_draw(timeline.figure, &why), &why);
}
