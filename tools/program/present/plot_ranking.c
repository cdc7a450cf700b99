/*
 * The picture of summary.html: the cases best first, with those that are not safe below. It has few
 * rows, so that it can be read on a part of a sheet.
 */
#include "tools/program/present/plots.h"

#include "tools/program/present/format.h"
#include "tools/program/present/selection.h"
#include "tools/program/present/short_names.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"

#include <math.h>
#include <string.h>

#define ROWS 12
#define BARS_MIN 5     /* of a ranking that is cut short */
#define UNSAFE_REACH 2 /* times the longest safe bar, which an unsafe one must not dwarf */
#define NAME_CHARACTERS_MAX 72

struct contest {
    const struct cases *cases;
    struct ranking *ranking;
    char *heading;
};

static void clear_contest(void *data)
{
    struct contest *contest = data;
    g_free(contest->ranking);
    g_free(contest->heading);
}

static void add_contest(GArray *contests, const struct cases *cases, const struct metric *metric,
                        const char *name)
{
    if (group_contenders(cases->headline, metric) < 2)
        return;
    const char *range = field_text(cases->headline->items->identity, "range");
    g_autofree char *measure = format_metric(metric);
    g_autofree char *with_unit = format_heading(measure, metric->unit);
    g_autofree char *start = format_shortened(name, NAME_CHARACTERS_MAX, contests->len + 1);
    bool tell_range = *range && !strstr(name, range);
    struct contest contest = {cases, ranking_new(cases, cases->headline, metric),
                              g_strdup_printf("%s%s%s%s%s, %s is better", start, *name ? ": " : "",
                                              with_unit, tell_range ? " at " : "",
                                              tell_range ? range : "",
                                              metric->lower_is_better ? "lower" : "higher")};
    for (size_t i = 0; i < contests->len; i++)
        if (g_str_equal(g_array_index(contests, struct contest, i).heading, contest.heading)) {
            clear_contest(&contest);
            return;
        }
    g_array_append_val(contests, contest);
}

static struct estimate shown_score(const struct place *place)
{
    return stats_is_vague(place->score) ? (struct estimate){place->score.value, NAN, NAN}
                                        : place->score;
}

static void add_bar(struct bars *bars, const struct place *place, const struct metric *metric,
                    double most, const json_t *short_names)
{
    const struct result_case *item = place->item;
    g_autofree char *label = short_names_apply(short_names, item->series_label);
    g_autofree char *name =
        format_shortened(label, NAME_CHARACTERS_MAX, (size_t)(item - item->cases->items) + 1);
    g_autoptr(GString) text = g_string_new(format_quantity(place->score.value, metric->unit).text);
    struct estimate length = shown_score(place);
    if (length.value > most) {
        g_string_append(text, " (off the scale)");
        length = (struct estimate){most, NAN, NAN};
    } else if (isnan(length.low) && !isnan(place->score.low)) {
        g_string_append(text, " (too noisy)");
    }
    if (!case_is_acceptable(item))
        g_string_append_printf(text, ", %s", canvas_danger(item));
    bars_colour(bars, case_is_acceptable(item) ? COLOUR_BLUE : COLOUR_RED);
    bars_bar(bars, name, length, text->str);
}

/* The first places get the bars, but up to a third are kept for the fastest of the unsafe. */
static void add_bars(struct bars *bars, const struct contest *contest, size_t room,
                     const json_t *short_names)
{
    const struct ranking *ranking = contest->ranking;
    size_t unsafe = MIN(ranking->count - ranking->safe, room - MIN(ranking->safe, room - room / 3));
    size_t safe = MIN(ranking->safe, room - unsafe);
    double most = 0, most_safe = 0;
    for (size_t i = 0; i < safe + unsafe; i++) {
        most = fmax(most, bars_reach(shown_score(
                              &ranking->places[i < safe ? i : ranking->safe + i - safe])));
        most_safe = i < safe ? most : most_safe;
    }
    most = safe > 0 ? fmin(most, UNSAFE_REACH * most_safe) : most;
    bars_section(bars, contest->heading, most);
    for (size_t i = 0; i < safe + unsafe; i++)
        add_bar(bars, &ranking->places[i < safe ? i : ranking->safe + i - safe], ranking->metric,
                most, short_names);
}

static size_t rows_needed(const GArray *contests, size_t count, size_t room)
{
    size_t rows = count;
    for (size_t i = 0; i < count; i++)
        rows += MIN(room, g_array_index(contests, struct contest, i).ranking->count);
    return rows;
}

static void draw(struct canvas *canvas, const GArray *contests, const json_t *short_names)
{
    size_t count = contests->len, room = ROWS;
    while (count > 1 && rows_needed(contests, count, BARS_MIN) > ROWS)
        count--;
    while (rows_needed(contests, count, room) > ROWS)
        room--;
    size_t all = rows_needed(contests, contests->len, SIZE_MAX) - contests->len;
    size_t shown = rows_needed(contests, count, room) - count;
    g_autoptr(GString) note = g_string_new(
        g_array_index(contests, struct contest, 0).cases->repeated ? "Medians, with 95% intervals"
                                                                   : "One run each");
    if (shown < all)
        g_string_append_printf(note, "; %zu of %zu bars, and the report has the rest", shown, all);
    struct bars *bars = bars_new(canvas->directory, RANKING_PLOT, "The cases in order");
    bars_foot(bars, canvas->caveats);
    bars_panel(bars, note->str);
    for (size_t i = 0; i < count; i++)
        add_bars(bars, &g_array_index(contests, struct contest, i), room, short_names);
    struct failure why;
    canvas_note(canvas, bars_draw(bars, &why), &why);
}

void plot_ranking(struct canvas *canvas, const json_t *document, const GPtrArray *workloads)
{
    g_autoptr(GPtrArray) selections =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) contests = g_array_new(false, false, sizeof(struct contest));
    g_array_set_clear_func(contests, clear_contest);
    size_t index;
    const json_t *question;
    json_array_foreach (field(document, "study.questions"), index, question) {
        GPtrArray *asked = selections_for(document, question);
        g_ptr_array_add(selections, asked);
        for (size_t i = 0; i < asked->len; i++) {
            const struct selection *selection = asked->pdata[i];
            add_contest(contests, selection->cases, &selection->metric, selection->name);
        }
    }
    /* Each workload's main score comes before any workload's other ones. */
    for (int main = 1, asked = contests->len > 0; !asked && main >= 0; main--)
        for (size_t i = 0; i < workloads->len; i++) {
            const struct cases *cases = workloads->pdata[i];
            FOR_EACH_METRIC (metric, cases)
                if (metric->ranks && (metric == cases_main_metric(cases)) == main)
                    add_contest(contests, cases, metric, plots_title(cases));
        }
    json_auto_t *short_names = short_names_of(document);
    if (contests->len > 0)
        draw(canvas, contests, short_names);
}
