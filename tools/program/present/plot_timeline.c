/* The writers' timeline: a bar for each file, cut into open, write, fsync and close. All cases
 * share one time axis, so the longest bar of a case is its total time. */
#include "tools/program/present/plots.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/number.h"
#include "workloads/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Heights, in pixels. */
#define HEADING_PIXELS 30.0
#define TARGET_PIXELS 22.0 /* at least, for the files of one target: its name needs them */
#define FILE_PIXELS 7.0
#define MARGIN_PIXELS 190.0
#define HEIGHT_MAX 8000.0

#define NAME_CHARACTERS_MAX 36
#define HEADING_CHARACTERS_MAX 90
#define CHARACTER_PIXELS 9.0

static const char *const steps[] = {"open", "write", "fsync", "close"};

struct timeline {
    struct figure *figure;
    double y; /* pixels from the top */
    double longest_s;
    double names_width;
};

/* Returns when the file was closed. */
static double add_file(struct timeline *timeline, const json_t *file, double pixels)
{
    double moment_s = json_get_real(file, "start_s");
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        char *field = text_format("%s_s", steps[step]);
        double end_s = moment_s + json_get_real(file, field);
        FIGURE_ROW(timeline->figure, moment_s, end_s, timeline->y, timeline->y + pixels * 0.8,
                   (double)step + 1);
        free(field);
        moment_s = end_s;
    }
    timeline->y += pixels;
    timeline->longest_s = fmax(timeline->longest_s, moment_s);
    return moment_s;
}

static bool is_on(const json_t *files, size_t index, const char *target)
{
    return strcmp(json_get_text(json_array_get(files, index), "target"), target) == 0;
}

static size_t count_on(const json_t *files, size_t end, const char *target)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += is_on(files, i, target);
    return count;
}

/* The files of one target, with its name to their left and what it took to their right. */
static void add_target(struct timeline *timeline, const json_t *files, const char *target)
{
    double count = (double)count_on(files, json_array_size(files), target);
    double pixels = fmin(fmax(FILE_PIXELS * count, TARGET_PIXELS), FILE_PIXELS * 32);
    figure_append_number(timeline->figure, "target_y", timeline->y + pixels * 0.45);

    double end_s = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (is_on(files, i, target)) {
            end_s = fmax(end_s, add_file(timeline, json_array_get(files, i), pixels / count));
            bytes += json_get_count(json_array_get(files, i), "bytes");
        }
    timeline->y += 4;

    char *name = format_shortened(target, NAME_CHARACTERS_MAX);
    char *total = text_format("%s in %s", format_size(bytes).text, format_seconds(end_s).text);
    figure_append_text(timeline->figure, "target_name", name);
    figure_append_text(timeline->figure, "target_total", total);
    figure_append_number(timeline->figure, "target_end", end_s);
    timeline->names_width =
        fmax(timeline->names_width, CHARACTER_PIXELS * (double)format_width(name));
    free(total);
    free(name);
}

static void add_case(struct timeline *timeline, const char *label, const json_t *files)
{
    char *heading = format_shortened(label, HEADING_CHARACTERS_MAX);
    figure_append_text(timeline->figure, "case_name", heading);
    figure_append_number(timeline->figure, "case_y", timeline->y + HEADING_PIXELS * 0.55);
    free(heading);
    timeline->y += HEADING_PIXELS;

    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *target = json_get_text(json_array_get(files, i), "target");
        if (count_on(files, i, target) == 0)
            add_target(timeline, files, target);
    }
}

void plot_timeline(struct canvas *canvas)
{
    struct timeline timeline = {.figure =
                                    figure_new(canvas->directory, "timeline", "writers_timeline")};
    figure_block(timeline.figure, "from and to (s), top and bottom (pixels), step");
    FOR_EACH_CASE (item, canvas->cases) {
        const json_t *files = json_object_get(item->run, "timeline");
        if (json_array_size(files) > 0)
            add_case(&timeline, item->label, files);
    }
    if (timeline.longest_s <= 0) {
        figure_discard(timeline.figure);
        return;
    }

    for (size_t step = 0; step < COUNT_OF(steps); step++)
        figure_append_text(timeline.figure, "step_name", steps[step]);
    figure_text(timeline.figure, "heading", "Each writer's file, from open to close");
    figure_number(timeline.figure, "longest", timeline.longest_s);
    figure_number(timeline.figure, "bottom", timeline.y);
    figure_number(timeline.figure, "names_width", timeline.names_width);
    figure_size(timeline.figure, 1060, (int)fmin(timeline.y + MARGIN_PIXELS, HEIGHT_MAX));
    struct failure why;
    canvas_note(canvas, figure_draw(timeline.figure, &why), &why);
}
